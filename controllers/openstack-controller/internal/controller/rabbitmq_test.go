package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A Rabbitmq", func() {
	It("waits for its login, keeps it out of the pod, and restarts when it changes", func() {
		controller := runController()
		broker := &v1alpha1.Rabbitmq{ObjectMeta: named("a"), Spec: v1alpha1.RabbitmqSpec{AuthSecret: "login"}}
		Expect(cluster.Create(ctx, broker)).To(Succeed())
		await(broker, common.Stalled, "SecretMissing")

		login := createSecret("login", map[string]string{"username": "user", "password": "abc #def"})
		// The edit spares the wait for the next periodic pass.
		edit(broker, func() { broker.Labels = map[string]string{"team": "a"} })
		await(broker, common.Reconciling, "RollingOut")
		before := deployed("rabbitmq-a").Spec.Template
		Expect(before.String()).NotTo(ContainSubstring("abc #def"))
		Expect(fetchClaim("rabbitmq-a").OwnerReferences).To(BeEmpty())
		controller.ExpectNoWrites()

		edit(login, func() { login.Data["password"] = []byte("123456") })
		Eventually(func() corev1.PodTemplateSpec { return deployed("rabbitmq-a").Spec.Template }).ShouldNot(Equal(before))
	})

	It("grows from one node to three, and neither shrinks nor becomes a cluster later", func() {
		controller := runController()
		createSecret("login", map[string]string{"username": "user", "password": "password"})
		broker := &v1alpha1.Rabbitmq{ObjectMeta: named("a"), Spec: v1alpha1.RabbitmqSpec{AuthSecret: "login", Nodes: 1}}
		Expect(cluster.Create(ctx, broker)).To(Succeed())
		edit(broker, func() { broker.Spec.Nodes = 3 })

		await(broker, common.Reconciling, "RollingOut")
		Expect(fetchClaim("data-rabbitmq-a-2").OwnerReferences).To(BeEmpty())
		set := kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "rabbitmq-a")
		Expect(*set.Spec.Replicas).To(BeEquivalentTo(3))
		set.Spec.Template.Spec.Containers[0].VolumeMounts = nil
		expectRestricted(set.Spec.Template)
		controller.ExpectNoWrites()

		for nodes, refusal := range map[int32]string{1: "cannot shrink", 0: "cannot be added or removed"} {
			changed := broker.DeepCopy()
			changed.Spec.Nodes = nodes
			Expect(cluster.Patch(ctx, changed, client.MergeFrom(broker))).To(MatchError(ContainSubstring(refusal)))
		}

		edit(broker, func() { broker.Spec.TLS = &v1alpha1.RabbitmqTLS{SecretName: "login"} })
		Expect(await(broker, common.Stalled, "TLSSecretUnfit")).To(ContainSubstring("Secret login"))
	})

	It("of a cloud restarts only when no client is left that cannot use durable queues", func() {
		runController()
		createSecret("flotilla-layout", map[string]string{"layout.json": `{"tls": "Off"}`})
		submit("keystone: {}, heat: {}")
		engine := deployed("heat-engine").Spec.Template
		cluster.RunPod(ctx, namespace, "new-engine", engine, "")
		engine.Spec.Volumes = nil
		engine.Spec.Containers[0].VolumeMounts = nil
		unpatched := cluster.RunPod(ctx, namespace, "old-engine", engine, "")

		template := func() corev1.PodTemplateSpec { return fetchDeployment("rabbitmq-heat").Spec.Template }
		before := template()
		login := fetchSecret("heat-rabbitmq")
		edit(login, func() { login.Data["password"] = []byte("changed") })

		broker := kittest.Fetch[v1alpha1.Rabbitmq](ctx, cluster, namespace, "heat")
		triggerPass := func(value string) {
			edit(broker, func() { broker.Annotations = map[string]string{"trigger": value} })
		}
		triggerPass("first")
		Expect(await(broker, common.Ready, "WaitingForClients")).To(ContainSubstring("pod old-engine"))
		Expect(template()).To(Equal(before))

		Expect(cluster.Delete(ctx, unpatched, client.GracePeriodSeconds(0))).To(Succeed())
		triggerPass("second")
		Eventually(template).ShouldNot(Equal(before))
	})
})
