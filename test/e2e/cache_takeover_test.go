package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// takeOverCache resumes a cache that the predecessor left, checks the result, and returns what a client saw meanwhile.
func takeOverCache(box harness.Sandbox, cache *v1alpha1.Memcached, router *v1alpha1.Mcrouter) harness.Traffic {
	GinkgoHelper()
	service := harness.Fetch[corev1.Service](box.Namespace, cartsRouter)
	Eventually(box.Memcached(cartsEndpoint).Set).WithArguments("key").Should(Equal("STORED"))
	stopLoad := box.StartMemcachedLoad(cartsEndpoint)

	harness.Edit(router, func() { router.Spec.Suspend = false })
	harness.Edit(cache, func() { cache.Spec.Suspend = false })
	harness.AwaitReady(cache)
	harness.AwaitReady(router)

	Expect(harness.Fetch[corev1.Service](box.Namespace, cartsRouter)).To(And(
		HaveField("UID", service.UID),
		HaveField("Spec.ClusterIP", service.Spec.ClusterIP),
	))
	Expect(router.Status.Engine).To(Equal(v1alpha1.EngineMcrouter))
	Eventually(harness.Pods).WithArguments(box.Namespace, client.HasLabels{labels.Name}).Should(And(
		HaveLen(4),
		HaveEach(HaveField("Labels", HaveKey(labels.Controller))),
	))

	Eventually(box.Memcached(cartsEndpoint).Set).WithArguments("new").Should(Equal("STORED"))
	replies := []string{
		box.Memcached(cache.Status.Servers[0]).Send("mg new"),
		box.Memcached(cache.Status.Servers[1]).Send("mg new"),
	}
	Expect(replies).To(ConsistOf("HD", "EN"), "exactly one shard has the key")
	return stopLoad()
}

var _ = Describe("A cache of openstack-operator", harness.Slow, harness.Needs(memcached, mcrouter), func() {
	var box harness.Sandbox
	BeforeEach(func() { box = harness.NewSandbox() })

	It("is taken over from a Deployment while it serves", func() {
		cache, router := predecessorCache{box: box}.create()

		traffic := takeOverCache(box, cache, router)
		Expect(traffic.Stale).To(BeZero())
		// The predecessor's routers exit without draining, so a connection can be refused as they go.
		Expect(traffic.Failed).To(BeNumerically("<", traffic.Requests/10))
	})

	It("is taken over from a StatefulSet, and changes engine with one kind of router in service at a time", func() {
		cache, router := predecessorCache{box: box, statefulSet: true}.create()
		Expect(takeOverCache(box, cache, router).Stale).To(BeZero())

		oldRouters := readyEndpoints(box, cartsRouter)
		Expect(oldRouters).To(HaveLen(2))
		harness.AwaitReady(cache)
		// This engine reaches the replaced shards by name, and the cluster's DNS keeps their old addresses for 30 s.
		for _, name := range oldRouters {
			address := harness.Fetch[corev1.Pod](box.Namespace, name).Status.PodIP + ":11211"
			Eventually(func() string { return box.Memcached(address).Send("get a b c d e f g h") }).Should(Equal("END"))
		}
		keys := box.Memcached(cartsEndpoint).Fill(200)
		stopLoad := box.StartMemcachedLoad(cartsEndpoint)

		By("changing the engine")
		harness.Edit(cache, func() { cache.Spec.Router.Engine = v1alpha1.EngineMemcachedProxy })
		isOld := func(pod string) bool { return slices.Contains(oldRouters, pod) }
		Eventually(func() []string {
			serving := readyEndpoints(box, cartsRouter)
			newRouters := slices.DeleteFunc(slices.Clone(serving), isOld)
			Expect(len(newRouters)).To(BeElementOf(0, len(serving)), "both engines serve: %q", serving)
			return newRouters
		}).Should(HaveLen(2))
		harness.AwaitReady(cache)
		harness.AwaitReady(router)

		Expect(router.Status.Engine).To(Equal(v1alpha1.EngineMemcachedProxy))
		Expect(stopLoad().Failed).To(BeZero())

		// Both engines place keys alike, so no shard is flushed. The double does not, so the shards are asked directly.
		kept := slices.Concat(box.Shard(cache, 0).Hits(keys), box.Shard(cache, 1).Hits(keys))
		Expect(kept).To(ConsistOf(keys))
	})
})
