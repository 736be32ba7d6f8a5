package controller

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("follows the predecessor's ConfigMap, and outlasts a bad edit and its deletion", func() {
	const key = "operator-config.yaml"
	env := map[string]string{"OPERATOR_NAMESPACE": namespace, "OS_PASSWORD": "123456", "OS_REGION_NAME": "north"}
	var writes kittest.Writes
	running, stop := context.WithCancel(ctx)
	DeferCleanup(start(running, writes.Watch(cluster.Config), func(name string) string { return env[name] }, "--namespaces=openstack"))
	DeferCleanup(stop)
	notes := func() (notes []string) {
		var events eventsv1.EventList
		Expect(cluster.List(ctx, &events, client.InNamespace(namespace))).To(Succeed())
		for _, event := range events.Items {
			notes = append(notes, event.Regarding.Name+" "+event.Reason+" "+event.Note)
		}
		return notes
	}

	configMap := &corev1.ConfigMap{ObjectMeta: named("operator-config"), Data: map[string]string{key: "\ufeffkeystone:\r\n  configDir: /etc\r\nglance:\r\n"}}
	Expect(cluster.Create(ctx, configMap)).To(Succeed())
	cloud := kittest.Fetch[v1alpha1.OpenStack](ctx, cluster, "openstack", "openstack")
	Expect(kittest.Await(ctx, cluster, cloud, configAccepted, "Accepted").Message).To(ContainSubstring("configDir: is retired"))
	Eventually(notes).Should(ContainElement(HavePrefix("operator-config KeysIgnored line 2")))
	Expect(cloud.OwnerReferences).To(BeEmpty())
	Expect(kittest.Fetch[corev1.Secret](ctx, cluster, "openstack", string(cloud.Spec.Admin.PasswordSecretRef.Name)).Data).
		To(HaveKeyWithValue("password", []byte("123456")))
	Expect(cloud.Spec.Region).To(BeEquivalentTo("north"))

	before := cloud.Spec.DeepCopy()
	kittest.Edit(ctx, cluster, configMap, func() { configMap.Data[key] = "keystone:\nglanse:\n" })
	Expect(kittest.Await(ctx, cluster, cloud, configAccepted, "InvalidConfig").Message).To(ContainSubstring(`line 2: unknown key "glanse"`))
	Eventually(notes).Should(ContainElement(HavePrefix("operator-config InvalidConfig line 2")))
	Expect(&cloud.Spec).To(Equal(before))

	kittest.Edit(ctx, cluster, configMap, func() { configMap.Data[key] = "keystone:\n" })
	kittest.Await(ctx, cluster, cloud, configAccepted, "Accepted")
	Expect(cloud.Spec.Glance).To(BeNil())

	Eventually(writes.Take).WithPolling(recheck / 10).MustPassRepeatedly(2).Should(BeEmpty())
	Expect(cluster.Delete(ctx, configMap)).To(Succeed())
	Consistently(writes.Take, "1s").Should(BeEmpty())
})
