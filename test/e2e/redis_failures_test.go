package e2e

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

func fillRedis(r *harness.Redis, prefix string, count int) {
	GinkgoHelper()
	r.Do(r.Master(), "EVAL", "for i = 1, tonumber(ARGV[2]) do redis.call('SET', ARGV[1] .. i, string.rep('x', 1024) .. i) end return 1", 0, prefix, count)
}

var _ = Describe("A Redis cluster without persistence", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var (
		r    *harness.Redis
		data string
	)
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("cache")
		r.Spec.DisablePersistence = true
		fillRedis(r.Start(), "key", 1000)
		data = r.Data()
	})
	AfterEach(func() {
		r.Settle()
		Expect(r.Data()).To(And(HavePrefix("1000 keys"), Equal(data)))
	})

	It("keeps its keys when the master is killed and comes back empty at the same address", func() {
		master := r.Master()
		harness.ProcessOf(master, "redis").Signal("KILL")
		harness.AwaitRestart(master)
	})

	It("promotes a replica when every Sentinel was reset just as the master went", func() {
		master := r.Master()
		frozen := harness.ProcessOf(master, "redis").Child()
		frozen.Signal("STOP")
		defer frozen.Signal("KILL")
		for _, sentinel := range r.Pods("sentinel") {
			r.DoAsController(&sentinel, "SENTINEL", "RESET", "*")
		}
		Eventually(r.Routed, "45s").Should(ConsistOf(Not(Equal(master.Name))))
	})

	It("finishes a hand-over of which no Sentinel heard", func() {
		old := r.Master()
		next := slices.DeleteFunc(r.Pods("redis"), func(pod corev1.Pod) bool { return pod.Name == old.Name })[0]
		redis.Scale(0)
		DeferCleanup(redis.Scale, 1)
		harness.Delete(r.Namespace, "pods", "--selector", labels.Component+"=sentinel")
		r.DoAsController(old, "SLAVEOF", "127.0.0.1", 2)
		r.DoAsController(&next, "SLAVEOF", "NO", "ONE")
		redis.Scale(1)
		Eventually(func() string { return r.Do(old, "INFO", "replication") }, "30s").Should(ContainSubstring("master_host:" + next.Status.PodIP))
	})

	It("keeps its keys when every pod is deleted at once", func() {
		pods := r.Box.PodsOf(redis)
		harness.Do("kubectl", "delete", "pods", "--namespace", r.Namespace, "--selector", labels.Controller, "--wait=false")
		for i := range pods {
			harness.AwaitSuccessor(&pods[i])
		}
	})
})

var _ = It("A Redis cluster without volumes outlasts 40 s with no node for its new pods, but not its deletion", harness.Needs(redis), harness.Slow, func() {
	r := harness.NewSandbox().Redis("cache")
	fillRedis(r.Start(), "key", 1000)
	data, pods := r.Data(), r.Pods("redis")
	nodes := func(verb string) { harness.Do("kubectl", verb, "--selector", corev1.LabelHostname) }
	nodes("cordon")
	DeferCleanup(nodes, "uncordon")
	harness.Do("kubectl", "delete", "pods", "--namespace", r.Namespace, "--selector", labels.Controller, "--wait=false")
	time.Sleep(40 * time.Second)
	nodes("uncordon")
	for i := range pods {
		harness.AwaitSuccessor(&pods[i])
	}
	r.Settle()
	Expect(r.Data()).To(And(HavePrefix("1000 keys"), Equal(data)))

	Expect(harness.Cluster.Delete(ctx, r.RedisCluster)).To(Succeed())
	// Short of the 100 s for which the master would wait for a replica.
	Eventually(r.Box.PodsOf, "95s").WithArguments(redis).Should(BeEmpty())
})

var _ = Describe("A Redis cluster with volumes", Ordered, harness.Needs(redis), func() {
	var r *harness.Redis
	claims := func() []corev1.PersistentVolumeClaim {
		var list corev1.PersistentVolumeClaimList
		Expect(harness.Cluster.List(ctx, &list, client.InNamespace(r.Namespace))).To(Succeed())
		return list.Items
	}
	// crash kills all members at one instant, runs meanwhile, and lets new pods start.
	crash := func(meanwhile func()) {
		GinkgoHelper()
		r.Edit(func() { r.Spec.Suspend = true })
		r.Await(common.Ready, "Suspended")
		var processes []harness.Process
		for _, pod := range r.Pods("redis") {
			processes = append(processes, harness.ProcessOf(&pod, "redis"))
		}
		for _, process := range processes {
			process.Child().Signal("STOP")
			process.Signal("STOP")
		}
		meanwhile()
		harness.Do("kubectl", "scale", "--namespace", r.Namespace, "--replicas=0", "statefulset/redis-cluster-ledger", "statefulset/redis-sentinel-ledger")
		Eventually(r.Pods).WithArguments("redis").Should(HaveEach(HaveField("DeletionTimestamp", Not(BeNil()))))
		for _, process := range processes {
			process.Signal("KILL")
		}
		Eventually(r.Box.PodsOf).WithArguments(redis).Should(BeEmpty())
		r.Edit(func() { r.Spec.Suspend = false })
	}
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("ledger").WithVolumes()
		fillRedis(r.Start(), "key", 500)
	})

	It("is led by the member with the newest data after a crash of all, whatever status says", func() {
		stale := r.Master()
		r.Edit(func() { r.Spec.Suspend = true })
		r.Await(common.Ready, "Suspended")
		harness.ProcessOf(stale, "redis").CutOff()
		Eventually(func() (err error) {
			for _, pod := range r.Pods("redis") {
				if pod.Name != stale.Name {
					if err = r.Try(&pod, "", "SET", "late", "1").Err(); err == nil {
						break
					}
				}
			}
			return err
		}).Should(Succeed())
		// Long enough for the AOF to be written.
		time.Sleep(2 * time.Second)

		crash(func() {})
		r.Settle()
		Expect(r.Status.Master).NotTo(Equal(stale.Name))
		Expect(r.Data()).To(HavePrefix("501 keys"))
	})

	It("stops when it cannot tell which data is newest, and obeys the override", func() {
		crash(func() {
			for _, pod := range r.Pods("redis") {
				harness.Do("kubectl", "exec", "--namespace", r.Namespace, pod.Name, "--container", "redis", "--", "rm", "/data/flotilla.json")
			}
		})
		Expect(r.Await(common.Stalled, "NewestDataUnclear")).To(ContainSubstring(v1beta1.PromoteAnnotation))
		Expect(r.Routed()).To(BeEmpty())

		r.Annotate(v1beta1.PromoteAnnotation, r.Member(2))
		r.Settle()
		Expect(r.Status.Master).To(Equal(r.Member(2)))
		Expect(r.Data()).To(HavePrefix("501 keys"))
	})

	It("keeps a loading member alive and unready, and rolls no further meanwhile", harness.Slow, func() {
		// The server answers after every kibibyte that it has read, which is every key.
		r.Edit(func() {
			r.Spec.Config = map[string]string{"key-load-delay": "30000", "loading-process-events-interval-bytes": "1024", "rdbcompression": "no"}
		})
		r.Settle()
		before := r.Pods("redis")
		r.Roll()
		r.Await(common.Reconciling, "Loading")
		loading := slices.IndexFunc(r.Status.Members, func(m v1beta1.Member) bool { return m.State == "Loading" })
		Consistently(func(g Gomega) {
			for i, pod := range r.Pods("redis") {
				g.Expect(workload.PodReady(&pod)).To(Equal(i != loading), pod.Name)
				replaced := pod.UID != before[i].UID
				g.Expect(replaced).To(Equal(i == loading), pod.Name)
				g.Expect(pod.Status.ContainerStatuses).To(HaveEach(HaveField("RestartCount", BeZero())))
			}
		}, "5s", "500ms").Should(Succeed())
		r.Edit(func() { r.Spec.Config = nil })
		r.Settle()
	})

	It("keeps its claims when deleted and uses them again, unless told not to keep them", harness.Slow, func() {
		Expect(harness.Cluster.Delete(ctx, r.RedisCluster)).To(Succeed())
		Eventually(r.Box.PodsOf).WithArguments(redis).Should(BeEmpty())
		Expect(claims()).To(HaveLen(3))

		r = r.Box.Redis("ledger").WithVolumes()
		r.Spec.Storage.KeepAfterDeletion = new(false)
		Expect(r.Start().Data()).To(HavePrefix("501 keys"))

		Expect(harness.Cluster.Delete(ctx, r.RedisCluster)).To(Succeed())
		Eventually(claims).Should(BeEmpty())
	})
})

var _ = Describe("A new Redis cluster", harness.Needs(redis), func() {
	It("serves through all Sentinels while one replica cannot sync, and names that", func() {
		r := harness.NewSandbox().Redis("lame")
		r.Spec.DisablePersistence = true
		// The third has nowhere to put the master's snapshot. It starts last, or it could be the master.
		r.Spec.Command = []string{"sh", "-c", `case $FLOTILLA_POD_NAME in *-2) sleep 15; cd /;; esac; exec redis-server`}
		Expect(harness.Cluster.Create(ctx, r.RedisCluster)).To(Succeed())
		Eventually(r.Await).WithArguments(common.Reconciling, "ReplicaNotSynced").MustPassRepeatedly(8).Should(HavePrefix(r.Member(2)))
		r.Await(v1beta1.Protected, "CustomCommand")
		for _, sentinel := range r.Pods("sentinel") {
			harness.AwaitSuccessor(&corev1.Pod{ObjectMeta: r.Box.Meta(sentinel.Name)})
		}
		Expect(r.Box.Client("redis", "prove", r.Status.Endpoint).Run()).To(Succeed())
	})

	It("stays apart from another without a password, one of whose addresses it inherits", harness.Slow, func() {
		const node = "flotilla-worker"
		box := harness.NewSandbox()
		a, b := box.Redis("a"), box.Redis("b")
		// A starts last, so its epoch is the one that would win.
		for i, r := range []*harness.Redis{b, a} {
			r.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
			fillRedis(r.Start(), r.Name, 10+i)
		}
		a.SwitchTo(a.Member(0))
		dataOfA, dataOfB := a.Data(), b.Data()

		By("stopping a replica of A, whose Sentinels nobody tidies")
		address := box.Pod(a.Member(2)).Status.PodIP
		a.Edit(func() { a.Spec.Suspend = true })
		a.Await(common.Ready, "Suspended")
		harness.Do("kubectl", "scale", "--namespace", box.Namespace, "statefulset/redis-cluster-a", "--replicas=2")
		Eventually(a.Pods).WithArguments("redis").Should(HaveLen(2))

		By("starting a replica of B at its address")
		Eventually(func() string {
			harness.OnNode(node, "sh", "-c", fmt.Sprintf("for f in $(find /run /var/lib/cni -name last_reserved_ip.0 2>/dev/null); do printf %s >$f; done",
				netip.MustParseAddr(address).Prev()))
			return harness.Replace(b.Replica()).Status.PodIP
		}).Should(Equal(address))
		Eventually(b.Do).WithArguments(b.Replica(), "ACL", "LOG").Should(ContainSubstring("flotilla-sentinel"), "A's Sentinels never came")

		// Sentinel greets every 2 s, and repoints a stray replica after failover-timeout.
		time.Sleep(10 * time.Second)
		for _, r := range []*harness.Redis{a, b} {
			for _, sentinel := range r.Pods("sentinel") {
				Expect(r.Info(&sentinel, "master0:")).To(ConsistOf(MatchRegexp(`address=%s:6379,.*,sentinels=3$`, r.Master().Status.PodIP)))
			}
		}
		a.Edit(func() { a.Spec.Suspend = false })
		a.Settle()
		Expect([]string{a.Data(), b.Data()}).To(Equal([]string{dataOfA, dataOfB}))
	})
})
