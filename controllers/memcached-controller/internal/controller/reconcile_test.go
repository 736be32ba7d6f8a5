package controller_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var _ = Describe("A cache without a router", func() {
	BeforeEach(func() {
		startController(kittest.FreeAddress())
		cache.Spec.Megabytes = new(int32(128))
		cache.Spec.Router.Enabled = new(false)
	})

	It("needs no Mcrouter CRD, and is Ready only once its shards answer", func() {
		cache.Labels = map[string]string{"prometheus": "main"}
		create(cache)
		await(common.Reconciling, "ShardsNotReady")
		servers := cache.Status.Servers
		Expect(servers).To(HaveLen(2))

		monitor := kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, childName)
		Expect(monitor.Labels).To(HaveKeyWithValue("prometheus", "main"))

		By("reporting a Ready pod that does not answer, and keeping it in the list of servers")
		unusedAddress := kittest.FreeAddress()
		addShardsAt(startServer(), unusedAddress)
		Expect(await(common.Reconciling, "ShardUnreachable")).To(HavePrefix("pod memcached-carts-1 does not answer"))
		Expect(cache.Status.Servers).To(Equal(servers))

		By("becoming Ready when it does answer")
		kittest.StartMemcached(unusedAddress)
		Expect(await(common.Ready, "Ready")).To(Equal("2 of 2 shards answer"))
		running.ExpectNoWrites()
	})

	It("has no PodDisruptionBudget once it has a single shard", func() {
		create(cache)
		budget := kittest.Fetch[policyv1.PodDisruptionBudget](ctx, cluster, namespace, childName)

		editCache(func() { cache.Spec.Shards = 1 })
		kittest.AwaitGone(ctx, cluster, budget)
	})

	It("keeps its image through an upgrade of the controller, until it is asked to follow the default", func() {
		create(cache)
		await(common.Reconciling, "ShardsNotReady")

		running.ExpectNoWrites("--memcached-image=memcached:next")
		Expect(shardImage()).To(Equal(memcached.Image))

		editCache(func() {
			cache.Annotations = map[string]string{common.FollowDefaultImagesAnnotation: "true"}
		})
		Eventually(shardImage).Should(Equal("memcached:next"))
	})

	It("keeps its StatefulSet as it is when the API server refuses the changed one", func() {
		create(cache)
		before := fetchStatefulSet()

		editCache(func() { cache.Spec.PodLabels = map[string]string{"team": "not a label"} })
		Expect(await(common.Stalled, "ChildRefused")).To(ContainSubstring("not a label"))
		Expect(fetchStatefulSet().ResourceVersion).To(Equal(before.ResourceVersion))
	})

	It("stalls on a pod that cannot pull its image", func() {
		create(cache)
		pod := cluster.RunPod(ctx, namespace, podName(0), fetchStatefulSet().Spec.Template, "")

		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name:  "memcached",
			Image: "typo",
			State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}},
		}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		Expect(await(common.Stalled, "PodCannotStart")).To(ContainSubstring("cannot pull typo"))
	})

	It("waits for the children of a deleted resource of the same name, and does not stall", func() {
		replacement := cache.DeepCopy()
		create(cache)
		fetchStatefulSet()

		Expect(cluster.Delete(ctx, cache)).To(Succeed())
		create(replacement)
		await(common.Reconciling, "ReplacingChild")
	})
})
