package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	goredis "github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

const reshardingHeader = "Slots moved under load | Runs | Ours: median, worst | redis-cli --cluster rebalance | " +
	"Ours from the edit until Ready"

var (
	muchData = load.Data{Keys: 1_000_000, LargeKeyBytes: 50_000_000}
	// shardCounts are the sizes that one run goes through, from three shards.
	shardCounts = []int32{5, 3}
)

// slotCounts returns how many slots each master has in one server's view, by its address.
func slotCounts(conn *goredis.Client) (map[string]int, error) {
	ranges, err := conn.ClusterSlots(ctx).Result() //nolint:staticcheck // Redis 6.2 has no CLUSTER SHARDS.
	counts := map[string]int{}
	for _, served := range ranges {
		counts[served.Nodes[0].Addr] += served.End - served.Start + 1
	}
	return counts, err
}

// slotShares is slotCounts without the addresses, so that a failover does not change it.
func slotShares(conn *goredis.Client) []int {
	GinkgoHelper()
	counts, err := slotCounts(conn)
	Expect(err).NotTo(HaveOccurred())
	return slices.Sorted(maps.Values(counts))
}

// timeMoves changes the number of shards, and returns how long the slots took to move. That time ends when the shards
// have equal shares. It leaves out the start of new pods, as redis-cli's does: it begins once they have all joined,
// or the first slot has moved.
func timeMoves(r *harness.Sharded, shards int32) time.Duration {
	GinkgoHelper()
	conn := r.Connect(r.Master(0))
	defer conn.Close()
	before := slotShares(conn)
	r.Edit(func() { r.Spec.MasterSize = shards })

	if int(shards) > len(before) {
		Eventually(func(g Gomega) {
			if slices.Equal(slotShares(conn), before) {
				g.Expect(conn.ClusterInfo(ctx).Result()).To(ContainSubstring("cluster_known_nodes:%d\r", 2*shards))
			}
		}).Should(Succeed())
	}

	return timeOf(func() {
		equalShares := And(HaveLen(int(shards)), HaveEach(BeNumerically("~", load.Slots/shards, 2)))
		Eventually(slotShares).WithArguments(conn).WithTimeout(harness.ReshardingTimeout).Should(equalShares)
	})
}

// timeRebalancing returns how long redis-cli takes for each of shardCounts, with the same data and load. It gets plain
// servers, because it cannot direct keys over the mutual TLS between our members.
func timeRebalancing(box harness.Sandbox, image string) map[int32]time.Duration {
	GinkgoHelper()
	plain := box.StartPlainShards(image, 5)
	plain.Form(3)
	plain.Clients().Fill(muchData)

	options := map[int32][]string{
		5: {"--cluster-use-empty-masters"},
		3: {"--cluster-weight", plain.MasterID(3) + "=0", plain.MasterID(4) + "=0"},
	}
	first := plain.Shards[0][0]
	address := first.Status.PodIP + ":6379"

	times := map[int32]time.Duration{}
	plain.Clients().UnderLoad(func() {
		for _, shards := range shardCounts {
			// redis-cli refuses to begin until the nodes agree.
			Eventually(harness.CLI).WithArguments(first, "", "--cluster", "check", address).
				Should(ContainSubstring("All nodes agree"))

			times[shards] = timeOf(func() {
				output, err := harness.CLI(first, "", append([]string{"--cluster", "rebalance", address}, options[shards]...)...)
				Expect(err).NotTo(HaveOccurred(), "%s", output)
				Expect(output).To(ContainSubstring("Moving "))
			})
		}
	})
	plain.Clients().ExpectData(muchData)
	return times
}

// awaitMovingMaster changes the number of shards, and waits for slots to move. It returns a master that has gained
// slots by then, or one that has lost some.
func awaitMovingMaster(r *harness.Sharded, shards int32, gaining bool) *corev1.Pod {
	GinkgoHelper()
	conn := r.Connect(r.Master(0))
	defer conn.Close()
	before, err := slotCounts(conn)
	Expect(err).NotTo(HaveOccurred())
	r.Edit(func() { r.Spec.MasterSize = shards })

	var moving *corev1.Pod
	Eventually(func(g Gomega) {
		now, err := slotCounts(conn)
		g.Expect(err).NotTo(HaveOccurred())
		for _, pod := range r.Members() {
			address := pod.Status.PodIP + ":6379"
			if now[address] != before[address] && now[address] > before[address] == gaining {
				moving = &pod
			}
		}
		g.Expect(moving).NotTo(BeNil(), "no slot has moved: %v", now)
	}).Should(Succeed())
	return moving
}

// disturbResharding changes the number of shards. Once slots move, it kills the controller and deletes a master that
// gives or takes slots, in a random order and each after a random time.
func disturbResharding(r *harness.Sharded, shards int32, random *rand.Rand) {
	GinkgoHelper()
	master := awaitMovingMaster(r, shards, random.IntN(2) == 0)
	faults := []fault{
		{name: "killing the controller", inject: redis.Kill},
		{name: "deleting " + master.Name, inject: func() {
			// A shard that has been emptied may be gone already.
			Expect(client.IgnoreNotFound(harness.Cluster.Delete(ctx, master))).To(Succeed())
		}},
	}
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })

	for _, next := range faults {
		time.Sleep(time.Duration(random.Int64N(int64(2 * time.Second))))
		Expect(harness.Reload(r.DistributedRedisCluster)).To(Succeed())
		By(fmt.Sprintf("%s, with %d slots to move", next.name, r.Status.SlotsToMove))
		next.inject()
	}
	redis.Leader()
	r.SettleWithin(harness.ReshardingTimeout)
}

var _ = Describe("Sharded Redis resharding", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var r *harness.Sharded
	BeforeEach(func() {
		r = newSharded().WithVolumes().Start()
		r.Clients().Fill(muchData)
		r.Settle()
	})

	It("undisturbed, and beside redis-cli", func() {
		moves := map[int32]harness.Times{}
		untilReady := map[int32]harness.Times{}
		measured := runOnShards(r, *runs, func(int) {
			for _, shards := range shardCounts {
				began := time.Now()
				moves[shards] = append(moves[shards], timeMoves(r, shards))
				r.Settle()
				untilReady[shards] = append(untilReady[shards], time.Since(began))
				GinkgoWriter.Printf("To %d shards: moves %v, until Ready %v\n", shards, moves[shards], untilReady[shards])
			}
		})
		r.Clients().ExpectData(muchData)
		// A missed target must not keep the comparison from being made.
		missed := InterceptGomegaFailure(func() {
			measured.check("3 to 5 shards and back, with 1,000,000 keys and one of 50 MB", shardsPlanned)
		})

		By("doing the same with redis-cli")
		image := r.ServerImage()
		r.Remove()
		baseline := timeRebalancing(r.Box, image)
		for _, shards := range shardCounts {
			harness.AddRow(reshardingHeader, fmt.Sprintf("To %d shards", shards), fmt.Sprint(*runs), moves[shards].String(),
				fmt.Sprintf("%.2f s", baseline[shards].Seconds()), untilReady[shards].String())
		}

		Expect(missed).To(Succeed())
		for _, shards := range shardCounts {
			Expect(moves[shards].Median()).To(BeNumerically("<=", baseline[shards]), "to %d shards", shards)
		}
	})

	It("with the controller killed and a pod deleted", func() {
		random := seededRandom()
		measured := runOnShards(r, *runs, func(int) {
			for _, shards := range shardCounts {
				disturbResharding(r, shards, random)
			}
		})
		measured.check("3 to 5 shards and back, with the controller killed and a pod deleted midway", target{loss: noLoss})
		r.Clients().ExpectData(muchData)
	})
})
