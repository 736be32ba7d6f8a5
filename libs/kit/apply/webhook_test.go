package apply_test

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// mutateDeployments has the API server apply a JSON patch to the namespace's Deployments.
func mutateDeployments(patch string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		var review admissionv1.AdmissionReview
		Expect(json.NewDecoder(r.Body).Decode(&review)).To(Succeed())
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, Patch: []byte(patch), PatchType: new(admissionv1.PatchTypeJSONPatch),
		}
		Expect(json.NewEncoder(w).Encode(review)).To(Succeed())
	}))
	DeferCleanup(server.Close)

	webhook := &registration.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Webhooks: []registration.MutatingWebhook{{
			Name:                    "mutate.test.flotilla.dev",
			AdmissionReviewVersions: []string{"v1"},
			SideEffects:             new(registration.SideEffectClassNone),
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
			ClientConfig: registration.WebhookClientConfig{
				URL:      &server.URL,
				CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Create, registration.Update},
				Rule: registration.Rule{
					APIGroups:   []string{"apps"},
					APIVersions: []string{"v1"},
					Resources:   []string{"deployments"},
				},
			}},
		}},
	}
	Expect(cluster.Create(ctx, webhook)).To(Succeed())
	DeferCleanup(func() error { return cluster.Delete(ctx, webhook) })
}

var _ = DescribeTable("Applying stays quiet behind a webhook that",
	func(patch string, mutated OmegaMatcher) {
		mutateDeployments("[" + patch + "]")
		Eventually(func() (corev1.PodSpec, error) {
			trial := deployment()
			err := cluster.Create(ctx, trial, client.DryRunAll)
			return trial.Spec.Template.Spec, err
		}).Should(mutated)

		Expect(settled(deployment()).Spec.Template.Spec).To(mutated)
		expectQuiet(deployment())
	},
	Entry("changes a field", `{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"mirror/server:1"}`,
		HaveField("Containers", ConsistOf(HaveField("Image", "mirror/server:1")))),
	Entry("changes an atomic map", `{"op":"replace","path":"/spec/template/spec/nodeSelector/disk","value":"slow"}`,
		HaveField("NodeSelector", HaveKeyWithValue("disk", "slow"))),
	Entry("adds a field", `{"op":"add","path":"/spec/template/spec/priorityClassName","value":"low"}`,
		HaveField("PriorityClassName", "low")),
	Entry("removes a field", `{"op":"remove","path":"/spec/template/spec/tolerations"}`,
		HaveField("Tolerations", BeEmpty())),
)
