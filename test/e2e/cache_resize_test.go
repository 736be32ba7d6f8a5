package e2e

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// resizableCache is a cache whose total size is fixed, so that each shard's depends on their number.
type resizableCache struct {
	*v1alpha1.Memcached
	box harness.Sandbox
}

func startResizableCache(shards int32) resizableCache {
	GinkgoHelper()
	box := harness.NewSandbox()
	cache := box.Cache("carts")
	cache.Spec.Shards = shards
	cache.Spec.ShardMegabytes = nil
	cache.Spec.Megabytes = new(int32(48))
	harness.CreateReady(cache)
	return resizableCache{Memcached: cache, box: box}
}

func (c resizableCache) scale(shards int) {
	GinkgoHelper()
	c.box.Kubectl("scale", "memcached/"+c.Name, fmt.Sprint("--replicas=", shards))
}

// expectHitsUntilResized reads keys again and again until a resize is over, and expects that none is ever missing.
func (c resizableCache) expectHitsUntilResized(router harness.Memcached, keys []string) {
	GinkgoHelper()
	var hitCounts []int
	Eventually(func(g Gomega) {
		hitCounts = append(hitCounts, len(router.Hits(keys)))
		g.Expect(harness.Reload(c.Memcached)).To(Succeed())
		g.Expect(c.Status.Layout.Shards).To(Equal(c.Spec.Shards))
		g.Expect(c.Status.Resize).To(BeNil())
	}).Should(Succeed())

	harness.AwaitReady(c.Memcached)
	Expect(slices.Min(hitCounts)).To(Equal(len(keys)))
	Expect(router.Hits(keys)).To(Equal(keys))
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
	c.expectHitsUntilResized(router, keys)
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
	BeforeAll(func() { cache = startResizableCache(2) })

	It("keeps every key, and brings back no deleted one", func() {
		returned, traffic := cache.growAndShrink(cache.Status.Endpoint, cache.scale)
		Expect(returned).To(BeEmpty())
		Expect(traffic).To(And(HaveField("Stale", 0), HaveField("Failed", 0)))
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

	It("brings back none over a change of mode and back", harness.Slow, func() {
		router := cache.box.Memcached(cache.Status.Endpoint)
		setMode := func(mode v1alpha1.MemcachedMode) {
			GinkgoHelper()
			harness.Edit(cache.Memcached, func() { cache.Spec.Mode = mode })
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

var _ = Describe("A cache that shrinks under load", harness.Slow, harness.Needs(memcached, mcrouter), func() {
	It("keeps every key, and gives the shards that stay more memory while they run", func() {
		cache := startResizableCache(3)
		staying := harness.ContainerIDs(harness.PodsExcept(cache.box.PodsOf(memcached), "memcached-carts-2"))
		router := cache.box.Memcached(cache.Status.Endpoint)
		stopLoad := cache.box.StartMemcachedLoad(cache.Status.Endpoint)
		keys := router.Fill(2000)

		cache.scale(2)
		cache.expectHitsUntilResized(router, keys)
		Expect(stopLoad()).To(And(HaveField("Stale", 0), HaveField("Failed", 0)))

		Eventually(func() []string { return harness.ContainerIDs(cache.box.PodsOf(memcached)) }).Should(Equal(staying))
		Expect(cache.box.Shard(cache.Memcached, 0).Send("stats")).To(ContainSubstring(fmt.Sprint("limit_maxbytes ", 24<<20)))
	})
})

var _ = Describe("A cache that is being resized", Serial, harness.Slow, harness.Needs(memcached, mcrouter), func() {
	It("brings back none when the controller is killed midway", func() {
		cache := startResizableCache(2)
		returned, traffic := cache.growAndShrink(cache.Status.Endpoint, func(shards int) {
			cache.scale(shards)
			Eventually(func() *v1alpha1.MemcachedResize {
				Expect(harness.Reload(cache.Memcached)).To(Succeed())
				return cache.Status.Resize
			}).Should(And(Not(BeNil()), HaveField("Step", v1alpha1.ResizeCopying)))
			memcached.Kill()
		})
		Expect(returned).To(BeEmpty())
		Expect(traffic.Stale).To(BeZero())
	})
})
