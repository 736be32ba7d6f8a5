package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// shardedRedis begins the title of each container with specs of a DistributedRedisCluster.
const shardedRedis = "Sharded Redis"

var (
	shardData = load.Data{Keys: 20_000, LargeKeyBytes: 1_000_000}

	// changingCommand matches the commands that change a server but not its keys. Redis 6.2 does not count
	// subcommands apart, so there only the others are seen. CLUSTER MIGRATION is left out, because Redis counts
	// its STATUS, which only reads, together with its IMPORT.
	changingCommand = regexp.MustCompile(`^(config\|(set|rewrite|resetstat)|acl\|(setuser|deluser|load|save)|` +
		`client\|(kill|pause|unpause)|replicaof|slaveof|bgsave|bgrewriteaof|` +
		`cluster\|(meet|forget|replicate|failover|reset|bumpepoch|saveconfig|set.*|(add|del|flush)slots.*|migrateslots))$`)
	commandCount = regexp.MustCompile(`cmdstat_(\S+):(calls=\d+)`)
)

// writeCommands returns how often each member has had each command that changes it or its keys.
func writeCommands(r *harness.Sharded) []string {
	GinkgoHelper()
	members := r.Members()
	writes, err := r.TryAsController(&members[0], "ACL", "CAT", "write").StringSlice()
	Expect(err).NotTo(HaveOccurred())

	var counts []string
	for _, pod := range members {
		for _, match := range commandCount.FindAllStringSubmatch(r.Do(&pod, "INFO", "commandstats"), -1) {
			if name := match[1]; slices.Contains(writes, name) || changingCommand.MatchString(name) {
				counts = append(counts, pod.Name+" "+name+" "+match[2])
			}
		}
	}
	Expect(counts).NotTo(BeEmpty())
	return counts
}

// largestUsedMemory returns used_memory of the master that has the most.
func largestUsedMemory(r *harness.Sharded) int {
	GinkgoHelper()
	largest := 0
	for shard := range int(r.Spec.MasterSize) {
		_, rest, _ := strings.Cut(r.Do(r.Master(shard), "INFO", "memory"), "used_memory:")
		used, err := strconv.Atoi(strings.Fields(rest)[0])
		Expect(err).NotTo(HaveOccurred())
		largest = max(largest, used)
	}
	return largest
}

var _ = Describe(shardedRedis, harness.Needs(redis), func() {
	It("forms, loses no write to a deleted master or a fourth shard, and is quiet at rest", SpecPriority(1), func() {
		r := harness.NewSandbox().Sharded("shop").WithPassword().Start()
		r.ExpectWhole()
		Expect(r.TryAs(r.Master(0), "", "", "GET", "key").Err()).To(MatchError(ContainSubstring("NOAUTH")))

		By("writing through the connection Secret")
		clients := r.ClientsOf("default")
		clients.Fill(shardData)

		r.ExpectNoLostWrites(clients, func() {
			By("deleting a master")
			harness.Replace(r.Master(0))
			r.Settle()

			By("adding a shard")
			r.Resize(4)
		})
		r.ExpectWhole()
		clients.ExpectData(shardData)
		Expect(r.CountKeys()).To(HaveEach(BeNumerically(">", shardData.Keys/5)))

		By("leaving it alone")
		harness.ExpectNoWrites(r.Namespace, func() {
			before := writeCommands(r)
			time.Sleep(10 * time.Second)
			Expect(writeCommands(r)).To(ConsistOf(before))
		})
	})

	It("gives up a shard, and gains and loses replicas, with no loss", harness.Slow, func() {
		r := harness.NewSandbox().Sharded("shop").WithVolumes()
		r.Spec.MasterSize = 4
		r.Start().Clients().Fill(shardData)

		r.ExpectNoLostWrites(r.Clients(), func() {
			By("removing a shard")
			r.Resize(3)
			r.ExpectWhole()
			Eventually(r.Box.Kubectl).WithArguments("get", "statefulsets,services,poddisruptionbudgets", "--output=name").
				ShouldNot(ContainSubstring("shop-3"))

			By("adding a replica to each shard")
			r.Edit(func() { r.Spec.ClusterReplicas = new(int32(2)) })
			r.Settle()
			r.ExpectWhole()

			By("removing all replicas, while a master is in a pod that has to go")
			if first := r.Box.Pod(r.ShardName(0) + "-0"); r.Master(0).Name == first.Name {
				harness.Replace(first)
				r.Settle()
			}
			r.Edit(func() { r.Spec.ClusterReplicas = new(int32(0)) })
			r.Settle()
			r.ExpectWhole()

			By("adding the shard and the replicas again, where old claims may be left")
			r.Edit(func() { r.Spec.ClusterReplicas = new(int32(1)) })
			r.Resize(4)
		})
		r.ExpectWhole()
		r.Clients().ExpectData(shardData)
	})

	It("refuses to give up a shard whose data would not fit, before anything moves", harness.Slow, func() {
		data := load.Data{Keys: 1_000_000}
		r := harness.NewSandbox().Sharded("shop")
		r.Spec.MasterSize = 4
		r.Spec.ClusterReplicas = new(int32(0))
		r.Start().Clients().Fill(data)

		// Each of three shards would need a third more than each of four.
		limit := largestUsedMemory(r) * 115 / 100
		r.Edit(func() { r.Spec.Config = map[string]string{"maxmemory": fmt.Sprint(limit)} })
		r.Settle()
		keys := r.CountKeys()

		r.Edit(func() { r.Spec.MasterSize = 3 })
		Expect(r.Await(common.Stalled, redisv1alpha1.ReasonDataWouldNotFit)).To(ContainSubstring("maxmemory"))
		Consistently(r.CountKeys, "5s", "1s").Should(Equal(keys[:3]))

		r.Resize(4)
		Expect(r.CountKeys()).To(Equal(keys))
		r.Clients().ExpectData(data)
	})
})
