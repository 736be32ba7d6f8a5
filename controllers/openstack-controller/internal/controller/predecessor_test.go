package controller

import (
	"context"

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

var _ = It("takes over the predecessor's agents and brokers, and its Services only once our pods are ready", func() {
	leave := func(object client.Object) {
		GinkgoHelper()
		Expect(cluster.Create(ctx, object, client.FieldOwner(build.Predecessor))).To(Succeed())
	}
	daemonSet := func(component string) *appsv1.DaemonSet {
		selector := map[string]string{labels.Name: "nova", labels.Component: component, labels.ManagedBy: build.Predecessor}
		set := &appsv1.DaemonSet{ObjectMeta: named("nova-" + component), Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: selector},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: component, Image: "old"}}}},
		}}
		set.Labels = selector
		leave(set)
		return set
	}
	api, compute := daemonSet("compute-api"), daemonSet("compute")
	address := &corev1.Service{ObjectMeta: named("nova"), Spec: corev1.ServiceSpec{
		Selector: api.Labels, Ports: []corev1.ServicePort{{Name: "nova", Port: 80, TargetPort: intstr.FromString("nova")}},
	}}
	broker := &v1alpha1.Rabbitmq{ObjectMeta: named("nova-cell1"), Spec: v1alpha1.RabbitmqSpec{AuthSecret: "nova-cell1-rabbitmq"}}
	leave(address)
	leave(broker)
	createSecret("nova-config", map[string]string{"nova-cpu.conf": "[mine]"})

	controller := cluster.Run(ctx, App(noEnv), namespace, role)
	cloud := submit("keystone: {}, nova: {}")
	deployed("keystone")
	Eventually(jobs).WithArguments("nova-upgrade-check").ShouldNot(BeEmpty())
	deployed("nova-conductor")
	Expect(kittest.Fetch[corev1.Service](ctx, cluster, namespace, "nova")).To(Equal(address))

	n := &nodes{service: "nova", seen: map[string]bool{}}
	Eventually(func() *metav1.Time {
		n.advance()
		return kittest.Fetch[appsv1.DaemonSet](ctx, cluster, namespace, api.Name).DeletionTimestamp
	}).ShouldNot(BeNil())
	controller.ExpectNoWrites()
	n.advance()
	Expect(n.done).NotTo(ContainElement("data-migrations"), "the predecessor's pods may still run")
	kittest.Edit(ctx, cluster, api, func() { api.Finalizers = nil })
	Eventually(func() []string { n.advance(); return n.done }).Should(ContainElement("data-migrations"))
	Expect(kittest.Fetch[corev1.Service](ctx, cluster, namespace, "nova")).To(And(HaveField("UID", address.UID), HaveField("Spec.Ports", ConsistOf(HaveField("Name", "http")))))
	adopted := kittest.Fetch[appsv1.DaemonSet](ctx, cluster, namespace, compute.Name)
	Expect(adopted).To(And(HaveField("UID", compute.UID), HaveField("Spec.Selector", compute.Spec.Selector), HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Name", "nova")))))
	Expect(string(secret(adopted.Spec.Template.Spec.Volumes[0].Secret.SecretName).Data["nova-cpu.conf"])).To(HavePrefix("[mine]"))
	Expect(metav1.IsControlledBy(kittest.Fetch[v1alpha1.Rabbitmq](ctx, cluster, namespace, broker.Name), cloud)).To(BeTrue())
	controller.ExpectNoWrites()
})

var _ = It("reports a Service in the way that the predecessor did not leave", func() {
	Expect(cluster.Create(ctx, &corev1.Service{ObjectMeta: named("keystone"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}})).To(Succeed())
	cluster.Run(ctx, App(noEnv), namespace, role)
	kittest.Await(ctx, cluster, submit("keystone: {}"), common.Stalled, "NameTaken")
})

var _ = It("installs over the predecessor's CRDs, and reads what it stored", func() {
	const handled = `finalizers: [kopf.zalando.org/KopfFinalizerMarker], annotations: {kopf.zalando.org/last-handled-configuration: "{}"}}, status: {kopf: {progress: {}}}`
	old := kittest.Start(cluster.Scheme(), crds+"/openstacks.yaml")
	old.InstallOverLegacyCRD(ctx, crds+"/services.yaml", `{metadata: {name: nova, `+handled+`, spec: {type: compute, description: Compute}}`)
	old.InstallOverLegacyCRD(ctx, crds+"/endpoints.yaml", `{metadata: {name: compute-public, `+handled+`, spec: {service: compute, interface: public, url: "https://nova.example.com/v2.1"}}`)
	old.InstallOverLegacyCRD(ctx, crds+"/applicationcredentials.yaml", `{metadata: {name: nova, `+handled+`}`)
	old.InstallOverLegacyCRD(ctx, crds+"/rabbitmqs.yaml", `{metadata: {namespace: default, name: heat},
  spec: {authSecret: heat-rabbitmq, policies: [{name: a, pattern: ".*", apply-to: all, priority: 1, definition: {ha-mode: all}}]}}`)
	running, stop := context.WithCancel(ctx)
	DeferCleanup(start(running, old.Config, noEnv))
	DeferCleanup(stop)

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
	Expect(kittest.Await(ctx, old, broker, common.Stalled, "SecretMissing").Message).To(ContainSubstring("heat-rabbitmq"))
	Expect(broker.Spec.Policies).To(HaveLen(1))
})

// The suite on kind has a Keystone for these.
var _ = Describe("The identity kinds", func() {
	It("take the predecessor's objects, name the default cloud, and go at once if it is not there", func() {
		running, stop := context.WithCancel(ctx)
		// Earlier specs' clouds would be run too.
		var clouds v1alpha1.OpenStackList
		Expect(cluster.List(ctx, &clouds)).To(Succeed())
		for _, each := range clouds.Items {
			Expect(cluster.Delete(ctx, &each)).To(Succeed())
		}
		DeferCleanup(start(running, cluster.Config, noEnv))
		DeferCleanup(stop)

		credential := &identityv1.ApplicationCredential{ObjectMeta: metav1.ObjectMeta{Name: "nova", Finalizers: []string{"kopf.zalando.org/KopfFinalizerMarker"}}}
		Expect(cluster.Create(ctx, credential)).To(Succeed())
		Expect(kittest.Await(ctx, cluster, credential, common.Stalled, "CloudMissing").Message).To(ContainSubstring("OpenStack openstack/openstack"))
		moved := credential.DeepCopy()
		moved.Spec.CloudRef.Name = "other"
		Expect(cluster.Update(ctx, moved)).To(MatchError(ContainSubstring("spec.cloudRef")))
		Expect(cluster.Delete(ctx, credential)).To(Succeed())
		kittest.AwaitGone(ctx, cluster, credential)
	})

	DescribeTable("refuse a bad spec by its field",
		func(kind, spec, field string) {
			Expect(cluster.Submit(ctx, identityv1.GroupVersion.WithKind(kind), "", "a", spec)).To(MatchError(ContainSubstring(field)))
		},
		Entry(nil, "Service", "{}", "spec.type"),
		Entry(nil, "Endpoint", "{service: a, interface: private, url: 'http://a'}", "spec.interface"),
		Entry(nil, "Endpoint", "{service: a, interface: public, url: a.b}", "spec.url"),
	)
})
