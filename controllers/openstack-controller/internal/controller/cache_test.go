package controller

import (
	"bytes"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// installCacheCRD installs the Memcached CRD with or without client certificates, and waits until the
// API server uses it.
func installCacheCRD(folder string, withClientCertificates bool) {
	GinkgoHelper()
	text, err := os.ReadFile(cacheCRDs + "/memcacheds.yaml")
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

var _ = Describe("A service's cache", func() {
	fetchCache := func() *v1alpha1.Memcached {
		return kittest.Fetch[v1alpha1.Memcached](ctx, cluster, namespace, "keystone")
	}
	keystoneEnv := func() []corev1.EnvVar { return deployed("keystone").Spec.Template.Spec.Containers[0].Env }
	turnOnTLS := func() types.GomegaMatcher { return ContainElement(HaveField("Name", "FLOTILLA_CACHE_SERVICE")) }

	It("gets its certificate once, and again if that is deleted", func() {
		controller := runController()
		submit("keystone: {}")
		deployed("keystone")
		settings := fetchCache().Spec.TLS
		Expect(settings.ClientCertificates).To(BeTrue())

		issued := fetchSecret(settings.SecretName)
		controller.ExpectNoWrites()
		Expect(fetchSecret(issued.Name)).To(Equal(issued))

		Expect(cluster.Delete(ctx, issued)).To(Succeed())
		Expect(fetchSecret(issued.Name).Data["ca.crt"]).NotTo(Or(BeEmpty(), Equal(issued.Data["ca.crt"])))
	})

	It("is used with TLS only while it serves TLS", func() {
		runController()
		submit("keystone: {}")
		Expect(keystoneEnv()).To(turnOnTLS())

		memcached := fetchCache()
		report := func(servesTLS bool) {
			memcached.Status.ObservedGeneration = memcached.Generation
			memcached.Status.Endpoint = "router:11211"
			memcached.Status.TLS = servesTLS
			Expect(cluster.Status().Update(ctx, memcached)).To(Succeed())
		}
		report(false)
		Eventually(keystoneEnv).ShouldNot(turnOnTLS())
		report(true)
		Eventually(keystoneEnv).Should(turnOnTLS())
	})

	It("works with an older memcached-controller, and requires certificates once that is upgraded", func() {
		folder := GinkgoT().TempDir()
		installCacheCRD(folder, false)
		DeferCleanup(installCacheCRD, folder, true)

		controller := runController()
		cloud := submit("keystone: {}")
		Expect(keystoneEnv()).NotTo(turnOnTLS())
		await(cloud, "KeystoneReady", "CacheTooOld")
		Expect(fetchCache().Spec.TLS).To(BeNil())

		installCacheCRD(folder, true)
		// The restart spares the wait for the next periodic pass.
		controller.Stop()
		controller.Start()
		Eventually(keystoneEnv).Should(turnOnTLS())
		Expect(fetchCache().Spec.TLS.ClientCertificates).To(BeTrue())
	})
})
