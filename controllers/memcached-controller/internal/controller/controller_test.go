package controller

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

const (
	generated = "../../../../deploy/memcached-controller/chart/generated/"
	routerCRD = "../../../../deploy/mcrouter-controller/chart/generated/crds"
	child     = "memcached-carts"
)

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	namespace string
)

var _ = BeforeSuite(func() {
	scheme, err := App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generated+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

// installRouterCRD lasts until the end of the spec, and then waits for the CRD to go.
func installRouterCRD(path string) {
	GinkgoHelper()
	remove := cluster.InstallCRDs(path)
	DeferCleanup(func() {
		remove()
		crd := &metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
			ObjectMeta: metav1.ObjectMeta{Name: "mcrouters." + v1alpha1.GroupVersion.Group},
		}
		kittest.AwaitGone(ctx, cluster, crd)
	})
}

func server() string {
	GinkgoHelper()
	process := kittest.StartMemcached(kittest.FreeAddress())
	DeferCleanup(process.Kill)
	return process.Address
}

var _ = Describe("memcached-controller", func() {
	var (
		running *kittest.Controller
		cache   *v1alpha1.Memcached
		// service stands for the router's Service.
		service string
	)
	shards := func() *appsv1.StatefulSet {
		GinkgoHelper()
		return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, child)
	}
	image := func() string { return shards().Spec.Template.Spec.Containers[0].Image }
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, cache, condition, reason).Message
	}
	runShards := func(addresses ...string) {
		GinkgoHelper()
		set := shards()
		for i, address := range addresses {
			cluster.RunPod(ctx, namespace, fmt.Sprintf("%s-%d", child, i), set.Spec.Template, address)
		}
		cluster.RollOut(ctx, set)
	}

	BeforeEach(func() {
		service = kittest.FreeAddress()
		running = cluster.Run(ctx, newApp(kittest.AddressOf, func(string) string { return service }), namespace, generated+"role.yaml")
		cache = &v1alpha1.Memcached{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "carts", Labels: map[string]string{"prometheus": "main"}},
			Spec:       v1alpha1.MemcachedSpec{Megabytes: new(int32(128)), Router: v1alpha1.MemcachedRouter{Enabled: new(false)}},
		}
	})

	It("runs a cache with no router and no router CRD, and is Ready only once the shards answer", func() {
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		await(common.Reconciling, "ShardsNotReady")
		servers := cache.Status.Servers
		Expect(servers).To(HaveLen(2))
		Expect(kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, child).Labels).To(HaveKeyWithValue("prometheus", "main"))

		late := kittest.FreeAddress()
		runShards(server(), late)
		Expect(await(common.Reconciling, "ShardUnreachable")).To(HavePrefix("pod memcached-carts-1 does not answer"))
		Expect(cache.Status.Servers).To(Equal(servers))

		kittest.StartMemcached(late)
		Expect(await(common.Ready, "Ready")).To(Equal("2 of 2 shards answer"))
		running.ExpectNoWrites()
	})

	It("says what to install for a router, resumes when it comes, and passes on its state", func() {
		cache.Spec.Router.Enabled = nil
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		runShards(server(), server())
		Expect(await(common.Stalled, "RouterNotInstalled")).To(ContainSubstring("install mcrouter-controller"))

		installRouterCRD(routerCRD)
		Expect(await(common.Reconciling, "RouterNotReconciled")).To(ContainSubstring("install mcrouter-controller"))

		router := kittest.Fetch[v1alpha1.Mcrouter](ctx, cluster, namespace, child)
		report := func(holds map[string]metav1.ConditionStatus) {
			router.Status.ObservedGeneration, router.Status.Conditions = router.Generation, nil
			for name, status := range holds {
				router.Status.Conditions = append(router.Status.Conditions,
					metav1.Condition{Type: name, Status: status, Reason: "Test", Message: "about " + name, LastTransitionTime: metav1.Now()})
			}
			Expect(cluster.Status().Update(ctx, router)).To(Succeed())
		}
		report(map[string]metav1.ConditionStatus{common.Ready: "False", common.Stalled: "True"})
		Expect(await(common.Stalled, "RouterStalled")).To(Equal("Mcrouter memcached-carts: about Ready"))
		report(map[string]metav1.ConditionStatus{common.Ready: "True", v1alpha1.BackendsReachable: "False"})
		Expect(await(common.Reconciling, "RouterNotReady")).To(HaveSuffix("about BackendsReachable"))
		report(map[string]metav1.ConditionStatus{common.Ready: "True", v1alpha1.BackendsReachable: "True"})
		await(common.Reconciling, "RouterUnreachable")
		kittest.StartMemcached(service)
		await(common.Ready, "Ready")
		running.ExpectNoWrites()

		By("passing on a change of placement")
		kittest.Edit(ctx, cluster, cache, func() { cache.Spec.NodeSelector = map[string]string{"disk": "fast"} })
		await(common.Reconciling, "ShardsNotReady")
		Expect(kittest.Fetch[v1alpha1.Mcrouter](ctx, cluster, namespace, child).Spec.NodeSelector).To(HaveKey("disk"))

		By("removing the router on request")
		kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Router.Enabled = new(false) })
		kittest.AwaitGone(ctx, cluster, router)
	})

	It("drops the budget of a lone shard", func() {
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		budget := kittest.Fetch[policyv1.PodDisruptionBudget](ctx, cluster, namespace, child)
		kittest.Edit(ctx, cluster, cache, func() { cache.Spec.Shards = 1 })
		kittest.AwaitGone(ctx, cluster, budget)
	})

	It("keeps its image through an upgrade of the controller, until asked to follow", func() {
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		await(common.Reconciling, "ShardsNotReady")
		running.ExpectNoWrites("--memcached-image=memcached:next")
		Expect(image()).To(Equal(memcached.Image))

		kittest.Edit(ctx, cluster, cache, func() { cache.Annotations = map[string]string{common.FollowDefaultImagesAnnotation: "true"} })
		Eventually(image).Should(Equal("memcached:next"))
	})

	It("keeps the last good shards when the server refuses new ones", func() {
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		before := shards()
		kittest.Edit(ctx, cluster, cache, func() { cache.Spec.PodLabels = map[string]string{"team": "not a label"} })
		Expect(await(common.Stalled, "ChildRefused")).To(ContainSubstring("not a label"))
		Expect(shards().ResourceVersion).To(Equal(before.ResourceVersion))
	})

	It("stalls on a pod that cannot pull its image", func() {
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		pod := cluster.RunPod(ctx, namespace, child+"-0", shards().Spec.Template, "")
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: "memcached", Image: "typo", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}},
		}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		Expect(await(common.Stalled, "PodCannotStart")).To(ContainSubstring("cannot pull typo"))
	})

	It("waits for the children of a deleted resource of the same name, and does not stall", func() {
		again := cache.DeepCopy()
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		shards()
		Expect(cluster.Delete(ctx, cache)).To(Succeed())
		Expect(cluster.Create(ctx, again)).To(Succeed())
		await(common.Reconciling, "ReplacingChild")
	})

	It("adopts the predecessor's StatefulSet: same image, its pods kept, its CPU limit gone", func() {
		running.Stop()
		cache.Spec.PodLabels = map[string]string{"team": "not a label"}
		Expect(cluster.Create(ctx, cache)).To(Succeed())
		id := build.Cache{Memcached: cache}.Identity()
		old := &appsv1.StatefulSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: child},
			Spec: appsv1.StatefulSetSpec{ServiceName: child, Selector: id.LabelSelector(), Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: id.Selector},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "memcached", Image: "theirs:latest"}}},
			}},
		}
		old.Spec.Template.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")}
		owner.Set(cache, v1alpha1.GroupVersion.WithKind("Memcached"), old)
		Expect(cluster.Create(ctx, old, client.FieldOwner(memcached.Predecessor))).To(Succeed())
		running.Start()

		By("leaving it, quietly, while its successor would be refused")
		await(common.Stalled, "ChildRefused")
		version := cache.ResourceVersion
		Consistently(func() string {
			await(common.Stalled, "ChildRefused")
			return cache.ResourceVersion
		}, "1s").Should(Equal(version))
		kittest.Edit(ctx, cluster, cache, func() { cache.Spec.PodLabels = nil })

		By("recreating it, since its pod management policy cannot be edited")
		await(common.Reconciling, "ReplacingChild")
		Expect(shards().Finalizers).To(ConsistOf(metav1.FinalizerOrphanDependents))

		By("surviving a restart while it is gone")
		running.Stop()
		kittest.Edit(ctx, cluster, old, func() { old.Finalizers = nil })
		running.Start()
		set := shards()
		Expect(set.UID).NotTo(Equal(old.UID))
		Expect(set.Spec.Selector).To(Equal(old.Spec.Selector))
		Expect(set.Spec.Template.Spec.Containers[0]).To(And(
			HaveField("Image", "theirs:latest"), HaveField("Resources.Limits", Not(HaveKey(corev1.ResourceCPU)))))
	})
})
