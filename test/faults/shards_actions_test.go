package faults

import (
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/harness"
)

// pastNodeTimeout is long enough for gossip to fail a silent master over.
const pastNodeTimeout = 10 * time.Second

func shardsSelector(r *harness.Sharded) string {
	return harness.ShardedClusterLabel + "=" + r.Name
}

func deleteAllShards(r *harness.Sharded) {
	GinkgoHelper()
	pods := r.Members()
	r.Box.Kubectl("delete", "pods", "--selector", shardsSelector(r), "--wait=false")
	harness.AwaitReplacements(pods)
}

// drainShards evicts only the cluster's pods, because the volumes of the examples tie theirs to their nodes.
func drainShards(r *harness.Sharded, node string) {
	GinkgoHelper()
	defer harness.Kubectl("uncordon", node)
	harness.Kubectl("drain", node, "--delete-emptydir-data", "--timeout=3m", "--pod-selector", shardsSelector(r))
}

// masterOnWorker returns a master that is not on the control plane's node, which specs never drain. It prefers a
// shard's, and deletes that one if no master will do.
func masterOnWorker(r *harness.Sharded, preferred int) *corev1.Pod {
	GinkgoHelper()
	for range 3 {
		for i := range 3 {
			if master := r.Master((preferred + i) % 3); slices.Contains(workers, master.Spec.NodeName) {
				return master
			}
		}
		harness.Replace(r.Master(preferred))
		r.Settle()
	}

	Fail("every master stays on the control plane's node")
	return nil
}

// unrestartedMaster returns a shard's master, in a pod that the kubelet will restart at once, as it does only the
// first time.
func unrestartedMaster(r *harness.Sharded, shard int) *corev1.Pod {
	GinkgoHelper()
	for _, pod := range r.Shard(shard) {
		if pod.Status.ContainerStatuses[0].RestartCount > 0 {
			harness.Replace(&pod)
			r.Settle()
		}
	}
	return r.Master(shard)
}

// killAndEmpty kills a server that then finds no data. It keeps nodes.conf, with which Redis alone would come back
// as the master, and empty its replica.
func killAndEmpty(pod *corev1.Pod) {
	GinkgoHelper()
	harness.KubectlIn(pod.Namespace, "exec", pod.Name, "--container", "redis", "--", "sh", "-ec",
		"ls -d /data/appendonly*; rm -rf /data/appendonly* /data/*.rdb")
	kill(pod)
}

// freeze stops the server in a pod for longer than the node timeout.
func freeze(pod *corev1.Pod) {
	GinkgoHelper()
	server := harness.ProcessOf(pod, "redis").Child()
	server.Signal("STOP")
	// The agent restarts a master that has been replaced while it hung.
	defer server.ResumeIfAlive()
	time.Sleep(pastNodeTimeout)
}

// killTogether kills some pods' first processes, and waits for the kubelet to restart them.
func killTogether(pods ...*corev1.Pod) {
	GinkgoHelper()
	var agents []harness.Process
	for _, pod := range pods {
		agents = append(agents, harness.ProcessOf(pod, "redis"))
	}
	for _, agent := range agents {
		agent.Signal("KILL")
	}
	for _, pod := range pods {
		harness.AwaitRestart(pod)
	}
}

// allShardFaults returns the faults that the spec "random faults" chooses from.
func allShardFaults(r *harness.Sharded, random *rand.Rand) []fault {
	anyShard := func() int { return random.IntN(3) }
	anyMaster := func() *corev1.Pod { return r.Master(anyShard()) }
	anyReplica := func() *corev1.Pod { return r.Replica(anyShard()) }

	return []fault{
		{name: "delete a master", inject: func() { harness.Replace(anyMaster()) }},
		{name: "delete a replica", inject: func() { harness.Replace(anyReplica()) }},
		{name: "delete both pods of a shard", inject: func() { replacePods(r.Box, r.Shard(anyShard())) }},
		{name: "delete every pod", inject: func() { deleteAllShards(r) }},
		{name: "kill a master", inject: func() { kill(resetBackoff(r, anyMaster())) }},
		{name: "kill a replica", inject: func() { kill(resetBackoff(r, anyReplica())) }},
		{name: "kill a master, which comes back empty", inject: func() { killAndEmpty(unrestartedMaster(r, anyShard())) }},
		{name: "kill a majority of the masters", inject: func() {
			first := anyShard()
			second := (first + 1) % 3
			killTogether(unrestartedMaster(r, first), unrestartedMaster(r, second))
		}},
		{name: "freeze a master", inject: func() { freeze(anyMaster()) }},
		{name: "freeze a replica", inject: func() { freeze(anyReplica()) }},
		{name: "cut off a master", inject: func() {
			restore := harness.ProcessOf(anyMaster(), "redis").CutOff()
			defer restore()
			time.Sleep(pastNodeTimeout)
		}},
		{name: "force-delete a master", inject: func() {
			master := anyMaster()
			r.Box.Kubectl("delete", "pod", master.Name, "--force", "--wait=false")
			harness.AwaitReplacement(master)
		}},
		{name: "leave a slot open", inject: func() { openSlot(r, anyShard()) }},
		{name: "delete a master, and kill the controller", inject: func() {
			master := anyMaster()
			harness.Delete(master)
			redis.Kill()
			harness.AwaitReplacement(master)
			redis.Leader()
		}},
	}
}

// openSlot begins to move a slot of a shard to the next, as an interrupted redis-cli would, and waits until the
// controller has dealt with it.
func openSlot(r *harness.Sharded, shard int) {
	GinkgoHelper()
	source := r.Master(shard)
	destination := r.Master((shard + 1) % 3)
	conn := r.Connect(destination)
	defer conn.Close()

	sourceID := r.Do(source, "CLUSTER", "MYID")
	ranges, err := conn.ClusterSlots(ctx).Result() //nolint:staticcheck // Redis 6.2 has no CLUSTER SHARDS.
	Expect(err).NotTo(HaveOccurred())
	slot := -1
	for _, served := range ranges {
		if served.Nodes[0].ID == sourceID {
			slot = served.Start
		}
	}

	Expect(r.TryAsController(destination, "CLUSTER", "SETSLOT", slot, "IMPORTING", sourceID).Err()).To(Succeed())
	Eventually(func() (string, error) { return conn.ClusterNodes(ctx).Result() }).ShouldNot(ContainSubstring("-<-"))
}
