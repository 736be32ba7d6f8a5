package faults

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// event is something that happens to a cluster while clients write to it.
type event struct {
	name   string
	target target
	// prepare runs before each run, with no load. It may be nil.
	prepare func(run int)
	action  func()
}

// measure runs an event as often as -runs says, and checks it against its target.
func measure(r *harness.Redis, e event) {
	GinkgoHelper()
	var results []load.Result
	for run := range *runs {
		if e.prepare != nil {
			e.prepare(run)
		}

		result := r.UnderLoad(func() {
			e.action()
			r.Settle()
		})
		results = append(results, result)
	}

	r.AwaitSameData()
	e.target.check(e.name, results)
}

// awaitTeardown waits until the sandboxes of earlier specs have stopped their pods, which takes CPU that a new
// cluster needs. A last master waits half a minute for its replicas, but it is idle meanwhile.
func awaitTeardown() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var namespaces corev1.NamespaceList
		g.Expect(harness.Cluster.List(ctx, &namespaces)).To(Succeed())
		for _, namespace := range namespaces.Items {
			if namespace.DeletionTimestamp != nil {
				g.Expect(len(harness.Pods(namespace.Name))).To(BeNumerically("<=", 1))
			}
		}
	}).WithPolling(time.Second).Should(Succeed())
}

// newRedis returns a cluster in a new sandbox. Each spec has its own, so that the data stays small and no restart
// backoff carries over.
func newRedis() *harness.Redis {
	GinkgoHelper()
	return harness.NewSandbox().Redis("shop")
}

// replaceRestartedMembers gives each member a pod that the kubelet will restart at once, as it does only
// the first time.
func replaceRestartedMembers(r *harness.Redis) {
	GinkgoHelper()
	for _, pod := range r.Members() {
		if pod.Status.ContainerStatuses[0].RestartCount > 0 {
			harness.Replace(&pod)
			r.Settle()
		}
	}
}

var _ = Describe("Redis", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var creationTimes, rolloutTimes harness.Times

	start := func(r *harness.Redis) *harness.Redis {
		GinkgoHelper()
		awaitTeardown()
		creationTimes = append(creationTimes, timeOf(func() { r.Start() }))
		return r
	}

	for _, withTLS := range []bool{false, true} {
		plannedChanges{withTLS: withTLS, start: start, rolloutTimes: &rolloutTimes}.addSpecs()
	}

	for run := range *runs {
		It(fmt.Sprint("created anew, run ", run+1), func() { start(newRedis()) })
	}

	It("master back empty", func() {
		r := newRedis()
		r.Spec.DisablePersistence = true
		start(r)

		measure(r, event{
			name:    "Master killed, and back empty",
			target:  target{medianGap: 3 * time.Second, worstGap: 5 * time.Second, loss: unreplicatedLoss},
			prepare: func(int) { replaceRestartedMembers(r) },
			action:  func() { kill(r.Master()) },
		})
	})

	It("master killed", func() {
		r := start(newRedis())
		measure(r, event{
			name:   "Master killed, and away for 10 s",
			target: crashed,
			prepare: func(int) {
				// The kubelet waits 10 s before a container's second restart, so this uses up the first.
				replica := harness.Replace(r.Replica())
				kill(replica)
				r.Settle()
				r.SwitchTo(replica.Name)
			},
			action: func() { kill(r.Master()) },
		})
	})

	It("master cut off", func() {
		r := start(newRedis())
		measure(r, event{
			name:   "Master cut off, from its clients too",
			target: crashed,
			action: func() { cutOffMaster(r) },
		})
	})

	It("node stopped", func() {
		r := start(newRedis())
		engine := harness.Env("FLOTILLA_ENGINE")
		node := workers[0]
		if redis.Leader().Spec.NodeName == node {
			node = workers[1]
		}

		measure(r, event{
			name:    "The master's node stopped",
			target:  crashed,
			prepare: func(int) { moveMasterTo(r, node) },
			action: func() {
				master := r.Master()
				harness.MustRun(engine, "pause", node)
				defer harness.MustRun(engine, "unpause", node)
				awaitFailover(r, master)
			},
		})
	})

	It("random faults", func() {
		r := start(newRedis().WithVolumes())
		random := seededRandom()
		faults := allFaults(r, random)

		var times harness.Times
		for range 5 * *runs {
			chosen := faults[random.IntN(len(faults))]
			By(chosen.name)
			result := r.UnderLoad(func() {
				began := time.Now()
				chosen.inject()
				r.Settle()
				times = append(times, time.Since(began))
			})
			Expect(result.LostReplicated).To(BeZero(), "writes that a replica had were lost")
			r.AwaitSameData()
		}

		name := fmt.Sprintf("Random faults in a row (seed %d), until Ready", GinkgoRandomSeed())
		harness.AddRow(durationsHeader, name, fmt.Sprint(len(times)), times.String(), "none")
	})

	AfterAll(func() {
		var missed []string
		report := func(name string, times harness.Times, limit time.Duration) {
			// FOCUS can leave out the spec that measures it.
			if len(times) == 0 {
				return
			}

			addDurationRow(name, times, limit)
			if times.Worst() > limit {
				missed = append(missed, name)
			}
		}

		report("Creation, until Ready", creationTimes, 15*time.Second)
		if len(creationTimes) > 0 && creationTimes.Median() > 8*time.Second {
			missed = append(missed, "Creation, at the median")
		}
		report("Rolling update of three, until Ready", rolloutTimes, 45*time.Second)
		Expect(missed).To(BeEmpty())
	})
})
