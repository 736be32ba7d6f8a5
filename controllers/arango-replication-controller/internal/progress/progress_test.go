package progress

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// statusWith returns the status of a running replication that has total shards, four in each
// database. The first assigned of them have a task, and the first running of those are running.
func statusWith(running, assigned, total int) *syncmaster.Status {
	status := &syncmaster.Status{State: syncmaster.Running, AssignedShards: assigned, TotalShards: total}
	for i := range assigned {
		shard := syncmaster.Shard{Database: fmt.Sprint("db", i/4), Index: i, State: syncmaster.InitialSync}
		if i < running {
			shard.State = syncmaster.Running
		}
		status.Shards = append(status.Shards, shard)
	}
	return status
}

var _ = Describe("Summarize", func() {
	DescribeTable("gives the progress",
		func(status *syncmaster.Status, progress float64, allInSync bool) {
			summary := Summarize(status)
			Expect(summary.Progress).To(Equal(progress))
			Expect(summary.AllInSync).To(Equal(allInSync))
		},
		Entry("when three of four shards are running", statusWith(3, 4, 4), 0.75, false),
		Entry("when all are running", statusWith(4, 4, 4), 1.0, true),
		Entry("when some have no task", statusWith(2, 2, 10), 0.2, false),
		Entry("when there are no shards", statusWith(0, 0, 0), 0.0, true),
		Entry("without rounding up to 1", statusWith(99_999, 100_000, 100_000), 0.9999, false),
	)

	It("stays small with 10,000 failed shards, and does not depend on their order", func() {
		status := statusWith(0, 10_000, 10_000)
		for i := range status.Shards {
			shard := &status.Shards[i]
			shard.Database = fmt.Sprint(strings.Repeat("d", 120), i%500)
			shard.Collection = strings.Repeat("c", 256)
			shard.State = syncmaster.Failed
			shard.Message = strings.Repeat("m", 5000)
			shard.Delay = time.Duration(i) * time.Second
		}

		summary := Summarize(status)
		encoded, err := json.Marshal(summary)
		Expect(err).NotTo(HaveOccurred())
		Expect(len(encoded)).To(BeNumerically("<", 24<<10))
		Expect(summary.DatabasesOmitted).To(BeEquivalentTo(468))
		Expect(summary.Lag).To(Equal(">=1h"))
		Expect(summary.Databases).NotTo(BeEmpty())
		for _, database := range summary.Databases {
			Expect(len(database.Errors)).To(BeNumerically("<=", 10))
		}

		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		random.Shuffle(len(status.Shards), func(i, j int) {
			status.Shards[i], status.Shards[j] = status.Shards[j], status.Shards[i]
		})
		Expect(Summarize(status)).To(Equal(summary))
	})

	It("prefers a database with a failed shard to healthy ones", func() {
		status := statusWith(400, 400, 400)
		status.Shards[399].State = syncmaster.Failed
		status.Shards[399].Message = "no\nroom"

		Expect(Summarize(status).Databases).To(HaveKeyWithValue("db99", replicationv1.Database{
			ShardsTotal:  4,
			ShardsInSync: 3,
			Errors:       []replicationv1.ShardError{{Shard: "399", Message: "shard sync failed: no room"}},
		}))
	})
})

var _ = Describe("Throttle", func() {
	It("allows about a dozen writes while 10,000 shards start in five minutes, and ends on the exact value", func() {
		const shards = 10_000
		var stored replicationv1.Synchronization
		now := time.Now()
		writes := 0

		for running := 0; running <= shards; running += 100 {
			now = now.Add(3 * time.Second)
			next := Throttle(stored, Summarize(statusWith(running, shards, shards)), now)
			if next.UpdatedAt != stored.UpdatedAt {
				writes++
			}
			stored = next
		}

		Expect(writes).To(BeNumerically("~", 11, 1))
		Expect(stored.Progress).To(Equal(1.0))
		Expect(stored.AllInSync).To(BeTrue())

		unchanged := Summarize(statusWith(shards, shards, shards))
		Expect(Throttle(stored, unchanged, now.Add(time.Hour))).To(Equal(stored))
	})

	It("allows a small change after a minute", func() {
		now := time.Now()
		stored := Throttle(replicationv1.Synchronization{}, Summarize(statusWith(50, 100, 100)), now)
		current := Summarize(statusWith(51, 100, 100))

		Expect(Throttle(stored, current, now.Add(time.Second)).Progress).To(Equal(0.5))
		Expect(Throttle(stored, current, now.Add(time.Minute)).Progress).To(Equal(0.51))
	})
})
