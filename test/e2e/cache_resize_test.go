package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A cache that is resized under load", Ordered, harness.Needs(memcached, mcrouter), func() {
	var (
		box   harness.Sandbox
		cache *v1alpha1.Memcached
	)
	scale := func(shards int) {
		harness.Do("kubectl", "scale", "--namespace", box.Namespace, "memcached/carts", fmt.Sprint("--replicas=", shards))
	}
	// roundTrip goes from 2 shards to 3 and back through endpoint, deleting every key in the
	// middle, and returns those that came back.
	roundTrip := func(endpoint string, resize func(shards int)) ([]string, harness.Traffic) {
		GinkgoHelper()
		lives, router := harness.Lives(box.PodsOf(memcached)), box.Memcached(endpoint)
		stop := box.LoadMemcached(endpoint)
		keys := router.Fill(2000)

		resize(3)
		harness.AwaitReady(cache)
		Expect(len(router.Holding(keys))).To(BeNumerically("~", 1333, 100), "two thirds stay where they were")
		router.Delete(keys)

		resize(2)
		harness.AwaitReady(cache)
		Eventually(func() []string { return harness.Lives(box.PodsOf(memcached)) }).Should(Equal(lives))
		back := router.Holding(keys)
		GinkgoWriter.Printf("%d of %d deleted keys came back.\n", len(back), len(keys))
		return back, stop()
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache = box.Cache("carts")
		// This size changes each shard's with their number.
		cache.Spec.ShardMegabytes, cache.Spec.Megabytes = nil, new(int32(48))
		harness.Create(cache)
	})

	It("brings back no deleted key", func() {
		back, traffic := roundTrip(cache.Status.Endpoint, scale)
		Expect(back).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
	})

	It("brings back none when the controller is killed midway", func() {
		router := kittest.Fetch[v1alpha1.Mcrouter](ctx, harness.Cluster, box.Namespace, "memcached-carts")
		back, traffic := roundTrip(cache.Status.Endpoint, func(shards int) {
			// A suspended router holds the resize between its two flushes.
			kittest.Edit(ctx, harness.Cluster, router, func() { router.Spec.Suspend = true })
			kittest.Await(ctx, harness.Cluster, router, common.Ready, "Suspended")
			scale(shards)
			Eventually(func() *v1alpha1.MemcachedResize {
				Expect(kittest.Reload(ctx, harness.Cluster, cache)).To(Succeed())
				return cache.Status.Resize
			}).Should(And(Not(BeNil()), HaveField("Step", v1alpha1.ResizePublishing)))
			memcached.Kill()
			kittest.Edit(ctx, harness.Cluster, router, func() { router.Spec.Suspend = false })
		})
		Expect(back).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
	})

	It("brings back none through a router whose pool names it", harness.Slow, func() {
		follower := box.Router("follower")
		follower.Spec.Pools["default"] = v1alpha1.Pool{Memcached: cache.Name}
		harness.Create(follower)
		back, traffic := roundTrip(follower.Status.Endpoint, scale)
		Expect(back).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
		Expect(harness.Cluster.Delete(ctx, follower)).To(Succeed())
	})

	It("brings back a third of them with the flush off", func() {
		kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.FlushOnResize = new(false) })
		back, _ := roundTrip(cache.Status.Endpoint, scale)
		Expect(len(back)).To(BeNumerically("~", 667, 100))
	})

	It("brings back none over a change of mode and back", harness.Slow, func() {
		router := box.Memcached(cache.Status.Endpoint)
		setMode := func(mode v1alpha1.MemcachedMode) {
			kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.Mode, cache.Spec.FlushOnResize = mode, nil })
			harness.AwaitReady(cache)
		}
		setMode(v1alpha1.ModeReplicated)
		keys := router.Fill(200)
		setMode(v1alpha1.ModeSharded)
		router.Delete(keys)
		setMode(v1alpha1.ModeReplicated)
		Expect(router.Holding(keys)).To(BeEmpty())
	})
})
