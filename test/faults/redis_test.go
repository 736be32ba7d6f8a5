package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// measure runs an event under load. prepare, which may be nil, runs before each without load.
func measure(r *harness.Redis, event string, want target, prepare func(run int), action func()) {
	GinkgoHelper()
	var results []load.Result
	for run := range *runs {
		if prepare != nil {
			prepare(run)
		}
		results = append(results, r.UnderLoad(func() {
			action()
			r.Settle()
		}))
	}
	r.Data()
	want.check(event, results)
}

func kill(pod *corev1.Pod) {
	GinkgoHelper()
	harness.ProcessOf(pod, pod.Labels[labels.Component]).Signal("KILL")
	harness.AwaitRestart(pod)
}

func deleteAll(r *harness.Redis) {
	GinkgoHelper()
	pods := slices.Concat(r.Pods("redis"), r.Pods("sentinel"))
	harness.Do("kubectl", "delete", "pods", "--namespace", r.Namespace, "--selector", labels.Resource+"="+r.Name, "--wait=false")
	for i := range pods {
		harness.AwaitSuccessor(&pods[i])
	}
}

// outlast keeps a master away until another has taken over, and a little longer.
func outlast(r *harness.Redis, master *corev1.Pod, restore func()) {
	GinkgoHelper()
	defer restore()
	Eventually(r.Routed, "50s").Should(ConsistOf(Not(Equal(master.Name))))
	time.Sleep(2 * time.Second)
}

func freeze(r *harness.Redis) {
	master := r.Master()
	process := harness.ProcessOf(master, "redis").Child()
	process.Signal("STOP")
	outlast(r, master, func() { process.Signal("CONT") })
}

func cutOff(r *harness.Redis) {
	master := r.Master()
	outlast(r, master, harness.ProcessOf(master, "redis").CutOff())
}

// leadFrom moves the master to a member on node.
func leadFrom(r *harness.Redis, node string) {
	GinkgoHelper()
	for _, component := range []string{"redis", "sentinel"} {
		// After a drain, one node has two.
		Eventually(func() (nodes []string) {
			for _, pod := range r.Pods(component) {
				if slices.Contains(nodes, pod.Spec.NodeName) {
					pod = *harness.Replace(&pod)
					r.Settle()
				}
				nodes = append(nodes, pod.Spec.NodeName)
			}
			return nodes
		}).Should(ContainElement(node))
	}
	members := r.Pods("redis")
	r.SwitchTo(members[slices.IndexFunc(members, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node })].Name)
}

// awaitTeardown waits until the sandboxes of earlier specs have stopped their pods, which takes the CPU
// that a creation needs. A last master waits half a minute for its replicas, but is idle meanwhile.
func awaitTeardown() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var namespaces corev1.NamespaceList
		g.Expect(harness.Cluster.List(ctx, &namespaces)).To(Succeed())
		for _, namespace := range namespaces.Items {
			if namespace.DeletionTimestamp != nil {
				g.Expect(len(harness.Pods(namespace.Name, client.MatchingLabels{}))).To(BeNumerically("<=", 1))
			}
		}
	}).WithPolling(time.Second).Should(Succeed())
}

var _ = Describe("Redis", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var (
		r                 *harness.Redis
		creation, rolling harness.Times
	)
	// Each spec has a new cluster, so that the data stays small and no back-off carries over.
	start := func(adjust func()) {
		r = harness.NewSandbox().Redis("shop")
		adjust()
		awaitTeardown()
		began := time.Now()
		r.Start()
		creation = append(creation, time.Since(began))
	}
	plain := func() {}

	It("master pod deleted", func() {
		start(plain)
		measure(r, "Master pod deleted", planned, nil, func() { harness.Replace(r.Master()) })
	})

	It("master pod deleted, controller down", func() {
		start(plain)
		want := planned
		want.noService = true
		measure(r, "The same, with the controller down", want, func(int) { redis.Scale(0) }, func() {
			defer redis.Scale(1)
			harness.Replace(r.Master())
		})
	})

	It("node drained", func() {
		DeferCleanup(redis.Install)
		redis.Install("replicas=2")
		start(plain)
		var node string
		measure(r, "Drain of a node with the master, a Sentinel and the leading controller", planned, func(int) {
			node = redis.Leader().Spec.NodeName
			leadFrom(r, node)
		}, func() {
			defer harness.Do("kubectl", "uncordon", node)
			// The examples' volumes tie them to their nodes.
			selector := labels.Name + " in (redis, redis-controller), " + labels.Resource + " != example"
			harness.Do("kubectl", "drain", node, "--delete-emptydir-data", "--pod-selector", selector)
		})
	})

	It("rolling update", func() {
		start(func() { r.WithVolumes() })
		measure(r, "Rolling update", planned, func(run int) { r.SwitchTo(r.Member(run % 3)) }, func() {
			began := time.Now()
			r.Roll()
			harness.AwaitReady(r.RedisCluster)
			rolling = append(rolling, time.Since(began))
		})
	})

	It("scale-down", func() {
		start(plain)
		measure(r, "Scale-down off the master", planned, func(int) {
			r.Edit(func() { r.Spec.Size = 4 })
			r.Settle()
			r.SwitchTo(r.Member(3))
		}, func() { r.Edit(func() { r.Spec.Size = 3 }) })
	})

	It("password", func() {
		start(func() { r.Passwords = []string{"first", "second"} })
		master := r.Master()
		before := r.Info(master, "sync_", "run_id", "master_replid:")
		measure(r, "Password set, changed and removed", target{median: 500 * time.Millisecond, worst: time.Second, loss: "none"}, nil, func() {
			for _, password := range []string{"first", "second", ""} {
				r.Edit(func() { r.Spec.Password = password })
				harness.AwaitReady(r.RedisCluster)
			}
		})
		Expect(r.Info(master, "sync_", "run_id", "master_replid:")).To(Equal(before))
	})

	It("master back empty", func() {
		start(func() { r.Spec.DisablePersistence = true })
		measure(r, "Master killed, and back empty", target{median: 3 * time.Second, worst: 5 * time.Second, loss: "replicated"}, func(int) {
			// The kubelet restarts a container at once only the first time.
			for _, pod := range r.Pods("redis") {
				if pod.Status.ContainerStatuses[0].RestartCount > 0 {
					harness.Replace(&pod)
					r.Settle()
				}
			}
		}, func() { kill(r.Master()) })
	})

	It("master killed", func() {
		start(plain)
		measure(r, "Master killed, and away for 10 s", crashed, func(int) {
			// The second time, the kubelet waits.
			replica := harness.Replace(r.Replica())
			kill(replica)
			r.Settle()
			r.SwitchTo(replica.Name)
		}, func() { kill(r.Master()) })
	})

	It("master cut off", func() {
		start(plain)
		measure(r, "Master cut off, from its clients too", crashed, nil, func() { cutOff(r) })
	})

	It("node stopped", func() {
		start(plain)
		node := "flotilla-worker"
		if redis.Leader().Spec.NodeName == node {
			node += "2"
		}
		measure(r, "The master's node stopped", crashed, func(int) { leadFrom(r, node) }, func() {
			master, engine := r.Master(), harness.Env("FLOTILLA_ENGINE")
			harness.Do(engine, "pause", node)
			outlast(r, master, func() { harness.Do(engine, "unpause", node) })
		})
	})

	It("every pod deleted", func() {
		start(func() { r.WithVolumes() })
		measure(r, "Every pod deleted at once, keeping the volumes", target{loss: "none"}, nil, func() { deleteAll(r) })
	})

	It("random faults", func() {
		start(func() { r.WithVolumes() })
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		pick := func(component string) *corev1.Pod { return &r.Pods(component)[random.IntN(3)] }
		// A new pod first, if the kubelet would make this one wait for minutes.
		fresh := func(pod *corev1.Pod) *corev1.Pod {
			if pod.Status.ContainerStatuses[0].RestartCount > 1 {
				pod = harness.Replace(pod)
				r.Settle()
			}
			return pod
		}
		faults := []struct {
			name string
			do   func()
		}{
			{"delete a member", func() { harness.Replace(pick("redis")) }},
			{"delete a Sentinel", func() { harness.Replace(pick("sentinel")) }},
			{"delete every pod", func() { deleteAll(r) }},
			{"kill a member", func() { kill(fresh(pick("redis"))) }},
			{"kill the master", func() { kill(fresh(r.Master())) }},
			{"kill a Sentinel", func() { kill(fresh(pick("sentinel"))) }},
			{"freeze the master", func() { freeze(r) }},
			{"cut off the master", func() { cutOff(r) }},
			{"force-delete the master", func() {
				master := r.Master()
				harness.Do("kubectl", "delete", "pod", "--namespace", r.Namespace, master.Name, "--force", "--wait=false")
				harness.AwaitSuccessor(master)
			}},
			{"reset every Sentinel, then kill the master", func() {
				master := fresh(r.Master())
				for _, pod := range r.Pods("sentinel") {
					r.DoAsController(&pod, "SENTINEL", "RESET", "*")
				}
				kill(master)
			}},
			{"kill the controller as it starts a switchover", func() {
				leader := redis.Leader()
				r.Annotate(v1beta1.SwitchoverAnnotation, fmt.Sprint(random.Int()))
				Expect(harness.Cluster.Delete(ctx, &leader, client.GracePeriodSeconds(0))).To(Succeed())
				redis.Leader()
			}},
		}
		var times harness.Times
		for range 5 * *runs {
			fault := faults[random.IntN(len(faults))]
			By(fault.name)
			result := r.UnderLoad(func() {
				began := time.Now()
				fault.do()
				r.Settle()
				times = append(times, time.Since(began))
			})
			Expect(result.LostReplicated).To(BeZero(), "writes that a replica had were lost")
			r.Data()
		}
		harness.Row(durations, fmt.Sprint("Random faults in a row (seed ", GinkgoRandomSeed(), "), until Ready"), fmt.Sprint(len(times)), times.String(), "none")
	})

	AfterAll(func() {
		var missed []string
		for _, row := range []struct {
			what   string
			times  harness.Times
			target time.Duration
		}{{"Creation, until Ready", creation, 20 * time.Second}, {"Rolling update of three, until Ready", rolling, 45 * time.Second}} {
			// FOCUS can leave out the spec that measures one.
			if len(row.times) > 0 {
				harness.Row(durations, row.what, fmt.Sprint(len(row.times)), row.times.String(), fmt.Sprint(row.target.Seconds(), " s"))
				if row.times.Worst() > row.target {
					missed = append(missed, row.what)
				}
			}
		}
		Expect(missed).To(BeEmpty())
	})
})
