package document

import (
	"reflect"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// fromResource reads an OpenStack resource.
func fromResource(root *yaml.Node) (Parsed, error) {
	found := newFindings()
	checkHeader(root, found)

	strict := decoder{found: found}
	object, _ := strict.decode(root, reflect.TypeFor[v1alpha1.OpenStack](), "").(map[string]any)
	if err := found.err(); err != nil {
		return Parsed{}, err
	}

	spec, err := checkSpec(object["spec"], "spec", found)
	if err != nil {
		return Parsed{}, err
	}

	cloud := &v1alpha1.OpenStack{}
	delete(object, "spec")
	if err := convert(object, cloud); err != nil {
		return Parsed{}, err
	}
	cloud.Spec = spec
	if cloud.Namespace == "" {
		cloud.Namespace = metav1.NamespaceDefault
	}
	return Parsed{Cloud: cloud, Warnings: found.warnings}, nil
}

// checkHeader checks what the API server requires of the resource outside its spec.
func checkHeader(root *yaml.Node, found *findings) {
	apiVersion := v1alpha1.GroupVersion.String()
	if lookupText(root, "apiVersion") != apiVersion {
		found.addFault(root, "apiVersion", "must be "+apiVersion)
	}

	// The name becomes the value of a label.
	name := lookupText(root, "metadata", "name")
	if len(name) > validation.LabelValueMaxLength || len(validation.IsDNS1123Subdomain(name)) > 0 {
		found.addFault(root, "metadata.name", "must be 1 to 63 lower-case letters, digits, dashes and dots")
	}

	namespace := lookupText(root, "metadata", "namespace")
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		found.addFault(root, "metadata.namespace", "must be 1 to 63 lower-case letters, digits and dashes")
	}

	spec := lookup(root, "spec")
	if spec == nil || isNull(spec) {
		found.addFault(root, "spec", "is missing")
	}
}
