package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// children lists what the cache controllers made in a namespace, as kind/name.
func children(namespace string) []string {
	GinkgoHelper()
	return strings.Fields(harness.Do("kubectl", "get", "--namespace", namespace, "--selector", labels.Controller, "--output", "name",
		"mcrouters,statefulsets,deployments,services,configmaps,poddisruptionbudgets,podmonitors,prometheusrules"))
}

// behind lists the pods that a Service sends new connections to.
func behind(box harness.Sandbox, service string) []string {
	GinkgoHelper()
	return strings.Fields(harness.Do("kubectl", "get", "endpointslices", "--namespace", box.Namespace, "--selector", "kubernetes.io/service-name="+service,
		"--output", "jsonpath={.items[*].endpoints[?(@.conditions.ready==true)].targetRef.name}"))
}

var _ = Describe("A cache behind its router", Ordered, ContinueOnFailure, harness.Needs(memcached, mcrouter), func() {
	const endpoint = "mcrouter-memcached-carts:11211"
	var (
		box   harness.Sandbox
		cache *v1alpha1.Memcached
	)
	// fill writes through the router, and returns the keys that each shard got.
	fill := func(router harness.Memcached, count int) (first, second []string) {
		GinkgoHelper()
		// This router may still shun a shard that an earlier spec took away.
		for i := range 20 {
			Eventually(router.Send).WithArguments(fmt.Sprint("mg absent-", i)).Should(Equal("EN"))
		}
		keys := router.Fill(count)
		return box.Shard(cache, 0).Holding(keys), box.Shard(cache, 1).Holding(keys)
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache = box.Cache("carts")
		harness.Create(cache)
	})
	BeforeEach(func() { harness.AwaitReady(cache) })

	It("spreads 1,000 keys over both shards, one copy each, the same way in every router", func() {
		first, second := fill(box.Memcached(endpoint), 1000)
		Expect(len(first)).To(BeNumerically("~", 500, 100))
		keys := slices.Concat(first, second)
		slices.Sort(keys)
		Expect(keys).To(HaveLen(1000))
		Expect(slices.Compact(slices.Clone(keys))).To(Equal(keys))

		routers := box.PodsOf(mcrouter)
		Expect(routers).To(HaveLen(2))
		for _, pod := range routers {
			Expect(box.Memcached(pod.Status.PodIP + ":11211").Holding(keys)).To(Equal(keys))
		}
		Expect(box.Memcached(cache.Status.Endpoint).Send("mg key-1 s")).To(Equal("HD s1"))
	})

	It("shows one cache through all routers, and has nothing else behind their Service", func() {
		routers := box.PodsOf(mcrouter)
		a, b := box.Memcached(routers[0].Status.PodIP+":11211"), box.Memcached(routers[1].Status.PodIP+":11211")
		keys := a.Fill(50)
		Expect(b.Holding(keys)).To(Equal(keys))
		b.Delete(keys)
		Expect(a.Holding(keys)).To(BeEmpty())
		Expect(behind(box, "mcrouter-memcached-carts")).To(ConsistOf(routers[0].Name, routers[1].Name))
	})

	It("fails no request of a client that reconnects while the routers restart", func() {
		old := box.PodsOf(mcrouter)
		stop := box.LoadMemcached(endpoint)
		harness.Do("kubectl", "rollout", "restart", "--namespace", box.Namespace, "deployment/mcrouter-memcached-carts")
		for i := range old {
			kittest.AwaitGone(ctx, harness.Cluster, &old[i])
		}
		harness.AwaitReady(cache)
		Expect(stop()).To(And(HaveField("Failed", 0), HaveField("Stale", 0)))
	})

	It("writes nothing in a settled minute, nor after a restart or an upgrade, which restart no pod", harness.Slow, func() {
		lives := harness.Lives(harness.Pods(box.Namespace))
		harness.ExpectNoWrites(box.Namespace, func() {
			time.Sleep(time.Minute)
			next := harness.Env("FLOTILLA_MEMCACHED_NEXT_IMAGE")
			DeferCleanup(memcached.Install)
			DeferCleanup(mcrouter.Install)
			memcached.Install("defaultImages.memcached=" + next)
			mcrouter.Install("defaultImages.proxy=" + next)
			time.Sleep(10 * time.Second)
		})
		Expect(harness.Lives(harness.Pods(box.Namespace))).To(Equal(lives))
	})

	It("puts a replaced shard back in its position", func() {
		router := box.Memcached(endpoint)
		first, second := fill(router, 100)
		routers := harness.Lives(box.PodsOf(mcrouter))

		shard := box.Pod("memcached-carts-0")
		Expect(harness.Cluster.Delete(ctx, shard)).To(Succeed())
		harness.AwaitSuccessor(shard)
		// Sooner than the cluster's DNS forgets the old pod.
		Eventually(router.Set, "20s").WithArguments(first[0]).Should(Equal("STORED"))
		Expect(box.Shard(cache, 0).Holding(first)).To(Equal(first[:1]))
		Expect(router.Holding(second)).To(Equal(second))
		Expect(harness.Lives(box.PodsOf(mcrouter))).To(Equal(routers))
	})

	It("fails the requests for a frozen shard, serves the other, says so, and uses it again once thawed", func() {
		router := box.Memcached(endpoint)
		first, second := fill(router, 100)
		shard := harness.ProcessOf(box.Pod("memcached-carts-0"), "memcached")
		shard.Signal("STOP")
		DeferCleanup(shard.Signal, "CONT")

		Expect(router.Send("mg " + first[0])).To(HavePrefix("SERVER_ERROR"))
		Expect(router.Holding(second)).To(Equal(second))
		Expect(kittest.Await(ctx, harness.Cluster, cache, common.Ready, "ShardUnreachable").Message).To(ContainSubstring("memcached-carts-0"))

		shard.Signal("CONT")
		Eventually(router.Send).WithArguments("mg " + first[0]).Should(Equal("HD"))
	})

	It("rolls a new image to one shard at a time, with a pause and an unchanged server list", func() {
		router := kittest.Fetch[v1alpha1.Mcrouter](ctx, harness.Cluster, box.Namespace, "memcached-carts")
		servers, generation := cache.Status.Servers, router.Generation
		next := harness.Env("FLOTILLA_MEMCACHED_NEXT_IMAGE")
		kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.Image = next })

		var shards []corev1.Pod
		Eventually(func() []corev1.Pod {
			shards = box.PodsOf(memcached)
			shards = slices.DeleteFunc(shards, func(pod corev1.Pod) bool { return !workload.PodReady(&pod) })
			Expect(shards).NotTo(BeEmpty(), "both shards are down")
			Expect(kittest.Reload(ctx, harness.Cluster, cache)).To(Succeed())
			Expect(cache.Status.Servers).To(Equal(servers))
			return shards
		}).Should(And(HaveLen(2), HaveEach(HaveField("Spec.Containers", ContainElement(HaveField("Image", next))))))

		ready := slices.IndexFunc(shards[1].Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
		pause := shards[0].CreationTimestamp.Sub(shards[1].Status.Conditions[ready].LastTransitionTime.Time)
		Expect(pause).To(BeNumerically(">=", time.Duration(cache.Spec.RolloutPauseSeconds)*time.Second))
		Expect(kittest.Reload(ctx, harness.Cluster, router)).To(Succeed())
		Expect(router.Generation).To(Equal(generation))
	})

	It("repairs an edited child, and leaves alone what others added", func() {
		routers := kittest.Fetch[appsv1.Deployment](ctx, harness.Cluster, box.Namespace, "mcrouter-memcached-carts")
		kittest.Edit(ctx, harness.Cluster, routers, func() {
			routers.Spec.Replicas, routers.Annotations["theirs"] = new(int32(1)), "kept"
		})
		service := kittest.Fetch[corev1.Service](ctx, harness.Cluster, box.Namespace, "memcached-carts")
		kittest.Edit(ctx, harness.Cluster, service, func() { service.Spec.Selector["stray"] = "label" })

		Eventually(func(g Gomega) {
			for _, child := range []client.Object{routers, service} {
				g.Expect(kittest.Reload(ctx, harness.Cluster, child)).To(Succeed())
			}
			g.Expect(routers.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
			g.Expect(service.Spec.Selector).NotTo(HaveKey("stray"))
		}).Should(Succeed())
		Expect(routers.Annotations).To(HaveKeyWithValue("theirs", "kept"))
	})

	It("makes each deleted child again", func() {
		all := children(box.Namespace)
		Expect(all).To(HaveLen(14))
		for _, child := range all {
			By(child)
			// The Mcrouter takes its own children with it, so one may be gone already.
			harness.Do("kubectl", "delete", "--namespace", box.Namespace, "--wait=false", "--ignore-not-found", child)
			Eventually(children).WithArguments(box.Namespace).Should(Equal(all))
		}
		Eventually(func(g Gomega) {
			g.Expect(box.Client("memcached", "prove", endpoint).Run()).To(Succeed())
		}).Should(Succeed())
	})

	It("leaves nothing behind when it is deleted", func() {
		Expect(harness.Cluster.Delete(ctx, cache)).To(Succeed())
		Eventually(children).WithArguments(box.Namespace).Should(BeEmpty())
		Eventually(harness.Pods).WithArguments(box.Namespace, client.HasLabels{labels.Controller}).Should(BeEmpty())
	})
})

var _ = Describe("A small shard", harness.Needs(memcached), harness.Slow, func() {
	It("stays within its memory limit when filled past eviction over 500 connections", func() {
		box := harness.NewSandbox()
		cache := box.Cache("small")
		cache.Spec.Shards, cache.Spec.Router.Enabled = 1, new(false)
		harness.Create(cache)
		lives := harness.Lives(box.PodsOf(memcached))

		shard := box.Memcached(cache.Status.Endpoint)
		Expect(box.Client("memcached", "fill", cache.Status.Endpoint).Run()).To(Succeed())
		Expect(shard.Send("stats")).To(MatchRegexp(`STAT evictions [1-9]`))
		Expect(harness.Lives(box.PodsOf(memcached))).To(Equal(lives))

		pod := box.Pod("memcached-small-0")
		peak, limit := harness.ProcessOf(pod, "memcached").PeakMemory(), pod.Spec.Containers[0].Resources.Limits.Memory().Value()
		GinkgoWriter.Printf("A shard of %d MiB peaked at %d of %d MiB.\n", *cache.Spec.ShardMegabytes, peak>>20, limit>>20)
		Expect(peak).To(BeNumerically("<", limit))
	})
})
