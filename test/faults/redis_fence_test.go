package faults

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/harness"
)

const fillScript = `for i = 1, 20000 do
  redis.call('SET', 'key-' .. ARGV[1] .. '-' .. i, string.rep(redis.sha1hex(i), 12))
end
return 1`

// measureBothWays measures an event with the controller up and with it down.
func measureBothWays(clusters *fleet, event string, want target, action func(r *harness.Redis)) {
	It(event, func() {
		want.check(event, clusters.measure(false, action))
	})
	It(event+", controller down", func() {
		want := want
		want.noService = want.loss != "none"
		want.check("The same, with the controller down", clusters.measure(true, action))
	})
}

func partition(r *harness.Redis, others ...*corev1.Pod) {
	defer r.Box.Partition(append([]*corev1.Pod{r.Master()}, others...)...)()
	time.Sleep(30 * time.Second)
}

// keepCoresBusy runs an endless loop for each core on a node, and returns what ends them.
func keepCoresBusy(node string) (stop func()) {
	var ids []string
	for range runtime.NumCPU() {
		id := harness.OnNode(node, "sh", "-c", "setsid sh -c 'while :; do :; done' </dev/null >/dev/null 2>&1 & echo $!")
		ids = append(ids, strings.TrimSpace(id))
	}
	return func() { harness.OnNode(node, "sh", "-c", "kill "+strings.Join(ids, " ")) }
}

// deleteAndWait deletes pods, and waits until their successors have run for a few seconds.
func deleteAndWait(r *harness.Redis, pods []corev1.Pod) {
	for i := range pods {
		Expect(harness.Cluster.Delete(ctx, &pods[i])).To(Succeed())
	}
	for _, old := range pods {
		Eventually(r.Box.Pod).WithArguments(old.Name).Should(And(
			HaveField("UID", Not(Equal(old.UID))), HaveField("Status.Phase", corev1.PodRunning)))
	}
	time.Sleep(3 * time.Second)
}

var _ = Describe("Redis fencing", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	Context("when the master is cut off:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(5) })

		measureBothWays(&clusters, "Master cut off from all but its clients for 30 s", partitioned, func(r *harness.Redis) {
			partition(r)
		})
		measureBothWays(&clusters, "Master cut off with one Sentinel", partitioned, func(r *harness.Redis) {
			partition(r, &r.Pods("sentinel")[0])
		})
		measureBothWays(&clusters, "Master cut off with one replica", partitioned, func(r *harness.Redis) {
			partition(r, r.Replica())
		})
	})

	// These have the machine to themselves. A script takes a whole core, and one cluster's recovery
	// would fall into the next one's failover.
	Context("on one cluster:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(1) })

		measureBothWays(&clusters, "Master frozen for 10 s", stalled, func(r *harness.Redis) {
			process := harness.ProcessOf(r.Master(), "redis").Child()
			process.Signal("STOP")
			time.Sleep(10 * time.Second)
			process.Signal("CONT")
		})
		It("controller stopped", func() {
			unnoticed.check("The controller stopped", clusters.measure(true, func(*harness.Redis) { time.Sleep(5 * time.Second) }))
		})
		for _, seconds := range []int{6, 15} {
			measureBothWays(&clusters, fmt.Sprintf("A script of %d s", seconds), stalled, func(r *harness.Redis) {
				// Whether its reply arrives depends on whether the master has been replaced.
				_ = r.RunScript(r.Master(), time.Duration(seconds)*time.Second)
				time.Sleep(3 * time.Second)
			})
		}
	})

	// Starting one cluster's pods already fills two cores.
	Context("when the master's peers go:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(1) })

		measureBothWays(&clusters, "All Sentinels deleted", unnoticed, func(r *harness.Redis) {
			deleteAndWait(r, r.Pods("sentinel"))
		})
		measureBothWays(&clusters, "All replicas deleted", unnoticed, func(r *harness.Redis) {
			master := r.Master()
			deleteAndWait(r, slices.DeleteFunc(r.Pods("redis"), func(pod corev1.Pod) bool { return pod.Name == master.Name }))
		})
	})

	Context("when the StatefulSet goes:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(2) })

		for _, cascade := range []string{"background", "foreground"} {
			want := target{median: 4 * time.Second, worst: 4 * time.Second, loss: "none"}
			measureBothWays(&clusters, "Members' StatefulSet deleted in the "+cascade, want, func(r *harness.Redis) {
				harness.Do("kubectl", "delete", "statefulset", "--namespace", r.Namespace, "redis-cluster-"+r.Name,
					"--cascade="+cascade, "--wait=false")
				time.Sleep(5 * time.Second)
			})
		}
	})

	It("busy machine", func() {
		r := harness.NewSandbox().Redis("shop").Start()
		master := r.Master()
		// About 100 MB, in parts that each take far less than down-after.
		for part := range 10 {
			r.Do(master, "EVAL", fillScript, 0, part)
		}
		r.Settle()
		duration := time.Duration(*runs) * time.Minute
		fencings := 0
		result := r.UnderLoad(func() {
			defer keepCoresBusy(master.Spec.NodeName)()
			for began := time.Now(); time.Since(began) < duration; {
				replica := r.Replica()
				Expect(harness.Cluster.Delete(ctx, replica)).To(Succeed())
				Expect(r.RunScript(master, 3*time.Second)).To(Succeed())
				harness.AwaitSuccessor(replica)
				Eventually(func() error { return r.Try(master, "", "BGSAVE").Err() }).Should(Succeed())
				Expect(r.RunScript(master, 3*time.Second)).To(Succeed())
				r.Settle()
			}
			fencings = r.Fencings()
		})
		harness.Row("Load | Writes lost | Times that the fence closed | Target",
			fmt.Sprintf("%s with every core busy, snapshots, full syncs and scripts of 3 s", duration),
			fmt.Sprint(result.Lost, " of ", result.Acknowledged), fmt.Sprint(fencings), "0, 0")
		Expect(result.Lost).To(BeZero())
		Expect(fencings).To(BeZero())
	})
})
