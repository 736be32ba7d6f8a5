// Package document reads the description of a cloud from YAML, and checks it without a cluster. Each
// mistake is reported with its line.
//
// A cloud can be described in two ways:
//
//   - An OpenStack resource is read strictly, as the API server would read it. See resource.go.
//   - The configuration of openstack-operator, the predecessor of this controller, has the keys of
//     the resource's spec at its top level. It is read leniently, as that operator read it. It can
//     stand alone, or be inside a ConfigMap or that operator's chart values. See operator_config.go.
//
// Start at [FromFile]. Both ways go through the same steps: parseYAML applies the size limits, a
// decoder turns the YAML into JSON values, and checkSpec applies the CRD's schema and rules, and the
// checks of package service.
package document

import (
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	// ConfigMapName is the name of the predecessor's ConfigMap.
	ConfigMapName = "operator-config"
	// CloudName is both the name and the namespace of the cloud that the ConfigMap describes.
	CloudName = "openstack"

	configMapKey = "operator-config.yaml"
)

// Parsed is a cloud that has passed every check.
type Parsed struct {
	Cloud *v1alpha1.OpenStack
	// Warnings describe the settings that have no effect.
	Warnings []string
}

// FromConfigMap reads the predecessor's ConfigMap. Line numbers count from the start of the text in it.
func FromConfigMap(configMap *corev1.ConfigMap) (Parsed, error) {
	// kubectl puts a file in binaryData if it is not UTF-8.
	if data, found := configMap.BinaryData[configMapKey]; found {
		return fromConfigText(string(data), 0)
	}
	if text, found := configMap.Data[configMapKey]; found {
		return fromConfigText(text, 0)
	}
	return Parsed{}, fmt.Errorf("the ConfigMap has no key %s", configMapKey)
}

// FromFile reads a file of Kubernetes objects, the predecessor's configuration, or its chart values.
// Among Kubernetes objects, it reads the OpenStack resources and the ConfigMap, and skips the others.
func FromFile(file io.Reader) ([]Parsed, error) {
	// The extra byte lets parseYAML see that the file is too large.
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the file: %w", err)
	}
	text := string(data)

	documents, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(documents, isKubernetesObject) {
		return fromObjects(documents)
	}

	var parsed Parsed
	if len(documents) == 1 && isChartValues(documents[0]) {
		parsed, err = fromChartValues(documents[0])
	} else {
		parsed, err = fromConfigText(text, 0)
	}
	if err != nil {
		return nil, err
	}
	return []Parsed{parsed}, nil
}

func isKubernetesObject(document *yaml.Node) bool {
	return lookup(document, "kind") != nil
}

// fromObjects reads the clouds among the Kubernetes objects of a file.
func fromObjects(objects []*yaml.Node) ([]Parsed, error) {
	var clouds []Parsed
	for _, object := range objects {
		kind := lookupText(object, "kind")
		name := lookupText(object, "metadata", "name")

		var parsed Parsed
		var err error
		switch {
		case kind == "":
			return nil, fmt.Errorf("line %d: this object has no kind", object.Line)
		case kind == "OpenStack":
			parsed, err = fromResource(object)
		case kind == "ConfigMap" && name == ConfigMapName:
			parsed, err = fromConfigMapManifest(object)
		case kind == "ConfigMap" && len(objects) == 1:
			return nil, fmt.Errorf("line %d: the ConfigMap is named %q, and only %s is read",
				object.Line, name, ConfigMapName)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		clouds = append(clouds, parsed)
	}

	if len(clouds) == 0 {
		return nil, fmt.Errorf("there is no OpenStack and no ConfigMap %s in it", ConfigMapName)
	}
	return clouds, nil
}
