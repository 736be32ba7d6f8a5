package controller_test

import (
	"cmp"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const followerName = "follower"

// scaleCache does what `kubectl scale` does.
func scaleCache(replicas int) {
	GinkgoHelper()
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas))
	err := cluster.SubResource("scale").Patch(ctx, cache, patch, client.WithSubResourceBody(&autoscalingv1.Scale{}))
	Expect(err).NotTo(HaveOccurred())
}

// createFollower creates a user's router. Only its status matters to the cache.
func createFollower() {
	GinkgoHelper()
	create(&v1alpha1.Mcrouter{ObjectMeta: objectMeta(followerName), Spec: v1alpha1.McrouterSpec{Route: "NullRoute"}})
}

// followerStatus returns the status of a router that serves the cache as Sharded.
func followerStatus(engine v1alpha1.Engine, shards int32) v1alpha1.McrouterStatus {
	return v1alpha1.McrouterStatus{
		Engine:  engine,
		Follows: []v1alpha1.FollowedCache{{Name: cache.Name, Shards: shards, Mode: v1alpha1.ModeSharded}},
	}
}

var _ = Describe("A resize", func() {
	BeforeEach(func() {
		startControllerWithRouter(routerCRDDir)
		cache.Spec.ShardMegabytes = new(int32(16))
		createFilledCache(routerStatus())
	})

	It("grows and shrinks a cache step by step, through the scale subresource and across restarts", func() {
		var scale autoscalingv1.Scale
		Expect(cluster.SubResource("scale").Get(ctx, cache, &scale)).To(Succeed())
		Expect(scale.Status.Replicas).To(BeEquivalentTo(2))
		Expect(scale.Status.Selector).To(ContainSubstring("app.kubernetes.io/instance=carts"))

		By("publishing an added shard only once it answers")
		scaleCache(3)
		awaitResizing("waiting for pod memcached-carts-2")
		Expect(routerPool()).To(HaveLen(2))
		Expect(cache.Status.Servers).To(HaveLen(2))

		addShards(1)
		awaitResizing("waiting for Mcrouter " + childName)
		Expect(routerPool()).To(HaveLen(3))
		Expect(cache.Status.Servers).To(HaveLen(3))

		By("flushing only that shard once the router serves it")
		fillShards()
		markRouterReady(childName, routerStatus())
		await(common.Ready, "Ready")
		Expect(shardContents()).To(HaveExactElements(kept, kept, flushed))

		By("flushing the remaining shards before the routers send them more keys")
		createFollower()
		markRouterReady(followerName, followerStatus(v1alpha1.EngineMemcachedProxy, 3))
		fillShards()
		scaleCache(2)
		Eventually(routerPool).Should(HaveLen(2))
		Expect(shardContents()).To(HaveExactElements(flushed, flushed, kept))

		By("keeping the last shard for as long as any router uses it")
		fillShards()
		markRouterReady(childName, routerStatus())
		awaitResizing("waiting for Mcrouter follower")
		running.ExpectNoWrites()
		Expect(shardContents()).To(HaveExactElements(kept, kept, kept))
		Expect(statefulSetReplicas()).To(Equal(3))

		By("flushing again and removing it once none does")
		markRouterReady(followerName, followerStatus(v1alpha1.EngineMemcachedProxy, 2))
		Eventually(statefulSetReplicas).Should(Equal(2))
		Expect(shardContents()).To(HaveExactElements(flushed, flushed, kept))
	})

	DescribeTable("publishes nothing that a follower could not serve",
		func(change func(), engineThatFits v1alpha1.Engine, wantMessage string) {
			createFollower()
			shardedOnly := followerStatus(v1alpha1.EngineMemcachedProxy, 2)
			shardedOnly.Follows[0].ShardedOnly = true
			markRouterReady(followerName, shardedOnly)

			editCache(change)
			Expect(await(common.Stalled, "FollowerCannotFollow")).To(ContainSubstring(wantMessage))
			Expect(shardContents()).To(HaveExactElements(kept, kept))

			By("continuing once the follower can")
			markRouterReady(followerName, followerStatus(engineThatFits, 2))
			awaitResizing("waiting for Mcrouter")
			Expect(shardContents()).To(HaveExactElements(flushed, flushed))
		},
		Entry("another mode",
			func() { cache.Spec.Mode = v1alpha1.ModeReplicated },
			v1alpha1.EngineMemcachedProxy, "cannot replicate"),
		Entry("another engine",
			func() { cache.Spec.Router.Engine = v1alpha1.EngineMcrouter },
			v1alpha1.EngineMcrouter, "give it the engine of this cache's router"),
	)
})

// currentRouterStatus returns what this release of mcrouter-controller reports.
func currentRouterStatus() v1alpha1.McrouterStatus {
	status := routerStatus()
	status.Engine = v1alpha1.EngineMemcachedProxy
	status.Features = append(status.Features, v1alpha1.FeatureHashing)
	return status
}

// awaitStep waits until the resize is at a step, and the router has been given what belongs to that.
func awaitStep(step v1alpha1.ResizeStep, poolSize, mirrorSize int) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(kittest.Reload(ctx, cluster, cache)).To(Succeed())
		g.Expect(cache.Status.Resize).To(And(Not(BeNil()), HaveField("Step", step)))

		pool := fetchRouter().Spec.Pools["default"]
		g.Expect(pool.Servers).To(HaveLen(poolSize))
		g.Expect(cmp.Or(pool.Mirror, &v1alpha1.PoolMirror{}).Servers).To(HaveLen(mirrorSize))
		g.Expect(cmp.Or(cache.Status.Mirror, &v1alpha1.PoolMirror{}).Servers).To(HaveLen(mirrorSize))
	}).Should(Succeed())
}

var _ = Describe("A cache whose routers can mirror", func() {
	// Ch3 gives this key the second of two shards, and the third of three.
	var key string
	for i := 0; keyhash.Ch3(key, 2) != 1 || keyhash.Ch3(key, 3) != 2; i++ {
		key = fmt.Sprint("key", i)
	}
	has := func(position int) bool {
		GinkgoHelper()
		reply, err := memcached.Query(ctx, shardAddresses[position], "mg "+key)
		Expect(err).NotTo(HaveOccurred())
		return reply[0] == "HD"
	}

	BeforeEach(func() {
		startControllerWithRouter(routerCRDDir)
		cache.Spec.ShardMegabytes = new(int32(16))
	})

	It("copies its keys in a resize, and waits for every router at each step", func() {
		createFilledCache(currentRouterStatus())
		Expect(fetchRouter().Spec.Hashing).To(Equal(v1alpha1.HashingMcrouter))
		storeKey(shardAddresses[1], key)

		scaleCache(3)
		awaitResizing("waiting for pod memcached-carts-2")
		addShards(1)
		awaitStep(v1alpha1.ResizeMirroring, 2, 3)
		running.ExpectNoWrites()
		Expect(has(2)).To(BeFalse())

		markRouterReady(childName, currentRouterStatus())
		awaitStep(v1alpha1.ResizePublishing, 3, 2)
		Expect([]bool{has(1), has(2)}).To(HaveExactElements(true, true))

		markRouterReady(childName, currentRouterStatus())
		awaitStep(v1alpha1.ResizeSettling, 3, 0)
		markRouterReady(childName, currentRouterStatus())
		await(common.Ready, "Ready")
		Expect([]bool{has(1), has(2)}).To(HaveExactElements(false, true))
	})

	It("gives its router the mirror when the same edit names the engine", func() {
		createFilledCache(currentRouterStatus())
		editCache(func() {
			cache.Spec.Shards = 3
			cache.Spec.Router.Engine = v1alpha1.EngineMemcachedProxy
		})
		awaitResizing("waiting for pod memcached-carts-2")
		addShards(1)
		awaitStep(v1alpha1.ResizeMirroring, 2, 3)
	})

	It("keeps hashing Jump while the copies would not fit", func() {
		createFilledCache(routerStatus())
		value := strings.Repeat("x", 400_000)
		for number := range 100 {
			command := fmt.Sprintf("set large%d 0 0 %d\r\n%s", number, len(value), value)
			Expect(memcached.Query(ctx, shardAddresses[0], command)).To(ConsistOf("STORED"))
		}

		markRouterReady(childName, currentRouterStatus())
		running.ExpectNoWrites()
		Expect(fetchRouter().Spec.Pools["default"].Mirror).To(BeNil())
	})

	It("leaves hashing Jump once that costs no key, and no other router lists its shards", func() {
		createFilledCache(routerStatus())
		Expect(fetchRouter().Spec.Hashing).To(BeEmpty())

		lister := &v1alpha1.Mcrouter{ObjectMeta: objectMeta("lister"), Spec: fetchRouter().Spec}
		create(lister)
		markRouterReady(childName, currentRouterStatus())
		running.ExpectNoWrites()

		createFollower()
		markRouterReady(followerName, followerStatus(v1alpha1.EngineMemcachedProxy, 2))
		Expect(cluster.Delete(ctx, lister)).To(Succeed())
		running.ExpectNoWrites()

		follower := followerStatus(v1alpha1.EngineMemcachedProxy, 2)
		follower.Features = currentRouterStatus().Features
		follower.Follows[0].CanMirror = true
		markRouterReady(followerName, follower)
		awaitStep(v1alpha1.ResizeMirroring, 2, 2)
		Expect(cache.Status.Mirror.Hashing).To(Equal(v1alpha1.HashingMcrouter))

		markRouterReady(childName, currentRouterStatus())
		awaitResizing("with hashing Mcrouter: waiting for Mcrouter follower")
	})
})
