package controller_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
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
			v1alpha1.EngineMcrouter, "set its spec.engine to mcrouter"),
	)
})
