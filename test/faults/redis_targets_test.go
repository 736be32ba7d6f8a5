package faults

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// target is what an event may cost. A zero gap is only reported.
type target struct {
	median, worst time.Duration
	// loss says what may be lost: "none", only writes that are not "replicated", "1.5 s" of them, those
	// "under way", or "" to report it.
	loss string
	// noService leaves out the gap of the master Service, which needs the controller.
	noService bool
}

var (
	planned = target{median: 2 * time.Second, worst: 4 * time.Second, loss: "none"}
	// crashed is down-after plus 3 s, and plus 10 s.
	crashed = target{median: 8 * time.Second, worst: 15 * time.Second}
	stalled = target{median: crashed.median, worst: crashed.worst, loss: "under way"}
	// partitioned is down-after plus 3 s.
	partitioned = target{median: 8 * time.Second, worst: 8 * time.Second, loss: "1.5 s"}
	unnoticed   = target{median: time.Second, worst: time.Second, loss: "none"}
)

// check adds the runs of an event to the table, and fails if they miss the target.
func (want target) check(event string, results []load.Result) {
	GinkgoHelper()
	var sum load.Result
	var sentinel, service harness.Times
	for _, result := range results {
		sum.Acknowledged += result.Acknowledged
		sum.Lost += result.Lost
		sum.LostReplicated += result.LostReplicated
		sum.MostLost = max(sum.MostLost, result.MostLost)
		sum.LostSpan = max(sum.LostSpan, result.LostSpan)
		sentinel = append(sentinel, result.SentinelGap)
		service = append(service, result.ServiceGap)
	}

	gaps, shown, goal := []harness.Times{sentinel, service}, service.String(), "none"
	if want.noService {
		gaps, shown = gaps[:1], "waits for the controller"
	}
	if want.worst > 0 {
		goal = fmt.Sprint(want.median.Seconds(), " s, ", want.worst.Seconds(), " s")
	}
	lost := fmt.Sprint(sum.Lost, " of ", sum.Acknowledged)
	if want.loss == "1.5 s" {
		lost += fmt.Sprintf(", %.2f s at worst", sum.LostSpan.Seconds())
	}
	harness.Row("Event | Runs | Writes lost | Of those, on a replica | Gap by Sentinel: median, worst | Gap by Service | Target",
		event, fmt.Sprint(len(results)), lost, fmt.Sprint(sum.LostReplicated), sentinel.String(), shown, goal)
	switch want.loss {
	case "none":
		Expect(sum.Lost).To(BeZero(), "writes were lost")
	case "replicated":
		Expect(sum.LostReplicated).To(BeZero(), "writes that a replica had were lost")
	case "1.5 s":
		Expect(sum.LostSpan).To(BeNumerically("<=", 1500*time.Millisecond), "too many writes were lost")
	case "under way":
		// The one that no replica had yet as the master stopped, and the one that waited for it.
		Expect(sum.MostLost).To(BeNumerically("<=", 2), "a client lost more writes than it had under way")
	}
	for _, times := range gaps {
		if want.worst > 0 {
			Expect(times.Median()).To(BeNumerically("<=", want.median))
			Expect(times.Worst()).To(BeNumerically("<=", want.worst))
		}
	}
}
