package controller

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// certificateFromNewCA returns the data of a TLS Secret.
func certificateFromNewCA() map[string][]byte {
	return kittest.NewAuthority().Issue(time.Hour, "edge")
}

var _ = Describe("An Mcrouter with TLS", func() {
	var (
		f      *fixture
		secret *corev1.Secret
	)
	BeforeEach(func() {
		f = newFixture()
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "edge-tls"},
			Data:       certificateFromNewCA(),
		}
	})

	It("changes its running routers only once the Secret is usable", func() {
		f.create()
		generation := getDeployment().Generation

		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.TLS = &v1alpha1.CacheTLS{SecretName: secret.Name} })
		Expect(f.await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring(`"edge-tls" does not exist`))
		Expect(getDeployment().Generation).To(Equal(generation))

		Expect(cluster.Create(ctx, secret)).To(Succeed())
		f.await(common.Reconciling, "RoutersNotReady")
		pod := createPod("with-tls", f.backendAddress)
		Expect(memcached.SpeaksTLS(pod.Spec)).To(BeTrue())
	})

	It("moves to the current tunnel image for client certificates, and replaces its routers for a new CA", func() {
		Expect(cluster.Create(ctx, secret)).To(Succeed())
		f.router.Spec.TLS = &v1alpha1.CacheTLS{SecretName: secret.Name}
		f.create()
		f.await(common.Reconciling, "RoutersNotReady")

		By("restarting the controller with another default image, which alone changes nothing")
		f.controller.ExpectNoWrites("--tunnel-image=tunnel:next")

		By("asking for client certificates")
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.TLS.ClientCertificates = true })
		f.await(common.Reconciling, "RoutersNotReady")
		template := getDeployment().Spec.Template
		Expect(template.Spec.Containers[0].Args).To(ContainElement(HaveSuffix("ssl_verify_mode=2")))
		Expect(template.Spec.InitContainers).To(HaveLen(1))
		Expect(template.Spec.InitContainers[0].Image).To(Equal("tunnel:next"))
		Expect(template.Spec.InitContainers[0].Args).To(ContainElement("--client-certificate"))

		By("changing the CA")
		kittest.Edit(ctx, cluster, secret, func() { secret.Data = certificateFromNewCA() })
		Eventually(getDeployment).ShouldNot(HaveField("Spec.Template.Annotations", template.Annotations))

		By("keeping the routers when the Secret is deleted")
		generation := getDeployment().Generation
		Expect(cluster.Delete(ctx, secret)).To(Succeed())
		f.await(common.Stalled, "TLSSecretUnfit")
		Expect(getDeployment().Generation).To(Equal(generation))
	})
})
