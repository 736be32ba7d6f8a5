// Command shrink-crd brings the OpenStack CRD under 1 MB, and writes the schema that
// `openstack-controller validate` embeds.
//
// The CRD holds the pod settings eighteen times. Within them, the fields of Kubernetes'
// own types lose their descriptions, which `kubectl explain pod.spec` has.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// borrowed are the fields whose types come from Kubernetes.
var borrowed = []string{
	"affinity", "containerSecurityContext", "env", "hostAliases", "imagePullSecrets", "resources",
	"securityContext", "tolerations", "topologySpreadConstraints", "volumeMounts", "volumes",
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("Usage: shrink-crd CRD SCHEMA")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(crdFile, schemaFile string) error {
	text, err := os.ReadFile(crdFile)
	if err != nil {
		return err
	}
	var crd yaml.Node
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return err
	}
	spec := at(crd.Content[0], "spec", "versions", "0", "schema", "openAPIV3Schema", "properties", "spec")

	eachBorrowed(spec, func(field *yaml.Node) {
		for pair := range slices.Chunk(field.Content, 2) {
			drop(pair[1], "description")
			// Indentation would be most of the file.
			pair[1].Style |= yaml.FlowStyle
		}
	})
	shrunk := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(shrunk)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&crd), encoder.Close()); err != nil {
		return err
	}

	eachBorrowed(spec, func(field *yaml.Node) { field.Content = nil })
	drop(spec, "description")
	drop(spec, "x-kubernetes-validations")
	var tree any
	if err := spec.Decode(&tree); err != nil {
		return err
	}
	schema, err := json.Marshal(tree)
	return errors.Join(err, os.WriteFile(crdFile, shrunk.Bytes(), 0o644), os.WriteFile(schemaFile, append(schema, '\n'), 0o644))
}

func at(node *yaml.Node, path ...string) *yaml.Node {
	for _, step := range path {
		i, err := strconv.Atoi(step)
		if err != nil {
			i = 1 + slices.IndexFunc(node.Content, func(key *yaml.Node) bool { return key.Value == step })
		}
		node = node.Content[i]
	}
	return node
}

func eachBorrowed(node *yaml.Node, visit func(field *yaml.Node)) {
	for i, each := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains(borrowed, node.Content[i-1].Value) {
			visit(each)
		} else {
			eachBorrowed(each, visit)
		}
	}
}

// drop removes a keyword at every level. No field here has the name of one.
func drop(node *yaml.Node, keyword string) {
	for i := len(node.Content) - 2; node.Kind == yaml.MappingNode && i >= 0; i -= 2 {
		if node.Content[i].Value == keyword {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
	}
	for _, each := range node.Content {
		drop(each, keyword)
	}
}
