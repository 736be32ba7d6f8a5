package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// resizableCache is a cache of two shards whose total size is fixed, so that each shard's depends on their number.
type resizableCache struct {
	*v1alpha1.Memcached
	box harness.Sandbox
}

func startResizableCache() resizableCache {
	GinkgoHelper()
	box := harness.NewSandbox()
	cache := box.Cache("carts")
	cache.Spec.ShardMegabytes = nil
	cache.Spec.Megabytes = new(int32(48))
	harness.CreateReady(cache)
	return resizableCache{Memcached: cache, box: box}
}

func (c resizableCache) scale(shards int) {
	GinkgoHelper()
	c.box.Kubectl("scale", "memcached/"+c.Name, fmt.Sprint("--replicas=", shards))
}

// growAndShrink fills the cache through endpoint, resizes it to 3 shards, deletes every key, and resizes it back
// to 2. It returns the deleted keys that are hits again, and what a client saw meanwhile.
func (c resizableCache) growAndShrink(endpoint string, resize func(shards int)) ([]string, harness.Traffic) {
	GinkgoHelper()
	shardContainers := func() []string { return harness.ContainerIDs(c.box.PodsOf(memcached)) }
	containers := shardContainers()
	router := c.box.Memcached(endpoint)
	stopLoad := c.box.StartMemcachedLoad(endpoint)
	keys := router.Fill(2000)

	resize(3)
	harness.AwaitReady(c.Memcached)
	Expect(len(router.Hits(keys))).To(BeNumerically("~", 1333, 100), "two thirds stay where they were")
	router.Delete(keys)

	resize(2)
	harness.AwaitReady(c.Memcached)
	Eventually(shardContainers).Should(Equal(containers))

	returned := router.Hits(keys)
	GinkgoWriter.Printf("%d of %d deleted keys came back.\n", len(returned), len(keys))
	return returned, stopLoad()
}

var _ = Describe("A cache that is resized under load", Ordered, harness.Needs(memcached, mcrouter), func() {
	var cache resizableCache
	BeforeAll(func() { cache = startResizableCache() })

	It("brings back no deleted key", func() {
		returned, traffic := cache.growAndShrink(cache.Status.Endpoint, cache.scale)
		Expect(returned).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
	})

	It("brings back none through a router whose pool names it", harness.Slow, func() {
		follower := cache.box.Router("follower")
		follower.Spec.Pools["default"] = v1alpha1.Pool{Memcached: cache.Name}
		harness.CreateReady(follower)

		returned, traffic := cache.growAndShrink(follower.Status.Endpoint, cache.scale)
		Expect(returned).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
		harness.Delete(follower)
	})

	It("brings back a third of them with the flush off", func() {
		harness.Edit(cache.Memcached, func() { cache.Spec.FlushOnResize = new(false) })

		returned, _ := cache.growAndShrink(cache.Status.Endpoint, cache.scale)
		Expect(len(returned)).To(BeNumerically("~", 667, 100))
	})

	It("brings back none over a change of mode and back", harness.Slow, func() {
		router := cache.box.Memcached(cache.Status.Endpoint)
		setMode := func(mode v1alpha1.MemcachedMode) {
			GinkgoHelper()
			harness.Edit(cache.Memcached, func() {
				cache.Spec.Mode = mode
				cache.Spec.FlushOnResize = nil
			})
			harness.AwaitReady(cache.Memcached)
		}

		setMode(v1alpha1.ModeReplicated)
		keys := router.Fill(200)
		setMode(v1alpha1.ModeSharded)
		router.Delete(keys)
		setMode(v1alpha1.ModeReplicated)
		Expect(router.Hits(keys)).To(BeEmpty())
	})
})

var _ = Describe("A cache that is being resized", Serial, harness.Slow, harness.Needs(memcached, mcrouter), func() {
	It("brings back none when the controller is killed midway", func() {
		cache := startResizableCache()
		router := harness.Fetch[v1alpha1.Mcrouter](cache.Namespace, "memcached-carts")

		returned, traffic := cache.growAndShrink(cache.Status.Endpoint, func(shards int) {
			// A suspended router holds the resize between its two flushes.
			harness.Edit(router, func() { router.Spec.Suspend = true })
			harness.Await(router, common.Ready, "Suspended")

			cache.scale(shards)
			Eventually(func() *v1alpha1.MemcachedResize {
				Expect(harness.Reload(cache.Memcached)).To(Succeed())
				return cache.Status.Resize
			}).Should(And(Not(BeNil()), HaveField("Step", v1alpha1.ResizePublishing)))

			memcached.Kill()
			harness.Edit(router, func() { router.Spec.Suspend = false })
		})
		Expect(returned).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
	})
})
