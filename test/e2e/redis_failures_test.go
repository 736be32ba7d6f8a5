package e2e

import (
	"fmt"
	"net/netip"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// startRedisWithoutPersistence starts a cluster with 1,000 keys, and returns it and the digest of its data.
func startRedisWithoutPersistence() (*harness.Redis, string) {
	GinkgoHelper()
	r := harness.NewSandbox().Redis("cache")
	r.Spec.DisablePersistence = true
	r.Start()
	fillRedis(r, "key", 1000)
	return r, r.AwaitSameData()
}

func expectThousandKeysKept(r *harness.Redis, data string) {
	GinkgoHelper()
	r.Settle()
	Expect(r.AwaitSameData()).To(And(HavePrefix("1000 keys"), Equal(data)))
}

var _ = Describe("A Redis cluster without persistence", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var (
		r    *harness.Redis
		data string
	)
	BeforeAll(func() { r, data = startRedisWithoutPersistence() })
	AfterEach(func() { expectThousandKeysKept(r, data) })

	It("keeps its keys when the master is killed and comes back empty at the same address", func() {
		master := r.Master()
		harness.ProcessOf(master, "redis").Signal("KILL")
		harness.AwaitRestart(master)
	})

	It("promotes a replica when every Sentinel was reset just as the master went", func() {
		master := r.Master()
		server := harness.ProcessOf(master, "redis").Child()
		server.Signal("STOP")
		defer server.Signal("KILL")

		for _, sentinel := range r.Sentinels() {
			r.DoAsController(&sentinel, "SENTINEL", "RESET", "*")
		}
		awaitFailover(r, master)
	})

	It("keeps its keys when every pod is deleted at once", func() {
		pods := r.Box.PodsOf(redis)
		r.Box.Kubectl("delete", "pods", "--selector", labels.Controller, "--wait=false")
		harness.AwaitReplacements(pods)
	})
})

var _ = Describe("A Redis cluster without persistence", Serial, harness.Needs(redis), func() {
	It("finishes a hand-over of which no Sentinel heard", func() {
		r, data := startRedisWithoutPersistence()
		r.Settle()
		oldMaster := r.Master()
		newMaster := harness.PodsExcept(r.Members(), oldMaster.Name)[0]

		redis.WhileStopped(func() {
			harness.DeleteAndWait(r.Namespace, "pods", "--selector", labels.Component+"=sentinel")
			// These are the first two steps of a hand-over: the old master steps down, and a replica is promoted.
			r.DoAsController(oldMaster, "SLAVEOF", "127.0.0.1", 2)
			r.DoAsController(&newMaster, "SLAVEOF", "NO", "ONE")
		})

		// The old master closes its clients' connections when it is pointed at the new one, so a question can fail.
		replication := func() (string, error) { return r.Try(oldMaster, "", "INFO", "replication").Text() }
		Eventually(replication, "30s").Should(ContainSubstring("master_host:" + newMaster.Status.PodIP))
		expectThousandKeysKept(r, data)
	})
})

// Serial, because it cordons every node.
var _ = Describe("A Redis cluster without volumes", Serial, harness.Slow, harness.Needs(redis), func() {
	It("outlasts 40 s with no node for its new pods, but not its deletion", func() {
		r := harness.NewSandbox().Redis("cache").Start()
		fillRedis(r, "key", 1000)
		data := r.AwaitSameData()
		members := r.Members()

		uncordon := func() { harness.Kubectl("uncordon", "--selector", corev1.LabelHostname) }
		harness.Kubectl("cordon", "--selector", corev1.LabelHostname)
		DeferCleanup(uncordon)
		r.Box.Kubectl("delete", "pods", "--selector", labels.Controller, "--wait=false")
		time.Sleep(40 * time.Second)

		uncordon()
		harness.AwaitReplacements(members)
		expectThousandKeysKept(r, data)

		harness.Delete(r.RedisCluster)
		// This is less than the 100 s for which the master would wait for a replica.
		Eventually(r.Box.PodsOf, "95s").WithArguments(redis).Should(BeEmpty())
	})
})

var _ = Describe("A new Redis cluster", harness.Needs(redis), func() {
	It("serves through all Sentinels while one replica cannot sync, and names that", func() {
		r := harness.NewSandbox().Redis("lame")
		r.Spec.DisablePersistence = true
		// The third member has nowhere to write the master's snapshot. It starts last, or it could become the master.
		r.Spec.Command = []string{"sh", "-c", `case $FLOTILLA_POD_NAME in *-2) sleep 15; cd /;; esac; exec redis-server`}
		harness.Create(r.RedisCluster)

		Eventually(r.Await).
			WithArguments(common.Reconciling, "ReplicaNotSynced").
			MustPassRepeatedly(8).
			Should(HavePrefix(r.MemberName(2)))
		r.Await("Protected", "CustomCommand")

		for _, sentinel := range r.Sentinels() {
			r.Box.AwaitPodReady(sentinel.Name)
		}
		Expect(r.Box.Client("redis", "prove", r.Status.Endpoint).Run()).To(Succeed())
	})

	// Serial, because it chooses the address of the next pod on a node.
	It("stays apart from another without a password, one of whose addresses it inherits", Serial, harness.Slow, func() {
		const node = "flotilla-worker"
		box := harness.NewSandbox()
		start := func(name string, keys int) *harness.Redis {
			GinkgoHelper()
			r := box.Redis(name)
			r.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
			r.Start()
			fillRedis(r, name, keys)
			return r
		}

		// A starts last, so its epoch is the one that would win.
		b := start("b", 10)
		a := start("a", 11)
		a.SwitchTo(a.MemberName(0))
		dataOfA := a.AwaitSameData()
		dataOfB := b.AwaitSameData()

		By("stopping a replica of A, whose Sentinels keep its address")
		address := box.Pod(a.MemberName(2)).Status.PodIP
		a.Suspend()
		box.Kubectl("scale", "statefulset/redis-cluster-a", "--replicas=2")
		Eventually(a.Members).Should(HaveLen(2))

		By("starting a replica of B at that address")
		Eventually(func() string {
			setNextPodIP(node, address)
			return harness.Replace(b.Replica()).Status.PodIP
		}).Should(Equal(address))
		Eventually(b.Do).
			WithArguments(b.Replica(), "ACL", "LOG").
			Should(ContainSubstring("flotilla-sentinel"), "A's Sentinels never connected")

		// Sentinel sends a hello message every 2 s, and reconfigures a stray replica after failover-timeout.
		time.Sleep(10 * time.Second)
		for _, r := range []*harness.Redis{a, b} {
			for _, sentinel := range r.Sentinels() {
				ownMaster := MatchRegexp(`address=%s:6379,.*,sentinels=3$`, r.Master().Status.PodIP)
				Expect(r.Info(&sentinel, "master0:")).To(ConsistOf(ownMaster))
			}
		}

		a.Resume()
		a.Settle()
		Expect(a.AwaitSameData()).To(Equal(dataOfA))
		Expect(b.AwaitSameData()).To(Equal(dataOfB))
	})
})

// setNextPodIP makes the host-local IPAM plugin of a node hand out that address next, if it is free.
func setNextPodIP(node, address string) {
	GinkgoHelper()
	const script = `for f in $(find /run /var/lib/cni -name last_reserved_ip.0 2>/dev/null); do printf %s >$f; done`
	harness.OnNode(node, "sh", "-c", fmt.Sprintf(script, netip.MustParseAddr(address).Prev()))
}
