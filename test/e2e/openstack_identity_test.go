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
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// registrations are specs for the identity kinds, on a cloud of Keystone and Glance.
func registrations(running func() (harness.Shell, *v1alpha1.OpenStack)) {
	var (
		shell harness.Shell
		in    identityv1.Registration
	)
	create := func(resource common.Resource, name, reason string) {
		GinkgoHelper()
		resource.SetName(name)
		Expect(harness.Cluster.Create(ctx, resource)).To(Succeed())
		DeferCleanup(func() error { return client.IgnoreNotFound(harness.Cluster.Delete(ctx, resource)) })
		kittest.Await(ctx, harness.Cluster, resource, common.Ready, reason)
	}
	remove := func(resources ...client.Object) {
		GinkgoHelper()
		for _, resource := range resources {
			Expect(harness.Cluster.Delete(ctx, resource)).To(Succeed())
			kittest.AwaitGone(ctx, harness.Cluster, resource)
		}
	}
	public := func() []string {
		return strings.Split(shell.Run("openstack endpoint list --interface public -f value -c 'Service Type' -c URL"), "\n")
	}
	BeforeEach(func() {
		var cloud *v1alpha1.OpenStack
		if shell, cloud = running(); cloud != nil {
			in.CloudRef = identityv1.CloudRef(client.ObjectKeyFromObject(cloud))
		}
	})

	It("registers a service and its endpoint, follows changes at once, and removes both", func() {
		endpoint := &identityv1.Endpoint{Spec: identityv1.EndpointSpec{Service: "dns", Interface: "public", URL: "https://a.example/$(project_id)s", Registration: in}}
		create(endpoint, "dns-public", "ServiceMissing")
		service := &identityv1.Service{Spec: identityv1.ServiceSpec{Type: "dns", Description: "Names", Registration: in}}
		create(service, "designate", "Ready")
		harness.AwaitReady(endpoint)
		id := endpoint.Status.ID

		rival := &identityv1.Endpoint{Spec: endpoint.Spec}
		create(rival, "dns-public-too", "Conflict")
		remove(rival)
		kittest.Edit(ctx, harness.Cluster, endpoint, func() { endpoint.Spec.URL = "https://b.example" })
		kittest.Edit(ctx, harness.Cluster, service, func() { service.Spec.Description = "abc #def" })
		harness.AwaitReady(endpoint)
		harness.AwaitReady(service)
		Expect(endpoint.Status.ID).To(Equal(id))
		Expect(public()).To(And(HaveLen(3), ContainElement("dns https://b.example")))
		Expect(shell.Run("openstack service show designate -f value -c description")).To(Equal("abc #def"))

		remove(endpoint)
		Expect(public()).To(HaveLen(2))
		remove(service)
		Expect(shell.Run("openstack service list -f value -c Type")).NotTo(ContainSubstring("dns"))
	})

	It("leaves the cloud's own entries alone when the predecessor's resources for them are deleted", func() {
		theirs := metav1.ObjectMeta{Finalizers: []string{"kopf.zalando.org/KopfFinalizerMarker"}}
		service := &identityv1.Service{ObjectMeta: *theirs.DeepCopy(), Spec: identityv1.ServiceSpec{Type: "image", Registration: in}}
		endpoint := &identityv1.Endpoint{ObjectMeta: theirs, Spec: identityv1.EndpointSpec{Service: "image", Interface: "public", URL: "https://old", Registration: in}}
		create(service, "glance", "ListedByCloud")
		create(endpoint, "image-public", "ListedByCloud")
		remove(endpoint, service)
		Expect(public()).To(ContainElement(HavePrefix("image http://glance.")))
	})

	It("makes an application credential, replaces it when its Secret is lost, and revokes it", func() {
		credential := &identityv1.ApplicationCredential{Spec: identityv1.ApplicationCredentialSpec{Registration: in}}
		shell.Run("openstack application credential create billing")
		create(credential, "billing", "NameTaken")
		shell.Run("openstack application credential delete billing")
		// Spares the test the minute until the next look.
		kittest.Edit(ctx, harness.Cluster, credential, func() { credential.Labels = map[string]string{"looked": "again"} })
		harness.AwaitReady(credential)
		fetch := func() *corev1.Secret {
			return kittest.Fetch[corev1.Secret](ctx, harness.Cluster, in.CloudRef.Namespace, "billing-application-credential")
		}
		works := func(secret *corev1.Secret) bool {
			return shell.Run(`env -i HOME=/tmp openstack --os-auth-url $OS_AUTH_URL --os-auth-type v3applicationcredential \
				--os-application-credential-id "$1" --os-application-credential-secret="$2" token issue >&2 && echo yes || echo no`,
				string(secret.Data["id"]), string(secret.Data["secret"])) == "yes"
		}
		lost := fetch()
		replaced := lost
		// A pass that has just read the Secret puts it back as it was.
		Eventually(func() []byte {
			Expect(harness.Cluster.Delete(ctx, replaced)).To(Succeed())
			replaced = fetch()
			return replaced.Data["id"]
		}).WithPolling(2 * time.Second).ShouldNot(Equal(lost.Data["id"]))
		Expect([]bool{works(lost), works(replaced)}).To(Equal([]bool{false, true}))
		remove(credential)
		Expect(works(replaced)).To(BeFalse())
	})
}
