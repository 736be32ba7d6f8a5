package kittest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// InstallOverLegacyCRD installs the CRD in file over a predecessor's CRD, as an upgrade would. The
// predecessor's has the same names, was created through the v1beta1 API, and has no schema. objects
// are stored under it first. They are YAML, without an apiVersion or a kind.
func (c *Cluster) InstallOverLegacyCRD(ctx context.Context, file string, objects ...string) {
	ginkgo.GinkgoHelper()
	text, err := os.ReadFile(file)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	var crd apiextensionsv1.CustomResourceDefinition
	gomega.Expect(yaml.Unmarshal(text, &crd)).To(gomega.Succeed())
	kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Kind: crd.Spec.Names.Kind}

	// No current API can create such a CRD, so it goes straight into the test cluster's etcd.
	c.putInEtcd(ctx, "/registry/apiextensions.k8s.io/customresourcedefinitions/"+crd.Name, legacyCRD(&crd))
	for _, objectText := range objects {
		object := parseObject(objectText)
		object.SetGroupVersionKind(kind)
		gomega.Eventually(func() error { return c.Create(ctx, object) }).Should(gomega.Succeed())
	}

	ours := client.ApplyConfigurationFromUnstructured(parseObject(string(text)))
	gomega.Expect(c.Apply(ctx, ours, client.FieldOwner("helm"), client.ForceOwnership)).To(gomega.Succeed())
	c.awaitSchema(ctx, kind)
}

// legacyCRD returns a predecessor's version of crd, as etcd stores it.
func legacyCRD(crd *apiextensionsv1.CustomResourceDefinition) []byte {
	ginkgo.GinkgoHelper()
	legacy := apiextensionsv1beta1.CustomResourceDefinition{
		TypeMeta: metav1.TypeMeta{
			APIVersion: apiextensionsv1beta1.SchemeGroupVersion.String(),
			Kind:       crd.Kind,
		},
		ObjectMeta: metav1.ObjectMeta{
			Name:              crd.Name,
			UID:               uuid.NewUUID(),
			Generation:        1,
			CreationTimestamp: metav1.Now(),
		},
		Spec: apiextensionsv1beta1.CustomResourceDefinitionSpec{
			Group:                 crd.Spec.Group,
			Version:               crd.Spec.Versions[0].Name,
			Scope:                 apiextensionsv1beta1.ResourceScope(crd.Spec.Scope),
			PreserveUnknownFields: new(true),
			Names: apiextensionsv1beta1.CustomResourceDefinitionNames{
				Kind:   crd.Spec.Names.Kind,
				Plural: crd.Spec.Names.Plural,
			},
		},
	}

	encoded, err := json.Marshal(legacy)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return encoded
}

// putInEtcd uses etcd's JSON gateway, which takes the key and the value in base64.
func (c *Cluster) putInEtcd(ctx context.Context, key string, value []byte) {
	ginkgo.GinkgoHelper()
	body, err := json.Marshal(map[string][]byte{"key": []byte(key), "value": value})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	url := c.env.ControlPlane.Etcd.URL.JoinPath("v3/kv/put")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url.String(), bytes.NewReader(body))
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	response, err := http.DefaultClient.Do(request)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	defer response.Body.Close()
	gomega.Expect(response).To(gomega.HaveHTTPStatus(http.StatusOK))
}

// awaitSchema waits until the API server refuses an unknown field, which shows that it has switched
// to our CRD.
func (c *Cluster) awaitSchema(ctx context.Context, kind schema.GroupVersionKind) {
	ginkgo.GinkgoHelper()
	createWithUnknownField := func() error {
		object := parseObject("{metadata: {namespace: default, name: probe}, unknown: true}")
		object.SetGroupVersionKind(kind)
		return c.Create(ctx, object, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
	}
	gomega.Eventually(createWithUnknownField).
		Should(gomega.MatchError(gomega.ContainSubstring(`unknown field "unknown"`)))
}
