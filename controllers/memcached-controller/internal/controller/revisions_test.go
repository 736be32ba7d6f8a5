package controller

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A cache that is sized by spec.megabytes", func() {
	var (
		running *kittest.Controller
		cache   *v1alpha1.Memcached
	)
	shards := func() *appsv1.StatefulSet { return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, child) }
	size := func() int64 { return build.MegabytesOf(shards().Spec.Template.Spec) }
	pod := func(position int) *corev1.Pod {
		return kittest.Fetch[corev1.Pod](ctx, cluster, namespace, fmt.Sprintf("%s-%d", child, position))
	}
	revisionOf := func(position int) string { return pod(position).Labels[appsv1.ControllerRevisionHashLabelKey] }
	// observe does what the StatefulSet controller would: it names the revision, and starts those shards.
	observe := func(revision string, positions ...int) {
		GinkgoHelper()
		template := shards().Spec.Template
		template.Labels[appsv1.ControllerRevisionHashLabelKey] = revision
		for _, position := range positions {
			cluster.RunPod(ctx, namespace, fmt.Sprintf("%s-%d", child, position), template, server())
		}
		Eventually(func() error {
			set := shards()
			count := *set.Spec.Replicas
			set.Status = appsv1.StatefulSetStatus{
				ObservedGeneration: set.Generation, UpdateRevision: revision, Replicas: count, UpdatedReplicas: count,
			}
			return cluster.Status().Update(ctx, set)
		}).Should(Succeed())
	}

	BeforeEach(func() {
		running = cluster.Run(ctx, newApp(kittest.AddressOf, func(string) string { return "" }), namespace, generated+"role.yaml")
		cache = &v1alpha1.Memcached{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "carts"}}
		cache.Spec.Megabytes, cache.Spec.RolloutPauseSeconds = new(int32(96)), 1
	})

	Context("and Sharded", func() {
		BeforeEach(func() {
			cache.Spec.Router.Enabled = new(false)
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			observe("halves", 0, 1)
			kittest.Await(ctx, cluster, cache, common.Ready, "Ready")
		})

		It("restarts no shard when it grows, and gives the new one an address", func() {
			first := pod(0)
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Shards = 3 })
			Eventually(shards).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(3))))
			Expect(size()).To(BeEquivalentTo(32))
			observe("thirds", 2)
			kittest.Await(ctx, cluster, cache, common.Ready, "Ready")
			Expect(pod(0).UID).To(Equal(first.UID))
			Expect([]string{revisionOf(0), revisionOf(1)}).To(HaveEach("thirds"))
			running.ExpectNoWrites()

			service := kittest.Fetch[corev1.Service](ctx, cluster, namespace, "shard-2-"+child)
			Expect(service.Spec.Selector).To(HaveKeyWithValue(appsv1.StatefulSetPodNameLabel, child+"-2"))
			Expect(cache.Status.Addresses).To(HaveExactElements(Not(BeEmpty()), Not(BeEmpty()), service.Spec.ClusterIP))
		})

		DescribeTable("restarts them",
			func(change func(), wantSize int) {
				last, generation := pod(1), shards().Generation
				kittest.Edit(ctx, cluster, cache, change)
				Eventually(shards).Should(HaveField("Generation", BeNumerically(">", generation)))
				Expect(size()).To(BeEquivalentTo(wantSize))
				observe("next")
				kittest.AwaitGone(ctx, cluster, last)
			},
			Entry("for a smaller size", func() { cache.Spec.Megabytes = new(int32(64)) }, 32),
			Entry("for another setting", func() { cache.Spec.Threads = 2 }, 48),
		)

		It("restarts a shard that is too small once others have gone", func() {
			only := pod(0)
			kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Shards = 1 })
			Eventually(shards).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))))
			Expect(cluster.Delete(ctx, pod(1))).To(Succeed())
			observe("whole")
			kittest.AwaitGone(ctx, cluster, only)
		})
	})

	It("is Ready though a shard cannot have its Service", func() {
		taken := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shard-0-" + child}}
		taken.Spec.Ports = []corev1.ServicePort{{Port: 80}}
		Expect(cluster.Create(ctx, taken)).To(Succeed())
		cache.Spec.Router.Enabled = new(false)
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		observe("halves", 0, 1)
		kittest.Await(ctx, cluster, cache, common.Ready, "Ready")
		Expect(cache.Status.Addresses).To(HaveExactElements(BeEmpty(), Not(BeEmpty())))
	})

	Context("and Replicated", func() {
		BeforeEach(func() { cache.Spec.Mode, cache.Spec.Shards = v1alpha1.ModeReplicated, 3 })

		It("gives each member all of it, or what the memory limit leaves", func() {
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			Expect(size()).To(BeEquivalentTo(96))
			kittest.Edit(ctx, cluster, cache, func() {
				limits := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("128Mi")}
				cache.Spec.Resources = &corev1.ResourceRequirements{Limits: limits}
			})
			Eventually(size).Should(BeEquivalentTo(64))
		})

		It("keeps the smaller members of an earlier release", func() {
			Expect(cluster.Create(ctx, cache)).To(Succeed())
			kittest.Await(ctx, cluster, cache, common.Stalled, "RouterNotInstalled")
			running.Stop()
			set := shards()
			set.Spec.Template.Spec.Containers[0].Args[1] = "32"
			Expect(cluster.Update(ctx, set, client.FieldOwner("earlier"))).To(Succeed())
			observe("divided", 0, 1, 2)
			Expect(kittest.Reload(ctx, cluster, cache)).To(Succeed())
			cache.Status.Revisions = nil
			Expect(cluster.Status().Update(ctx, cache)).To(Succeed())

			running.Start()
			Eventually(size).Should(BeEquivalentTo(96))
			observe("whole")
			for position := range 3 {
				Eventually(revisionOf).WithArguments(position).Should(Equal("whole"))
			}
		})
	})
})
