package e2e

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// createIdentity creates an identity resource for the rest of the spec, and waits for Ready to have that reason.
func createIdentity(resource common.Resource, name, reason string) {
	GinkgoHelper()
	resource.SetName(name)
	harness.Create(resource)
	DeferCleanup(func() error { return client.IgnoreNotFound(harness.Cluster.Delete(ctx, resource)) })
	harness.Await(resource, common.Ready, reason)
}

func deleteIdentity(resource client.Object) {
	GinkgoHelper()
	harness.Delete(resource)
	harness.AwaitGone(resource)
}

// registration returns the fields by which an identity resource names this cloud.
func (c *testCloud) registration() identityv1.Registration {
	return identityv1.Registration{CloudRef: identityv1.CloudRef{Namespace: c.Namespace, Name: c.Name}}
}

// publicEndpoints returns a line with the type and URL of each public endpoint in the catalog.
func (c *testCloud) publicEndpoints() []string {
	GinkgoHelper()
	return strings.Split(c.shell.Run("openstack endpoint list --interface public -f value -c 'Service Type' -c URL"), "\n")
}

// accepts reports whether Keystone issues a token for the application credential in a Secret.
func (c *testCloud) accepts(secret *corev1.Secret) bool {
	GinkgoHelper()
	const script = `env -i HOME=/tmp OS_CACERT=$OS_CACERT \
		openstack --os-auth-url $OS_AUTH_URL --os-auth-type v3applicationcredential \
		--os-application-credential-id "$1" --os-application-credential-secret="$2" token issue >&2 && echo yes || echo no`
	return c.shell.Run(script, string(secret.Data["id"]), string(secret.Data["secret"])) == "yes"
}

// identitySpecs adds the specs of the identity kinds to a container that has a running cloud of Keystone and Glance.
func identitySpecs(runningCloud func() *testCloud) {
	It("registers a service and its endpoint, follows changes at once, and removes both", func() {
		cloud := runningCloud()
		endpoint := &identityv1.Endpoint{Spec: identityv1.EndpointSpec{
			Service:      "dns",
			Interface:    "public",
			URL:          "https://a.example/$(project_id)s",
			Registration: cloud.registration(),
		}}
		createIdentity(endpoint, "dns-public", "ServiceMissing")

		service := &identityv1.Service{Spec: identityv1.ServiceSpec{
			Type:         "dns",
			Description:  "Names",
			Registration: cloud.registration(),
		}}
		createIdentity(service, "designate", "Ready")
		harness.AwaitReady(endpoint)
		endpointID := endpoint.Status.ID

		By("refusing a second resource for the same endpoint")
		duplicate := &identityv1.Endpoint{Spec: endpoint.Spec}
		createIdentity(duplicate, "dns-public-too", "Conflict")
		deleteIdentity(duplicate)

		By("following changes")
		harness.Edit(endpoint, func() { endpoint.Spec.URL = "https://b.example" })
		harness.Edit(service, func() { service.Spec.Description = "abc #def" })
		harness.AwaitReady(endpoint)
		harness.AwaitReady(service)
		Expect(endpoint.Status.ID).To(Equal(endpointID))
		Expect(cloud.publicEndpoints()).To(And(HaveLen(3), ContainElement("dns https://b.example")))
		Expect(cloud.shell.Run("openstack service show designate -f value -c description")).To(Equal("abc #def"))

		By("removing both")
		deleteIdentity(endpoint)
		Expect(cloud.publicEndpoints()).To(HaveLen(2))
		deleteIdentity(service)
		Expect(cloud.shell.Run("openstack service list -f value -c Type")).NotTo(ContainSubstring("dns"))
	})

	It("leaves the cloud's own entries alone when the predecessor's resources for them are deleted", func() {
		const predecessorFinalizer = "kopf.zalando.org/KopfFinalizerMarker"
		cloud := runningCloud()
		service := &identityv1.Service{
			ObjectMeta: metav1.ObjectMeta{Finalizers: []string{predecessorFinalizer}},
			Spec:       identityv1.ServiceSpec{Type: "image", Registration: cloud.registration()},
		}
		endpoint := &identityv1.Endpoint{
			ObjectMeta: metav1.ObjectMeta{Finalizers: []string{predecessorFinalizer}},
			Spec: identityv1.EndpointSpec{
				Service:      "image",
				Interface:    "public",
				URL:          "https://old",
				Registration: cloud.registration(),
			},
		}
		createIdentity(service, "glance", "ListedByCloud")
		createIdentity(endpoint, "image-public", "ListedByCloud")

		deleteIdentity(endpoint)
		deleteIdentity(service)
		Expect(cloud.publicEndpoints()).To(ContainElement(HavePrefix("image https://glance.")))
	})

	It("makes an application credential, replaces it when its Secret is lost, and revokes it", func() {
		const secretName = "billing-application-credential"
		cloud := runningCloud()
		credential := &identityv1.ApplicationCredential{
			Spec: identityv1.ApplicationCredentialSpec{Registration: cloud.registration()},
		}

		By("waiting while somebody else's credential has the name")
		cloud.shell.Run("openstack application credential create billing")
		createIdentity(credential, "billing", "NameTaken")
		cloud.shell.Run("openstack application credential delete billing")
		// An edit saves waiting a minute for the controller's next check.
		harness.Edit(credential, func() { credential.Labels = map[string]string{"looked": "again"} })
		harness.AwaitReady(credential)

		By("deleting the Secret")
		lost := cloud.secret(secretName)
		current := lost
		// A reconcile that has just read the Secret puts it back as it was, so this may take several tries.
		Eventually(func() []byte {
			harness.Delete(current)
			current = cloud.secret(secretName)
			return current.Data["id"]
		}).WithPolling(2 * time.Second).ShouldNot(Equal(lost.Data["id"]))
		Expect(cloud.accepts(lost)).To(BeFalse())
		Expect(cloud.accepts(current)).To(BeTrue())

		deleteIdentity(credential)
		Expect(cloud.accepts(current)).To(BeFalse())
	})
}
