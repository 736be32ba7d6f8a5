package faults

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

const redisHeader = "Event | Runs | Writes lost | Of those, on a replica | " +
	"Gap by Sentinel: median, worst | Gap by Service | Target"

// allowedLoss says which acknowledged writes an event may lose.
type allowedLoss int

const (
	// anyLoss only reports the figure.
	anyLoss allowedLoss = iota
	noLoss
	// unreplicatedLoss allows the writes that no replica had confirmed.
	unreplicatedLoss
	// briefLoss allows each client's writes of 1.5 s.
	briefLoss
	// inFlightLoss allows two writes of each client: the one that no replica had yet when the master stopped,
	// and the one that was waiting for the master.
	inFlightLoss
)

// target is what an event may cost.
type target struct {
	// medianGap and worstGap limit the time in which no write succeeds. If they are zero, the gap is only reported.
	medianGap time.Duration
	worstGap  time.Duration
	loss      allowedLoss
	// ignoreService leaves out the gap of the master Service, which only the controller can move.
	ignoreService bool
	// ignoreSentinel leaves out Sentinel, which a cluster of one does not have.
	ignoreSentinel bool
	// everyLogin allows no failed login by the client that keeps reconnecting.
	everyLogin bool
}

var (
	planned        = target{medianGap: 2 * time.Second, worstGap: 4 * time.Second, loss: noLoss}
	plannedWithTLS = target{medianGap: time.Second, worstGap: 2 * time.Second, loss: noLoss}
	// reconfigured is for a change to TLS, or between one member and three.
	reconfigured = target{medianGap: time.Second, worstGap: 3 * time.Second, loss: noLoss}
	// crashed allows Sentinel's down-after time plus 3 s, and plus 10 s at worst.
	crashed = target{medianGap: 8 * time.Second, worstGap: 15 * time.Second}
	frozen  = target{medianGap: crashed.medianGap, worstGap: crashed.worstGap, loss: inFlightLoss}
	// partitioned allows Sentinel's down-after time plus 3 s.
	partitioned = target{medianGap: 8 * time.Second, worstGap: 8 * time.Second, loss: briefLoss}
	unnoticed   = target{medianGap: time.Second, worstGap: time.Second, loss: noLoss}
)

// summary combines the runs of an event.
type summary struct {
	// writes has the sums of the counts, and the largest MostLost and LostSpan.
	writes       load.Result
	sentinelGaps harness.Times
	serviceGaps  harness.Times
}

func summarize(results []load.Result) summary {
	var sum summary
	for _, result := range results {
		sum.writes.Acknowledged += result.Acknowledged
		sum.writes.Lost += result.Lost
		sum.writes.LostReplicated += result.LostReplicated
		sum.writes.Logins += result.Logins
		sum.writes.FailedLogins += result.FailedLogins
		sum.writes.MostLost = max(sum.writes.MostLost, result.MostLost)
		sum.writes.LostSpan = max(sum.writes.LostSpan, result.LostSpan)
		sum.sentinelGaps = append(sum.sentinelGaps, result.SentinelGap)
		sum.serviceGaps = append(sum.serviceGaps, result.ServiceGap)
	}
	return sum
}

// check adds the runs of an event to the table, and fails if they miss the target.
func (t target) check(event string, results []load.Result) {
	GinkgoHelper()
	sum := summarize(results)
	t.addRow(event, sum)

	t.checkLoss(sum.writes)
	if t.everyLogin {
		Expect(sum.writes.Logins).To(BeNumerically(">", 0))
		Expect(sum.writes.FailedLogins).To(BeZero(), "logins failed")
	}
	if !t.ignoreSentinel {
		t.checkGaps(sum.sentinelGaps)
	}
	if !t.ignoreService {
		t.checkGaps(sum.serviceGaps)
	}
}

func (t target) describeLoss(writes load.Result) string {
	lost := fmt.Sprintf("%d of %d", writes.Lost, writes.Acknowledged)
	if t.loss == briefLoss {
		lost += fmt.Sprintf(", %.2f s at worst", writes.LostSpan.Seconds())
	}
	if t.everyLogin {
		lost += fmt.Sprintf("; %d of %d logins failed", writes.FailedLogins, writes.Logins)
	}
	return lost
}

func (t target) describeGaps() string {
	if t.worstGap == 0 {
		return "none"
	}
	return fmt.Sprintf("%v s, %v s", t.medianGap.Seconds(), t.worstGap.Seconds())
}

func (t target) addRow(event string, sum summary) {
	sentinelGaps := sum.sentinelGaps.String()
	if t.ignoreSentinel {
		sentinelGaps = "no Sentinel"
	}
	serviceGaps := sum.serviceGaps.String()
	if t.ignoreService {
		serviceGaps = "waits for the controller"
	}

	harness.AddRow(redisHeader, event, fmt.Sprint(len(sum.sentinelGaps)), t.describeLoss(sum.writes),
		fmt.Sprint(sum.writes.LostReplicated), sentinelGaps, serviceGaps, t.describeGaps())
}

func (t target) checkLoss(writes load.Result) {
	GinkgoHelper()
	switch t.loss {
	case anyLoss:
	case noLoss:
		Expect(writes.Lost).To(BeZero(), "writes were lost")
	case unreplicatedLoss:
		Expect(writes.LostReplicated).To(BeZero(), "writes that a replica had were lost")
	case briefLoss:
		Expect(writes.LostSpan).To(BeNumerically("<=", 1500*time.Millisecond), "too many writes were lost")
	case inFlightLoss:
		Expect(writes.MostLost).To(BeNumerically("<=", 2), "a client lost more writes than it had in flight")
	}
}

func (t target) checkGaps(gaps harness.Times) {
	GinkgoHelper()
	if t.worstGap > 0 {
		Expect(gaps.Median()).To(BeNumerically("<=", t.medianGap))
		Expect(gaps.Worst()).To(BeNumerically("<=", t.worstGap))
	}
}
