package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

// createPredecessorDeployment creates the Deployment of router as openstack-operator did.
func createPredecessorDeployment(router *v1alpha1.Mcrouter, selector map[string]string) *appsv1.Deployment {
	GinkgoHelper()
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: childName},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: selector},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: selector},
				Spec: corev1.PodSpec{
					Containers: []corev1.Container{{Name: "mcrouter", Image: "theirs:latest", WorkingDir: "/old"}},
				},
			},
		},
	}
	owner.Set(router, v1alpha1.GroupVersion.WithKind("Mcrouter"), deployment)
	Expect(cluster.Create(ctx, deployment, client.FieldOwner(memcached.Predecessor))).To(Succeed())
	return deployment
}

func getServiceSelector() map[string]string {
	GinkgoHelper()
	return kittest.Fetch[corev1.Service](ctx, cluster, namespace, childName).Spec.Selector
}

var _ = Describe("Taking over from openstack-operator", func() {
	It("installs over its CRD, and runs the resources that were stored under that", func() {
		const (
			valid = `{metadata: {namespace: default, name: edge},
				spec: {route: PoolRoute|default, pools: {default: {servers: ["a:11211"]}}}, status: {phase: ""}}`
			withoutPort = `{metadata: {namespace: default, name: portless},
				spec: {route: PoolRoute|default, pools: {default: {servers: [a]}}}}`
		)
		oldCluster := kittest.Start(cluster.Scheme())
		oldCluster.InstallOverLegacyCRD(ctx, generatedDir+"crds/mcrouters.yaml", valid, withoutPort)
		controller := oldCluster.Run(ctx, App(), "default", generatedDir+"role.yaml")

		edge := kittest.Fetch[v1alpha1.Mcrouter](ctx, oldCluster, "default", "edge")
		kittest.Await(ctx, oldCluster, edge, common.Reconciling, "RoutersNotReady")

		portless := kittest.Fetch[v1alpha1.Mcrouter](ctx, oldCluster, "default", "portless")
		stalled := kittest.Await(ctx, oldCluster, portless, common.Stalled, "InvalidSpec")
		Expect(stalled.Message).To(ContainSubstring("servers"))
		controller.ExpectNoWrites()
	})

	It("adopts its router with the same engine, image and selector, until the spec names an engine", func() {
		f := newFixture()
		f.controller.Stop()
		f.create()
		selector := map[string]string{"app.kubernetes.io/name": "mcrouter", "app.kubernetes.io/instance": "edge"}
		original := createPredecessorDeployment(f.router, selector)
		f.controller.Start()

		f.await(common.Reconciling, "RoutersNotReady")
		f.controller.ExpectNoWrites()
		Expect(f.router.Status.Engine).To(Equal(v1alpha1.EngineMcrouter))
		adopted := getDeployment()
		Expect(adopted.UID).To(Equal(original.UID))
		Expect(adopted.Spec.Selector.MatchLabels).To(Equal(selector))
		Expect(adopted.Spec.Template.Spec.Containers[0].Image).To(Equal("theirs:latest"))
		Expect(adopted.Spec.Template.Spec.Containers[0].WorkingDir).To(BeEmpty())

		createPod("mcrouter", kittest.FreeAddress())
		Expect(getServiceSelector()).To(Equal(selector), "the predecessor's pods have to go on serving")

		By("selecting only the old engine while no pod of the new one is Ready")
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Engine = v1alpha1.EngineMemcachedProxy })
		f.await(common.Reconciling, "ChangingEngine")
		Expect(getRouterImage()).To(Equal(memcached.Image))
		Expect(getFiles()).To(And(HaveKey("config.json"), HaveKey("routes.lua")), "the old routers still need their file")
		Expect(getServiceSelector()).To(HaveKeyWithValue(engineLabel, "mcrouter"))
		oldPod := getPod("mcrouter")
		Expect(oldPod.Labels).To(HaveKeyWithValue(engineLabel, "mcrouter"))

		By("selecting only the new engine once one is")
		createPod("proxy", kittest.FreeAddress())
		Eventually(getServiceSelector).Should(HaveKeyWithValue(engineLabel, "memcached-proxy"))
		Expect(getPod("proxy").Labels).To(HaveKeyWithValue(engineLabel, "memcached-proxy"))

		By("cleaning up when the old pods are gone")
		Expect(cluster.Delete(ctx, oldPod)).To(Succeed())
		finishRollout()
		Eventually(getServiceSelector).Should(Equal(selector))
		Eventually(getFiles).ShouldNot(HaveKey("config.json"))
	})
})
