package controller_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/controller"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

const predecessorImage = "theirs:latest"

func predecessorTemplate(podLabels map[string]string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: podLabels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "memcached", Image: predecessorImage}}},
	}
}

// createAsPredecessor creates a child of the cache as openstack-operator did.
func createAsPredecessor(child client.Object) {
	GinkgoHelper()
	owner.Set(cache, v1alpha1.GroupVersion.WithKind("Memcached"), child)
	Expect(cluster.Create(ctx, child, client.FieldOwner(memcached.Predecessor))).To(Succeed())
}

var _ = Describe("Taking over from openstack-operator", func() {
	BeforeEach(func() {
		cache.Spec.ShardMegabytes = new(int32(16))
	})

	It("installs over its CRD, and runs the resources that were stored under that", func() {
		const (
			valid = `
metadata: {namespace: default, name: keystone}
spec: {megabytes: 128, nodeSelector: {role: master}, tolerations: [{key: master}]}
status: {}`
			tooSmall = `
metadata: {namespace: default, name: tiny}
spec: {megabytes: 1}`
		)
		legacy := kittest.Start(cluster.Scheme(), routerCRDDir)
		legacy.InstallOverLegacyCRD(ctx, generatedDir+"crds/memcacheds.yaml", valid, tooSmall)
		running = legacy.Run(ctx, controller.App(), "default", roleFile)

		keystone := kittest.Fetch[v1alpha1.Memcached](ctx, legacy, "default", "keystone")
		kittest.Await(ctx, legacy, keystone, common.Reconciling, "ShardsNotReady")
		set := kittest.Fetch[appsv1.StatefulSet](ctx, legacy, "default", "memcached-keystone")
		Expect(set.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		Expect(set.Spec.Template.Spec.NodeSelector).To(HaveKey("role"))

		tiny := kittest.Fetch[v1alpha1.Memcached](ctx, legacy, "default", "tiny")
		stalled := kittest.Await(ctx, legacy, tiny, common.Stalled, "InvalidSpec")
		Expect(stalled.Message).To(ContainSubstring("megabytes"))
		running.ExpectNoWrites()
	})

	It("adopts its StatefulSet with the same image and pods, and without its CPU limit", func() {
		cache.Spec.Router.Enabled = new(false)
		cache.Spec.PodLabels = map[string]string{"team": "not a label"}
		create(cache)

		id := build.Cache{Memcached: cache}.Identity()
		template := predecessorTemplate(id.Selector)
		template.Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")}
		old := &appsv1.StatefulSet{
			ObjectMeta: objectMeta(childName),
			Spec:       appsv1.StatefulSetSpec{ServiceName: childName, Selector: id.LabelSelector(), Template: template},
		}
		createAsPredecessor(old)
		startController(kittest.FreeAddress())

		By("leaving it alone, and status too, while its replacement would be refused")
		await(common.Stalled, "ChildRefused")
		version := cache.ResourceVersion
		Consistently(func() string {
			await(common.Stalled, "ChildRefused")
			return cache.ResourceVersion
		}, "1s").Should(Equal(version))

		By("deleting it without its pods, because its pod management policy cannot be edited")
		editCache(func() { cache.Spec.PodLabels = nil })
		await(common.Reconciling, "ReplacingChild")
		Expect(fetchStatefulSet().Finalizers).To(ConsistOf(metav1.FinalizerOrphanDependents))

		By("creating the replacement, even after a restart while there is no StatefulSet")
		running.Stop()
		kittest.Edit(ctx, cluster, old, func() { old.Finalizers = nil })
		running.Start()

		set := fetchStatefulSet()
		Expect(set.UID).NotTo(Equal(old.UID))
		Expect(set.Spec.Selector).To(Equal(old.Spec.Selector))
		container := set.Spec.Template.Spec.Containers[0]
		Expect(container.Image).To(Equal(predecessorImage))
		Expect(container.Resources.Limits).NotTo(HaveKey(corev1.ResourceCPU))
	})

	It("finds the pods that its StatefulSet made, and replaces them", func() {
		startControllerWithRouter(routerCRDDir)
		create(cache)

		// Its pods have the selector's labels, and none of ours.
		set := fetchStatefulSet()
		template := set.Spec.Template
		template.Labels = set.Spec.Selector.MatchLabels
		controlledBySet := metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))
		template.OwnerReferences = []metav1.OwnerReference{*controlledBySet}
		cluster.RunPod(ctx, namespace, podName(0), template, startServer())
		lastPod := cluster.RunPod(ctx, namespace, podName(1), template, startServer())

		set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation, Replicas: 2, UpdateRevision: "ours"}
		Expect(cluster.Status().Update(ctx, set)).To(Succeed())
		kittest.AwaitGone(ctx, cluster, lastPod)
	})

	It("moves the router off its Deployment only once our own shards serve", func() {
		const oldServer = "192.0.2.1:11211"
		installRouterCRD(routerCRDDir)
		create(cache)

		selector := map[string]string{labels.Name: "memcached", labels.Instance: "carts"}
		deployment := &appsv1.Deployment{
			ObjectMeta: objectMeta(childName),
			Spec: appsv1.DeploymentSpec{
				Selector: &metav1.LabelSelector{MatchLabels: selector},
				Template: predecessorTemplate(selector),
			},
		}
		createAsPredecessor(deployment)
		oldRouter := &v1alpha1.Mcrouter{
			ObjectMeta: objectMeta(childName),
			Spec: v1alpha1.McrouterSpec{
				Route: "PoolRoute|default",
				Pools: map[string]v1alpha1.Pool{"default": {Servers: []string{oldServer}}},
			},
		}
		createAsPredecessor(oldRouter)
		startController(startServer())

		By("leaving the router alone while our shards start")
		awaitResizing("waiting for pod memcached-carts-0")
		running.ExpectNoWrites()
		Expect(routerPool()).To(ConsistOf(oldServer))
		Expect(shardImage()).To(Equal(predecessorImage))

		By("pointing the same router at them, and keeping the Deployment meanwhile")
		addShards(2)
		awaitResizing("waiting for Mcrouter")
		router := fetchRouter()
		Expect(router.UID).To(Equal(oldRouter.UID))
		Expect(router.Spec.Engine).To(BeEmpty())
		Expect(routerPool()).To(HaveLen(2))
		Expect(kittest.Reload(ctx, cluster, deployment)).To(Succeed())

		By("deleting the Deployment once the router serves them")
		markRouterReady(childName, routerStatus())
		await(common.Ready, "Ready")
		kittest.AwaitGone(ctx, cluster, deployment)
	})
})
