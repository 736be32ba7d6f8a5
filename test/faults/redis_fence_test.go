package faults

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/harness"
)

// fillScript writes 20,000 keys of 480 bytes.
const fillScript = `for i = 1, 20000 do
  redis.call('SET', 'key-' .. ARGV[1] .. '-' .. i, string.rep(redis.sha1hex(i), 12))
end
return 1`

// measureBothWays adds two specs, which measure an event with the controller up and with it down.
func measureBothWays(clusters *fleet, event string, want target, action func(r *harness.Redis)) {
	It(event, func() {
		want.check(event, clusters.measure(false, action))
	})

	It(event+", controller down", func() {
		// The events that may lose writes are those that replace the master.
		wantWithoutController := want
		wantWithoutController.ignoreService = want.loss != noLoss
		wantWithoutController.check("The same, with the controller down", clusters.measure(true, action))
	})
}

// partitionMaster cuts off the master, together with some other pods, for 30 s.
func partitionMaster(r *harness.Redis, others ...*corev1.Pod) {
	pods := append([]*corev1.Pod{r.Master()}, others...)
	restore := r.Box.Partition(pods...)
	defer restore()
	time.Sleep(30 * time.Second)
}

// keepCoresBusy runs an endless loop for each core on a node, until stop is called.
func keepCoresBusy(node string) (stop func()) {
	const startLoop = "setsid sh -c 'while :; do :; done' </dev/null >/dev/null 2>&1 & echo $!"
	var pids []string
	for range runtime.NumCPU() {
		pids = append(pids, strings.TrimSpace(harness.OnNode(node, "sh", "-c", startLoop)))
	}
	return func() { harness.OnNode(node, "sh", "-c", "kill "+strings.Join(pids, " ")) }
}

// replacePods deletes pods, and waits until their replacements have run for a few seconds, Ready or not.
func replacePods(box harness.Sandbox, pods []corev1.Pod) {
	for _, pod := range pods {
		harness.Delete(&pod)
	}

	for _, old := range pods {
		Eventually(box.Pod).WithArguments(old.Name).Should(And(
			HaveField("UID", Not(Equal(old.UID))),
			HaveField("Status.Phase", corev1.PodRunning),
		))
	}
	time.Sleep(3 * time.Second)
}

var _ = Describe("Redis fencing", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	Context("when the master is cut off:", func() {
		var clusters fleet
		// The clients of three clusters fill two cores, and then Kubernetes moves the master Service late.
		BeforeAll(func() { clusters = startFleet(2) })

		measureBothWays(&clusters, "Master cut off from all but its clients for 30 s", partitioned, func(r *harness.Redis) {
			partitionMaster(r)
		})
		measureBothWays(&clusters, "Master cut off with one Sentinel", partitioned, func(r *harness.Redis) {
			partitionMaster(r, &r.Sentinels()[0])
		})
		measureBothWays(&clusters, "Master cut off with one replica", partitioned, func(r *harness.Redis) {
			partitionMaster(r, r.Replica())
		})
	})

	// A script takes a whole core, and with several clusters one's recovery would overlap the next one's failover.
	Context("on one cluster:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(1) })

		measureBothWays(&clusters, "Master frozen for 10 s", frozen, func(r *harness.Redis) {
			server := harness.ProcessOf(r.Master(), "redis").Child()
			server.Signal("STOP")
			time.Sleep(10 * time.Second)
			server.Signal("CONT")
		})

		It("controller stopped", func() {
			results := clusters.measure(true, func(*harness.Redis) { time.Sleep(5 * time.Second) })
			unnoticed.check("The controller stopped", results)
		})

		for _, seconds := range []int{6, 15} {
			measureBothWays(&clusters, fmt.Sprintf("A script of %d s", seconds), frozen, func(r *harness.Redis) {
				// Whether its reply arrives depends on whether the master has been replaced.
				_ = r.RunSlowScript(r.Master(), time.Duration(seconds)*time.Second)
				time.Sleep(3 * time.Second)
			})
		}
	})

	// Starting the pods of one cluster already takes two cores.
	Context("when the master's peers go:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(1) })

		measureBothWays(&clusters, "All Sentinels deleted", unnoticed, func(r *harness.Redis) {
			replacePods(r.Box, r.Sentinels())
		})
		measureBothWays(&clusters, "All replicas deleted", unnoticed, func(r *harness.Redis) {
			master := r.Master()
			replacePods(r.Box, harness.PodsExcept(r.Members(), master.Name))
		})
	})

	Context("when the StatefulSet goes:", func() {
		var clusters fleet
		BeforeAll(func() { clusters = startFleet(2) })

		want := target{medianGap: 4 * time.Second, worstGap: 4 * time.Second, loss: noLoss}
		for _, cascade := range []string{"background", "foreground"} {
			measureBothWays(&clusters, "Members' StatefulSet deleted in the "+cascade, want, func(r *harness.Redis) {
				r.Box.Kubectl("delete", "statefulset", "redis-cluster-"+r.Name, "--cascade="+cascade, "--wait=false")
				time.Sleep(5 * time.Second)
			})
		}
	})

	It("busy machine", func() {
		r := harness.NewSandbox().Redis("shop").Start()
		master := r.Master()
		// This writes about 100 MB, in parts that each take far less than Sentinel's down-after time.
		for part := range 10 {
			r.Do(master, "EVAL", fillScript, 0, part)
		}
		r.Settle()

		duration := time.Duration(*runs) * time.Minute
		// A new master fences itself if its Sentinels and replicas are slow to start, which is before any client.
		fencingsAtStart := r.CountFencings()
		var fencings int
		result := r.UnderLoad(func() {
			stop := keepCoresBusy(master.Spec.NodeName)
			defer stop()

			start := time.Now()
			for time.Since(start) < duration {
				replica := r.Replica()
				harness.Delete(replica)
				Expect(r.RunSlowScript(master, 3*time.Second)).To(Succeed())
				harness.AwaitReplacement(replica)

				Eventually(func() error { return r.Try(master, "", "BGSAVE").Err() }).Should(Succeed())
				Expect(r.RunSlowScript(master, 3*time.Second)).To(Succeed())
				r.Settle()
			}
			fencings = r.CountFencings() - fencingsAtStart
		})

		harness.AddRow("Load | Writes lost | Times that the fence closed | Target",
			fmt.Sprintf("%s with every core busy, snapshots, full syncs and scripts of 3 s", duration),
			fmt.Sprintf("%d of %d", result.Lost, result.Acknowledged),
			fmt.Sprint(fencings),
			"0, 0")
		Expect(result.Lost).To(BeZero())
		Expect(fencings).To(BeZero())
	})
})
