package faults

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

const shardsHeader = "Event | Runs | Writes lost | Of those, on a replica | Increments missing, undone | " +
	"Gap for a slot: median, worst | Target"

var (
	shardsPlanned = target{medianGap: time.Second, worstGap: 4 * time.Second, loss: noLoss}
	shardsKilled  = target{medianGap: 5 * time.Second, worstGap: 10 * time.Second, loss: unreplicatedLoss}
	// shardsPartitioned allows the node timeout plus 3 s.
	shardsPartitioned = target{medianGap: 8 * time.Second, worstGap: 8 * time.Second, loss: briefLoss}
)

// shardRuns is what one load saw of the runs of an event.
type shardRuns struct {
	result load.ShardResult
	// costs has an entry for each run. Together they cover the whole load, with the preparation for each run.
	costs []load.Cost
}

// runOnShards repeats an action under one load. After each run the cluster has to settle, and to be whole.
func runOnShards(r *harness.Sharded, times int, action func(run int)) shardRuns {
	GinkgoHelper()
	bounds := []time.Time{{}}
	result := r.Clients().UnderLoad(func() {
		for run := range times {
			By(fmt.Sprintf("run %d of %d", run+1, times))
			action(run)
			r.Settle()
			r.ExpectWhole()
			bounds = append(bounds, time.Now())
		}
	})
	bounds[times] = time.Now()

	measured := shardRuns{result: result}
	for run := range times {
		cost := result.Between(bounds[run], bounds[run+1])
		GinkgoWriter.Printf("Run %d: %+v\n", run+1, cost)
		measured.costs = append(measured.costs, cost)
	}
	return measured
}

// check adds the runs to the table, and fails if they miss the target.
func (s shardRuns) check(event string, want target) {
	GinkgoHelper()
	total := s.result.Total()
	writes := load.Result{Acknowledged: s.result.Acknowledged, Lost: total.Lost, LostReplicated: total.LostReplicated}
	var gaps harness.Times
	for _, cost := range s.costs {
		gaps = append(gaps, cost.LongestGap.Length)
		writes.LostSpan = max(writes.LostSpan, cost.LostSpan)
	}

	increments := fmt.Sprintf("%d, %d", s.result.MissingIncrements, s.result.UndoneIncrements)
	harness.AddRow(shardsHeader, event, fmt.Sprint(len(gaps)), want.describeLoss(writes),
		fmt.Sprint(writes.LostReplicated), increments, gaps.String(), want.describeGaps())

	want.checkLoss(writes)
	if want.loss == noLoss {
		harness.ExpectNothingLost(s.result)
	}
	want.checkGaps(gaps)
}
