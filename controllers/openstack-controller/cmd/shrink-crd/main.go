// Command shrink-crd keeps the OpenStack CRD under 1 MB, and extracts the schema with which
// internal/document checks a file without a cluster. deploy/generate.sh runs it.
//
// A CRD cannot refer to a shared definition, so it has a full copy of the pod settings for each
// service. In those copies, shrink-crd drops the descriptions inside Kubernetes' own types, which
// `kubectl explain pod.spec` has too. It drops no field and no validation from the CRD.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"go.yaml.in/yaml/v3"
)

// kubernetesFields are the fields of the spec whose types come from Kubernetes.
var kubernetesFields = []string{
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

// run rewrites the CRD in place, and writes the schema of its spec to schemaFile.
func run(crdFile, schemaFile string) error {
	crd, err := readCRD(crdFile)
	if err != nil {
		return err
	}
	spec, err := specSchema(crd)
	if err != nil {
		return err
	}

	shrink(spec)
	if err := writeCRD(crdFile, crd); err != nil {
		return err
	}

	reduceForEmbedding(spec)
	return writeSchema(schemaFile, spec)
}

// shrink keeps the description of each field with a Kubernetes type, and drops those inside it.
func shrink(spec *yaml.Node) {
	for _, field := range findValues(spec, kubernetesFields) {
		for _, keyword := range entries(field) {
			deleteKeyEverywhere(keyword.value, "description")
			// In block style, indentation would be most of the file.
			keyword.value.Style |= yaml.FlowStyle
		}
	}
}

// reduceForEmbedding drops what internal/document does not use. Inside Kubernetes' types, it checks
// the names and types of fields against the Go structs instead.
func reduceForEmbedding(spec *yaml.Node) {
	for _, field := range findValues(spec, kubernetesFields) {
		field.Content = nil
	}
	deleteKeyEverywhere(spec, "description")
}

// specSchema returns the schema of the spec in the CRD's only version.
func specSchema(crd *yaml.Node) (*yaml.Node, error) {
	versions, err := lookup(crd, "spec", "versions")
	if err != nil {
		return nil, err
	}
	if len(versions.Content) != 1 {
		return nil, fmt.Errorf("the CRD has %d versions, and only one is supported", len(versions.Content))
	}
	return lookup(versions.Content[0], "schema", "openAPIV3Schema", "properties", "spec")
}

// readCRD returns the CRD as a tree of nodes, which keeps the order and style of what is not changed.
func readCRD(file string) (*yaml.Node, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the CRD: %w", err)
	}

	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, fmt.Errorf("parsing %s: %w", file, err)
	}
	if len(document.Content) == 0 {
		return nil, fmt.Errorf("%s is empty", file)
	}
	return document.Content[0], nil
}

func writeCRD(file string, crd *yaml.Node) error {
	content := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(content)
	encoder.SetIndent(2)
	if err := encoder.Encode(crd); err != nil {
		return fmt.Errorf("encoding the CRD: %w", err)
	}
	if err := encoder.Close(); err != nil {
		return fmt.Errorf("encoding the CRD: %w", err)
	}

	if err := os.WriteFile(file, content.Bytes(), 0o644); err != nil {
		return fmt.Errorf("writing the CRD: %w", err)
	}
	return nil
}

func writeSchema(file string, schema *yaml.Node) error {
	var value any
	if err := schema.Decode(&value); err != nil {
		return fmt.Errorf("decoding the schema: %w", err)
	}
	content, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding the schema: %w", err)
	}
	content = append(content, '\n')

	if err := os.WriteFile(file, content, 0o644); err != nil {
		return fmt.Errorf("writing the schema: %w", err)
	}
	return nil
}
