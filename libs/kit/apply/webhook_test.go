package apply_test

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// startWebhook serves a mutating webhook that answers every request with that JSON patch.
func startWebhook(patch string) *httptest.Server {
	mutate := func(writer http.ResponseWriter, request *http.Request) {
		defer GinkgoRecover()

		var review admissionv1.AdmissionReview
		Expect(json.NewDecoder(request.Body).Decode(&review)).To(Succeed())
		review.Response = &admissionv1.AdmissionResponse{
			UID:       review.Request.UID,
			Allowed:   true,
			Patch:     []byte(patch),
			PatchType: new(admissionv1.PatchTypeJSONPatch),
		}
		Expect(json.NewEncoder(writer).Encode(review)).To(Succeed())
	}

	server := httptest.NewTLSServer(http.HandlerFunc(mutate))
	DeferCleanup(server.Close)
	return server
}

// registerWebhook makes the API server send the Deployments of the spec's namespace to server.
func registerWebhook(server *httptest.Server) {
	GinkgoHelper()
	webhook := registrationv1.MutatingWebhook{
		Name:                    "mutate.test.flotilla.dev",
		AdmissionReviewVersions: []string{"v1"},
		SideEffects:             new(registrationv1.SideEffectClassNone),
		NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		ClientConfig: registrationv1.WebhookClientConfig{
			URL:      &server.URL,
			CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
			Rule: registrationv1.Rule{
				APIGroups:   []string{"apps"},
				APIVersions: []string{"v1"},
				Resources:   []string{"deployments"},
			},
		}},
	}

	configuration := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Webhooks:   []registrationv1.MutatingWebhook{webhook},
	}
	Expect(cluster.Create(ctx, configuration)).To(Succeed())
	DeferCleanup(func() error { return cluster.Delete(ctx, configuration) })
}

var _ = DescribeTable("Apply writes only once behind a webhook that",
	func(operation string, beMutated OmegaMatcher) {
		registerWebhook(startWebhook("[" + operation + "]"))

		By("waiting until the API server calls the webhook")
		Eventually(func() (corev1.PodSpec, error) {
			trial := deployment()
			err := cluster.Create(ctx, trial, client.DryRunAll)
			return trial.Spec.Template.Spec, err
		}).Should(beMutated)

		live := create(deployment())
		Expect(live.Spec.Template.Spec).To(beMutated)
		expectNoWrite(deployment())
	},
	Entry("changes a field",
		`{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"mirror/server:1"}`,
		HaveField("Containers", ConsistOf(HaveField("Image", "mirror/server:1")))),
	Entry("changes an atomic map",
		`{"op":"replace","path":"/spec/template/spec/nodeSelector/disk","value":"slow"}`,
		HaveField("NodeSelector", HaveKeyWithValue("disk", "slow"))),
	Entry("adds a field",
		`{"op":"add","path":"/spec/template/spec/priorityClassName","value":"low"}`,
		HaveField("PriorityClassName", "low")),
	Entry("removes a field",
		`{"op":"remove","path":"/spec/template/spec/tolerations"}`,
		HaveField("Tolerations", BeEmpty())),
)
