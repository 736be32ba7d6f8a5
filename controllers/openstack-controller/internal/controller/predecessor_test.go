package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// oldDaemonSet returns a DaemonSet like those of openstack-operator.
func oldDaemonSet(name, container string, selector map[string]string) *appsv1.DaemonSet {
	set := &appsv1.DaemonSet{ObjectMeta: named(name)}
	set.Labels = selector
	set.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
	set.Spec.Template.Labels = selector
	set.Spec.Template.Spec.Containers = []corev1.Container{{Name: container, Image: "old"}}
	return set
}

func oldNovaDaemonSet(component string) *appsv1.DaemonSet {
	selector := map[string]string{labels.Name: "nova", labels.Component: component, labels.ManagedBy: build.Predecessor}
	return oldDaemonSet("nova-"+component, component, selector)
}

var _ = Describe("Taking over from the predecessor", func() {
	It("adopts its agents and brokers, and its Services only once our pods are ready", func() {
		api := oldNovaDaemonSet("compute-api")
		compute := oldNovaDaemonSet("compute")
		apiService := &corev1.Service{ObjectMeta: named("nova"), Spec: corev1.ServiceSpec{
			Selector: api.Labels,
			Ports:    []corev1.ServicePort{{Name: "nova", Port: 80, TargetPort: intstr.FromString("nova")}},
		}}
		broker := &v1alpha1.Rabbitmq{
			ObjectMeta: named("nova-cell1"),
			Spec:       v1alpha1.RabbitmqSpec{AuthSecret: "nova-cell1-rabbitmq"},
		}
		for _, object := range []client.Object{api, compute, apiService, broker} {
			Expect(cluster.Create(ctx, object, client.FieldOwner(build.Predecessor))).To(Succeed())
		}
		createSecret("nova-config", map[string]string{"nova-cpu.conf": "[mine]"})

		controller := runController()
		cloud := submit("keystone: {}, nova: {}")
		deployed("keystone")
		Eventually(jobs).WithArguments("nova-upgrade-check").ShouldNot(BeEmpty())
		deployed("nova-conductor")
		Expect(kittest.Fetch[corev1.Service](ctx, cluster, namespace, "nova")).To(Equal(apiService))

		By("deleting its API's DaemonSet, and waiting until that is gone")
		nodes := newFakeNodes("nova")
		Eventually(func() *metav1.Time {
			nodes.advance()
			return kittest.Fetch[appsv1.DaemonSet](ctx, cluster, namespace, api.Name).DeletionTimestamp
		}).ShouldNot(BeNil())
		controller.ExpectNoWrites()
		nodes.advance()
		Expect(nodes.history).NotTo(ContainElement("data-migrations"), "the predecessor's pods may still run")

		edit(api, func() { api.Finalizers = nil })
		Eventually(func() []string {
			nodes.advance()
			return nodes.history
		}).Should(ContainElement("data-migrations"))

		By("keeping the other objects")
		adoptedService := kittest.Fetch[corev1.Service](ctx, cluster, namespace, "nova")
		Expect(adoptedService.UID).To(Equal(apiService.UID))
		Expect(adoptedService.Spec.Ports).To(ConsistOf(HaveField("Name", "http")))

		adoptedSet := kittest.Fetch[appsv1.DaemonSet](ctx, cluster, namespace, compute.Name)
		Expect(adoptedSet.UID).To(Equal(compute.UID))
		Expect(adoptedSet.Spec.Selector).To(Equal(compute.Spec.Selector))
		Expect(adoptedSet.Spec.Template.Spec.Containers).To(ConsistOf(HaveField("Name", "nova")))
		Expect(string(filesOf(adoptedSet.Spec.Template).Data["nova-cpu.conf"])).To(HavePrefix("[mine]"))

		adoptedBroker := kittest.Fetch[v1alpha1.Rabbitmq](ctx, cluster, namespace, broker.Name)
		Expect(metav1.IsControlledBy(adoptedBroker, cloud)).To(BeTrue())
		controller.ExpectNoWrites()
	})

	It("does not adopt a Service that someone else left", func() {
		foreign := &corev1.Service{
			ObjectMeta: named("keystone"),
			Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
		}
		Expect(cluster.Create(ctx, foreign)).To(Succeed())
		runController()
		await(submit("keystone: {}"), common.Stalled, "NameTaken")
	})

	It("installs over its CRDs, and reads what it stored", func() {
		// storedByKopf returns a resource as the predecessor's framework leaves it.
		storedByKopf := func(name, more string) string {
			return `{metadata: {name: ` + name + `, finalizers: [kopf.zalando.org/KopfFinalizerMarker], ` +
				`annotations: {kopf.zalando.org/last-handled-configuration: "{}"}}, ` +
				`status: {kopf: {progress: {}}}` + more + `}`
		}
		old := kittest.Start(cluster.Scheme(), crds+"/openstacks.yaml")
		old.InstallOverLegacyCRD(ctx, crds+"/services.yaml",
			storedByKopf("nova", `, spec: {type: compute, description: Compute}`))
		old.InstallOverLegacyCRD(ctx, crds+"/endpoints.yaml", storedByKopf("compute-public",
			`, spec: {service: compute, interface: public, url: "https://nova.example.com/v2.1"}`))
		old.InstallOverLegacyCRD(ctx, crds+"/applicationcredentials.yaml", storedByKopf("nova", ""))
		old.InstallOverLegacyCRD(ctx, crds+"/rabbitmqs.yaml", `{metadata: {namespace: default, name: heat},
  spec: {authSecret: heat-rabbitmq,
    policies: [{name: a, pattern: ".*", apply-to: all, priority: 1, definition: {ha-mode: all}}]}}`)
		runAsAdmin(old.Config, noEnv)

		for _, entry := range []common.Resource{
			kittest.Fetch[identityv1.Service](ctx, old, "", "nova"),
			kittest.Fetch[identityv1.Endpoint](ctx, old, "", "compute-public"),
			kittest.Fetch[identityv1.ApplicationCredential](ctx, old, "", "nova"),
		} {
			kittest.Await(ctx, old, entry, common.Stalled, "CloudMissing")
			Expect(old.Delete(ctx, entry)).To(Succeed())
			kittest.AwaitGone(ctx, old, entry)
		}

		broker := kittest.Fetch[v1alpha1.Rabbitmq](ctx, old, "default", "heat")
		stalled := kittest.Await(ctx, old, broker, common.Stalled, "SecretMissing")
		Expect(stalled.Message).To(ContainSubstring("heat-rabbitmq"))
		Expect(broker.Spec.Policies).To(HaveLen(1))
	})
})
