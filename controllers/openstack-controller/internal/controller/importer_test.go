package controller

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// eventNotes returns each event in the namespace as its object's name, its reason and its note.
func eventNotes() []string {
	GinkgoHelper()
	var list eventsv1.EventList
	Expect(cluster.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())

	var notes []string
	for _, event := range list.Items {
		notes = append(notes, event.Regarding.Name+" "+event.Reason+" "+event.Note)
	}
	return notes
}

var _ = It("follows the predecessor's ConfigMap, and outlasts a bad edit and its deletion", func() {
	const key = "operator-config.yaml"
	env := map[string]string{"OPERATOR_NAMESPACE": namespace, "OS_PASSWORD": "123456", "OS_REGION_NAME": "north"}
	getenv := func(name string) string { return env[name] }
	var writes kittest.Writes
	runAsAdmin(writes.Watch(cluster.Config), getenv, "--namespaces=openstack")

	configMap := &corev1.ConfigMap{
		ObjectMeta: named("operator-config"),
		Data:       map[string]string{key: "\ufeffkeystone:\r\n  configDir: /etc\r\nglance:\r\n"},
	}
	Expect(cluster.Create(ctx, configMap)).To(Succeed())
	cloud := kittest.Fetch[v1alpha1.OpenStack](ctx, cluster, "openstack", "openstack")
	Expect(await(cloud, "ConfigAccepted", "Accepted")).To(ContainSubstring("configDir: is retired"))
	Eventually(eventNotes).Should(ContainElement(HavePrefix("operator-config KeysIgnored line 2")))
	Expect(cloud.OwnerReferences).To(BeEmpty())

	By("taking the admin from the environment")
	password := kittest.Fetch[corev1.Secret](ctx, cluster, "openstack", string(cloud.Spec.Admin.PasswordSecretRef.Name))
	Expect(password.Data).To(HaveKeyWithValue("password", []byte("123456")))
	Expect(cloud.Spec.Region).To(BeEquivalentTo("north"))

	By("leaving the cloud as it is after a bad edit")
	before := cloud.Spec.DeepCopy()
	edit(configMap, func() { configMap.Data[key] = "keystone:\nglanse:\n" })
	Expect(await(cloud, "ConfigAccepted", "InvalidConfig")).To(ContainSubstring(`line 2: unknown key "glanse"`))
	Eventually(eventNotes).Should(ContainElement(HavePrefix("operator-config InvalidConfig line 2")))
	Expect(&cloud.Spec).To(Equal(before))

	By("following a good one")
	edit(configMap, func() { configMap.Data[key] = "keystone:\n" })
	await(cloud, "ConfigAccepted", "Accepted")
	Expect(cloud.Spec.Glance).To(BeNil())

	By("writing nothing when the ConfigMap is deleted")
	Eventually(writes.Take).WithPolling(1500 * time.Millisecond).MustPassRepeatedly(2).Should(BeEmpty())
	Expect(cluster.Delete(ctx, configMap)).To(Succeed())
	Consistently(writes.Take, "1s").Should(BeEmpty())
})
