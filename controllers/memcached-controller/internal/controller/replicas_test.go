package controller_test

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// markerFor returns the key that a router stores on the other members when that member misses a write.
func markerFor(member int) string {
	return memcached.MarkPrefix + strconv.Itoa(member)
}

func setPodReady(pod *corev1.Pod, status corev1.ConditionStatus) {
	GinkgoHelper()
	pod.Status.Conditions[0].Status = status
	Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
}

var _ = Describe("A Replicated cache", func() {
	BeforeEach(func() {
		startControllerWithRouter(routerCRDDir)
		cache.Spec.ShardMegabytes = new(int32(16))
		cache.Spec.Mode = v1alpha1.ModeReplicated
	})

	It("keeps its contents when it shrinks, and also the markers of the member that is removed", func() {
		cache.Spec.Shards = 3
		create(cache)
		addShards(2)
		fillShards()
		storeKey(shardAddresses[0], markerFor(2))
		markRouterReady(childName, routerStatus())

		editCache(func() { cache.Spec.Shards = 2 })
		Eventually(routerPool).Should(HaveLen(2))
		Expect(shardContents()).To(HaveExactElements(kept, kept))
		Expect(memcached.Query(ctx, shardAddresses[0], "mg "+markerFor(2))).To(ConsistOf("HD"))
	})

	It("flushes a member that missed a write, even while the spec is refused", func() {
		createFilledCache(routerStatus())
		editCache(func() { cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "mistyped"} })
		await(common.Stalled, "TLSSecretUnfit")

		storeKey(shardAddresses[1], markerFor(0))
		Eventually(shardContents).Should(HaveExactElements(flushed, kept))
	})

	It("flushes a member that missed a write, even if the member with its marker restarts first", func() {
		createFilledCache(routerStatus())
		running.ExpectNoWrites()

		By("recording that a member is stale while it is down")
		stalePod := fetchPod(0)
		setPodReady(stalePod, corev1.ConditionFalse)
		await(common.Reconciling, "ShardsNotReady")
		storeKey(shardAddresses[1], markerFor(0))
		Eventually(func() []int32 {
			await(common.Reconciling, "ShardsNotReady")
			return cache.Status.StaleMembers
		}).Should(Equal([]int32{0}))

		By("flushing it when it is back, although its marker is gone")
		running.Stop()
		Expect(memcached.Query(ctx, shardAddresses[1], "md "+markerFor(0))).To(ConsistOf("HD"))
		setPodReady(stalePod, corev1.ConditionTrue)
		running.Start()

		await(common.Ready, "Ready")
		Expect(shardContents()).To(HaveExactElements(flushed, kept))
		Expect(cache.Status.StaleMembers).To(BeEmpty())
	})
})
