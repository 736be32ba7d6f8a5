package controller

import (
	"bytes"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("issues a cache's certificate once, and again if it is deleted", func() {
	controller := cluster.Run(ctx, App(noEnv), namespace, role)
	submit("keystone: {}")
	deployed("keystone")
	cache := kittest.Fetch[v1alpha1.Memcached](ctx, cluster, namespace, "keystone")
	Expect(cache.Spec.TLS.ClientCertificates).To(BeTrue())
	issued := secret(cache.Spec.TLS.SecretName)
	controller.ExpectNoWrites()
	Expect(secret(issued.Name)).To(Equal(issued))

	Expect(cluster.Delete(ctx, issued)).To(Succeed())
	Expect(secret(issued.Name).Data["ca.crt"]).NotTo(Or(BeEmpty(), Equal(issued.Data["ca.crt"])))
})

var _ = It("has pods speak TLS to their cache only when that does", func() {
	cluster.Run(ctx, App(noEnv), namespace, role)
	submit("keystone: {}")
	variables := func() []corev1.EnvVar { return deployed("keystone").Spec.Template.Spec.Containers[0].Env }
	secure := ContainElement(HaveField("Name", "FLOTILLA_CACHE_SERVICE"))
	Expect(variables()).To(secure)

	cache := kittest.Fetch[v1alpha1.Memcached](ctx, cluster, namespace, "keystone")
	report := func(tls bool) {
		cache.Status.ObservedGeneration, cache.Status.Endpoint, cache.Status.TLS = cache.Generation, "router:11211", tls
		Expect(cluster.Status().Update(ctx, cache)).To(Succeed())
	}
	report(false)
	Eventually(variables).ShouldNot(secure)
	report(true)
	Eventually(variables).Should(secure)
})

// installCacheCRD installs the Memcached CRD, and waits until the API server knows client certificates, or does not.
func installCacheCRD(folder string, withClientCertificates bool) {
	GinkgoHelper()
	text, err := os.ReadFile(deploy + "memcached-controller/chart/generated/crds/memcacheds.yaml")
	Expect(err).NotTo(HaveOccurred())
	if !withClientCertificates {
		text = bytes.ReplaceAll(text, []byte("clientCertificates"), []byte("somethingElse"))
	}
	file := filepath.Join(folder, "crd.yaml")
	Expect(os.WriteFile(file, text, 0o600)).To(Succeed())
	cluster.InstallCRDs(file)

	Eventually(func() bool {
		probe := &v1alpha1.Memcached{ObjectMeta: named("probe")}
		probe.Spec.Megabytes = new(int32(64))
		probe.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "probe", ClientCertificates: true}
		return cluster.Create(ctx, probe, client.DryRunAll, client.FieldValidation("Strict")) == nil
	}).Should(Equal(withClientCertificates))
}

var _ = It("runs a service beside an older memcached-controller, and closes its cache once that is upgraded", func() {
	folder := GinkgoT().TempDir()
	installCacheCRD(folder, false)
	DeferCleanup(installCacheCRD, folder, true)
	controller := cluster.Run(ctx, App(noEnv), namespace, role)
	cloud := submit("keystone: {}")
	variables := func() []corev1.EnvVar { return deployed("keystone").Spec.Template.Spec.Containers[0].Env }
	secure := ContainElement(HaveField("Name", "FLOTILLA_CACHE_SERVICE"))
	Expect(variables()).NotTo(secure)
	kittest.Await(ctx, cluster, cloud, "KeystoneReady", "CacheTooOld")
	cache := kittest.Fetch[v1alpha1.Memcached](ctx, cluster, namespace, "keystone")
	Expect(cache.Spec.TLS).To(BeNil())

	installCacheCRD(folder, true)
	// Spares the wait for the next periodic pass.
	controller.Stop()
	controller.Start()
	Eventually(variables).Should(secure)
	Expect(kittest.Reload(ctx, cluster, cache)).To(Succeed())
	Expect(cache.Spec.TLS.ClientCertificates).To(BeTrue())
})

var _ = It("restarts a cloud's broker only when no client is left that cannot use durable queues", func() {
	cluster.Run(ctx, App(noEnv), namespace, role)
	submit("keystone: {}, heat: {}")
	engine := deployed("heat-engine").Spec.Template
	cluster.RunPod(ctx, namespace, "new-engine", engine, "")
	engine.Spec.Volumes, engine.Spec.Containers[0].VolumeMounts = nil, nil
	old := cluster.RunPod(ctx, namespace, "old-engine", engine, "")

	template := func() corev1.PodTemplateSpec {
		return kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "rabbitmq-heat").Spec.Template
	}
	before := template()
	login := secret("heat-rabbitmq")
	kittest.Edit(ctx, cluster, login, func() { login.Data["password"] = []byte("changed") })
	broker := kittest.Fetch[v1alpha1.Rabbitmq](ctx, cluster, namespace, "heat")
	nudge := func(value string) {
		kittest.Edit(ctx, cluster, broker, func() { broker.Annotations = map[string]string{"nudged": value} })
	}
	nudge("first")
	waiting := kittest.Await(ctx, cluster, broker, common.Ready, "WaitingForClients")
	Expect(waiting.Message).To(ContainSubstring("pod old-engine"))
	Expect(template()).To(Equal(before))

	Expect(cluster.Delete(ctx, old, client.GracePeriodSeconds(0))).To(Succeed())
	nudge("second")
	Eventually(template).ShouldNot(Equal(before))
})
