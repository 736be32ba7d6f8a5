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
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// cacheChildren lists what the cache controllers created in a namespace, as kind/name.
func cacheChildren(namespace string) []string {
	GinkgoHelper()
	const kinds = "mcrouters,statefulsets,deployments,services,configmaps,poddisruptionbudgets,podmonitors,prometheusrules"
	return strings.Fields(harness.KubectlIn(namespace, "get", kinds, "--selector", labels.Controller, "--output", "name"))
}

// readyEndpoints lists the pods that a Service sends new connections to.
func readyEndpoints(box harness.Sandbox, service string) []string {
	GinkgoHelper()
	return strings.Fields(box.Kubectl("get", "endpointslices",
		"--selector", "kubernetes.io/service-name="+service,
		"--output", "jsonpath={.items[*].endpoints[?(@.conditions.ready==true)].targetRef.name}"))
}

// readySince returns when a pod's Ready condition last changed.
func readySince(pod corev1.Pod) time.Time {
	GinkgoHelper()
	var ready corev1.PodCondition
	Expect(pod.Status.Conditions).To(ContainElement(HaveField("Type", corev1.PodReady), &ready))
	return ready.LastTransitionTime.Time
}

var _ = Describe("A cache behind its router", Ordered, ContinueOnFailure, harness.Needs(memcached, mcrouter), func() {
	var (
		box   harness.Sandbox
		cache *v1alpha1.Memcached
	)

	// fill writes through the router, and returns the keys that each shard got.
	fill := func(router harness.Memcached, count int) (onFirst, onSecond []string) {
		GinkgoHelper()
		// The router may still have a shard marked bad from an earlier spec.
		for i := range 20 {
			Eventually(router.Send).WithArguments(fmt.Sprint("mg absent-", i)).Should(Equal("EN"))
		}

		keys := router.Fill(count)
		return box.Shard(cache, 0).Hits(keys), box.Shard(cache, 1).Hits(keys)
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache = box.Cache("carts")
		harness.CreateReady(cache)
	})
	BeforeEach(func() { harness.AwaitReady(cache) })

	It("spreads 1,000 keys over both shards, one copy each, the same way in every router", func() {
		onFirst, onSecond := fill(box.Memcached(cartsEndpoint), 1000)
		Expect(len(onFirst)).To(BeNumerically("~", 500, 100))

		keys := slices.Concat(onFirst, onSecond)
		slices.Sort(keys)
		Expect(keys).To(HaveLen(1000))
		Expect(slices.Compact(slices.Clone(keys))).To(Equal(keys))

		routers := box.PodsOf(mcrouter)
		Expect(routers).To(HaveLen(2))
		for _, pod := range routers {
			Expect(box.Memcached(pod.Status.PodIP + ":11211").Hits(keys)).To(Equal(keys))
		}
		Expect(box.Memcached(cache.Status.Endpoint).Send("mg key-1 s")).To(Equal("HD s1"))
	})

	It("shows one cache through all routers, and has nothing else behind their Service", func() {
		routers := box.PodsOf(mcrouter)
		first := box.Memcached(routers[0].Status.PodIP + ":11211")
		second := box.Memcached(routers[1].Status.PodIP + ":11211")

		keys := first.Fill(50)
		Expect(second.Hits(keys)).To(Equal(keys))
		second.Delete(keys)
		Expect(first.Hits(keys)).To(BeEmpty())

		Expect(readyEndpoints(box, cartsRouter)).To(ConsistOf(routers[0].Name, routers[1].Name))
	})

	It("fails no request of a client that reconnects while the routers restart", func() {
		oldRouters := box.PodsOf(mcrouter)
		stopLoad := box.StartMemcachedLoad(cartsEndpoint)

		box.Kubectl("rollout", "restart", "deployment/"+cartsRouter)
		for _, pod := range oldRouters {
			harness.AwaitGone(&pod)
		}
		harness.AwaitReady(cache)

		Expect(stopLoad()).To(And(HaveField("Failed", 0), HaveField("Stale", 0)))
	})

	It("puts a replaced shard back in its position", func() {
		router := box.Memcached(cartsEndpoint)
		onFirst, onSecond := fill(router, 100)
		routerContainers := harness.ContainerIDs(box.PodsOf(mcrouter))

		harness.Replace(box.Pod("memcached-carts-0"))

		// This is sooner than the cluster's DNS forgets the old pod's address.
		Eventually(router.Set, "20s").WithArguments(onFirst[0]).Should(Equal("STORED"))
		Expect(box.Shard(cache, 0).Hits(onFirst)).To(Equal(onFirst[:1]))
		Expect(router.Hits(onSecond)).To(Equal(onSecond))
		Expect(harness.ContainerIDs(box.PodsOf(mcrouter))).To(Equal(routerContainers))
	})

	It("fails the requests for a frozen shard, serves the other, says so, and uses it again once thawed", func() {
		router := box.Memcached(cartsEndpoint)
		onFirst, onSecond := fill(router, 100)
		shard := harness.ProcessOf(box.Pod("memcached-carts-0"), "memcached")

		shard.Signal("STOP")
		DeferCleanup(shard.Signal, "CONT")
		Expect(router.Send("mg " + onFirst[0])).To(HavePrefix("SERVER_ERROR"))
		Expect(router.Hits(onSecond)).To(Equal(onSecond))
		Expect(harness.Await(cache, common.Ready, "ShardUnreachable")).To(ContainSubstring("memcached-carts-0"))

		shard.Signal("CONT")
		Eventually(router.Send).WithArguments("mg " + onFirst[0]).Should(Equal("HD"))
	})

	It("rolls a new image to one shard at a time, with a pause and an unchanged server list", func() {
		router := harness.Fetch[v1alpha1.Mcrouter](box.Namespace, cartsShards)
		routerGeneration := router.Generation
		servers := cache.Status.Servers
		image := harness.Env("FLOTILLA_MEMCACHED_NEXT_IMAGE")

		harness.Edit(cache, func() { cache.Spec.Image = image })

		var shards []corev1.Pod
		hasImage := HaveField("Spec.Containers", ContainElement(HaveField("Image", image)))
		Eventually(func() []corev1.Pod {
			shards = harness.ReadyPods(box.PodsOf(memcached))
			Expect(shards).NotTo(BeEmpty(), "both shards are down")
			Expect(harness.Reload(cache)).To(Succeed())
			Expect(cache.Status.Servers).To(Equal(servers))
			return shards
		}).Should(And(HaveLen(2), HaveEach(hasImage)))

		// A StatefulSet replaces its last pod first.
		pause := shards[0].CreationTimestamp.Sub(readySince(shards[1]))
		Expect(pause).To(BeNumerically(">=", time.Duration(cache.Spec.RolloutPauseSeconds)*time.Second))
		Expect(harness.Reload(router)).To(Succeed())
		Expect(router.Generation).To(Equal(routerGeneration))
	})

	It("repairs an edited child, and leaves alone what others added", func() {
		routers := harness.Fetch[appsv1.Deployment](box.Namespace, cartsRouter)
		harness.Edit(routers, func() {
			routers.Spec.Replicas = new(int32(1))
			routers.Annotations["theirs"] = "kept"
		})
		service := harness.Fetch[corev1.Service](box.Namespace, cartsShards)
		harness.Edit(service, func() { service.Spec.Selector["stray"] = "label" })

		Eventually(func(g Gomega) {
			g.Expect(harness.Reload(routers)).To(Succeed())
			g.Expect(harness.Reload(service)).To(Succeed())
			g.Expect(routers.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
			g.Expect(service.Spec.Selector).NotTo(HaveKey("stray"))
		}).Should(Succeed())
		Expect(routers.Annotations).To(HaveKeyWithValue("theirs", "kept"))
	})

	It("makes each deleted child again", func() {
		children := cacheChildren(box.Namespace)
		Expect(children).To(HaveLen(14))

		for _, child := range children {
			By(child)
			// The Mcrouter takes its own children with it, so this one may be gone already.
			box.Kubectl("delete", "--wait=false", "--ignore-not-found", child)
			Eventually(cacheChildren).WithArguments(box.Namespace).Should(Equal(children))
		}
		Eventually(func() error { return box.Client("memcached", "prove", cartsEndpoint).Run() }).Should(Succeed())
	})

	It("leaves nothing behind when it is deleted", func() {
		harness.Delete(cache)
		Eventually(cacheChildren).WithArguments(box.Namespace).Should(BeEmpty())
		Eventually(harness.Pods).WithArguments(box.Namespace, client.HasLabels{labels.Controller}).Should(BeEmpty())
	})
})

var _ = Describe("A cache behind its router", Serial, harness.Slow, harness.Needs(memcached, mcrouter), func() {
	It("writes nothing in a settled minute, nor after a restart or an upgrade, which restart no pod", func() {
		box := harness.NewSandbox()
		harness.CreateReady(box.Cache("carts"))
		box.Memcached(cartsEndpoint).Fill(1000)
		containers := harness.ContainerIDs(harness.Pods(box.Namespace))

		harness.ExpectNoWrites(box.Namespace, func() {
			time.Sleep(time.Minute)

			image := harness.Env("FLOTILLA_MEMCACHED_NEXT_IMAGE")
			DeferCleanup(memcached.Install)
			DeferCleanup(mcrouter.Install)
			memcached.Install("defaultImages.memcached=" + image)
			mcrouter.Install("defaultImages.proxy=" + image)
			time.Sleep(10 * time.Second)
		})
		Expect(harness.ContainerIDs(harness.Pods(box.Namespace))).To(Equal(containers))
	})
})

// Serial, because 500 writers take every core.
var _ = Describe("A small shard", Serial, harness.Slow, harness.Needs(memcached), func() {
	It("stays within its memory limit when filled past eviction over 500 connections", func() {
		box := harness.NewSandbox()
		cache := box.Cache("small")
		cache.Spec.Shards = 1
		cache.Spec.Router.Enabled = new(false)
		harness.CreateReady(cache)
		containers := harness.ContainerIDs(box.PodsOf(memcached))

		shard := box.Memcached(cache.Status.Endpoint)
		Expect(box.Client("memcached", "fill", cache.Status.Endpoint).Run()).To(Succeed())
		Expect(shard.Send("stats")).To(MatchRegexp(`STAT evictions [1-9]`))
		Expect(harness.ContainerIDs(box.PodsOf(memcached))).To(Equal(containers))

		pod := box.Pod("memcached-small-0")
		peak := harness.ProcessOf(pod, "memcached").PeakMemory()
		limit := pod.Spec.Containers[0].Resources.Limits.Memory().Value()
		GinkgoWriter.Printf("A shard of %d MiB peaked at %d of %d MiB.\n", *cache.Spec.ShardMegabytes, peak>>20, limit>>20)
		Expect(peak).To(BeNumerically("<", limit))
	})
})
