package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A cloud's layout", func() {
	It("has TLS in a new cloud, and in a later resource in the same namespace", func() {
		runController()
		cloud := submit("keystone: {}")
		await(cloud, v1alpha1.Encrypted, "TLSRequired")
		Expect(cloud.Status.Endpoint).To(HavePrefix("https://"))

		served := fetchSecret("keystone-internal-tls")
		Expect(certs.Parse(served.Data, certs.Requirements{Serving: true, Verifying: true, Names: []string{"keystone"}})).
			Error().NotTo(HaveOccurred())
		Expect(fetchSecret("cloud-admin").Data["ca.crt"]).To(Equal(served.Data["ca.crt"]))
		Expect(fetchSecret("openstack-ca").OwnerReferences).To(BeEmpty())

		Expect(cluster.Delete(ctx, cloud)).To(Succeed())
		Expect(string(fetchSecret("flotilla-layout").Data["layout.json"])).To(ContainSubstring("Required"))
	})

	It("has neither TLS nor one broker in a cloud that ran before layouts were recorded", func() {
		cloud := submit("keystone: {}, heat: {}")
		cloud.Status.Services = []v1alpha1.ServiceStatus{{Name: "keystone", Image: "earlier"}}
		Expect(cluster.Status().Update(ctx, cloud)).To(Succeed())
		runController()

		await(cloud, v1alpha1.Encrypted, "TLSOff")
		Expect(cloud.Status.Layout).To(Equal(v1alpha1.Layout{TLS: v1alpha1.TLSOff}))
		Expect(configOf("heat-engine", "heat.conf")).To(ContainSubstring("@rabbitmq-heat."))
		expectAbsent(&corev1.Secret{ObjectMeta: named("openstack-ca")})

		By("keeping the old broker and the pods as they are, while the new broker does not run")
		before := fetchDeployment("heat-engine").Spec.Template
		edit(cloud, func() { cloud.Spec.Messaging.Shared = true })
		kittest.Fetch[v1alpha1.Rabbitmq](ctx, cluster, namespace, "openstack")
		await(cloud, "HeatReady", "RabbitmqNotReady")
		Expect(fetchDeployment("heat-engine").Spec.Template).To(Equal(before))
		Expect(kittest.Fetch[v1alpha1.Rabbitmq](ctx, cluster, namespace, "heat").DeletionTimestamp).To(BeNil())
	})

	It("is restricted and quiet if it is highly available, and stays that", func() {
		controller := runController()
		cloud := cloudWithOwnServer()
		cloud.Spec.HighAvailability = true
		Expect(cluster.Create(ctx, cloud)).To(Succeed())
		await(cloud, "KeystoneReady", "DatabaseStarting")
		member := kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb-c")
		expectRestricted(member.Spec.Template)
		controller.ExpectNoWrites()

		edit(cloud, func() { cloud.Spec.HighAvailability = false })
		await(cloud, common.Stalled, "LayoutUnchanged")
		Expect(kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb-c")).To(Equal(member))
	})

	DescribeTable("stalls, and names what is missing",
		func(spec, reason, message string) {
			runController()
			cloud := submit(spec)
			Eventually(func(g Gomega) {
				finishJobs("keystone")
				g.Expect(kittest.Reload(ctx, cluster, cloud)).To(Succeed())
				g.Expect(cloud.Status.Conditions).To(ContainElement(HaveField("Reason", reason)))
			}).Should(Succeed())
			Expect(await(cloud, common.Stalled, reason)).To(ContainSubstring(message))
		},
		Entry(nil, "keystone: {}, tls: {caSecretName: mine}", "TLSSecretUnfit", "Secret mine does not exist"),
		Entry(nil, "keystone: {ingress: {host: a.b, gateway: {name: public}}}", "GatewayAPIMissing", "Gateway API"),
	)
})
