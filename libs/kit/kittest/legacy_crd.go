package kittest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	legacy "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// InstallOverLegacyCRD installs the CRD in file over a predecessor's. That one has the same names,
// came through the v1beta1 API, prunes nothing, and holds objects, which are YAML
// without apiVersion and kind.
func (c *Cluster) InstallOverLegacyCRD(ctx context.Context, file string, objects ...string) {
	ginkgo.GinkgoHelper()
	text, err := os.ReadFile(file)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	var crd apiextensions.CustomResourceDefinition
	gomega.Expect(yaml.Unmarshal(text, &crd)).To(gomega.Succeed())
	c.storeLegacy(ctx, &crd)

	for _, text := range objects {
		object := &unstructured.Unstructured{}
		gomega.Expect(yaml.Unmarshal([]byte(text), &object.Object)).To(gomega.Succeed())
		object.SetAPIVersion(crd.Spec.Group + "/" + crd.Spec.Versions[0].Name)
		object.SetKind(crd.Spec.Names.Kind)
		gomega.Eventually(func() error { return c.Create(ctx, object) }).Should(gomega.Succeed())
	}

	ours := &unstructured.Unstructured{}
	gomega.Expect(yaml.Unmarshal(text, &ours.Object)).To(gomega.Succeed())
	gomega.Expect(c.Apply(
		ctx, client.ApplyConfigurationFromUnstructured(ours), client.FieldOwner("helm"), client.ForceOwnership,
	)).To(gomega.Succeed())

	// The server takes a moment to change over.
	unknown := &unstructured.Unstructured{Object: map[string]any{"unknown": true}}
	unknown.SetAPIVersion(crd.Spec.Group + "/" + crd.Spec.Versions[0].Name)
	unknown.SetKind(crd.Spec.Names.Kind)
	unknown.SetNamespace(metav1.NamespaceDefault)
	unknown.SetName("probe")
	gomega.Eventually(func() error {
		return c.Create(ctx, unknown.DeepCopy(), client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
	}).Should(gomega.MatchError(gomega.ContainSubstring(`unknown field "unknown"`)))
}

// storeLegacy writes to the cluster's etcd, since no current API can create such a CRD.
func (c *Cluster) storeLegacy(ctx context.Context, like *apiextensions.CustomResourceDefinition) {
	ginkgo.GinkgoHelper()
	names := like.Spec.Names
	version := like.Spec.Versions[0].Name
	value, err := json.Marshal(legacy.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: legacy.SchemeGroupVersion.String(), Kind: like.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: like.Name, UID: uuid.NewUUID(), Generation: 1, CreationTimestamp: metav1.Now()},
		Spec: legacy.CustomResourceDefinitionSpec{
			Group: like.Spec.Group, Version: version, Scope: legacy.ResourceScope(
				like.Spec.Scope,
			), PreserveUnknownFields: new(true),
			Names: legacy.CustomResourceDefinitionNames{Kind: names.Kind, Plural: names.Plural},
		},
	})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	body, err := json.Marshal(map[string][]byte{
		"key":   []byte("/registry/apiextensions.k8s.io/customresourcedefinitions/" + like.Name),
		"value": value,
	})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	request, err := http.NewRequestWithContext(
		ctx, http.MethodPost, c.env.ControlPlane.Etcd.URL.JoinPath("v3/kv/put").String(), bytes.NewReader(body),
	)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	response, err := http.DefaultClient.Do(request)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	defer response.Body.Close()
	gomega.Expect(response).To(gomega.HaveHTTPStatus(http.StatusOK))
}
