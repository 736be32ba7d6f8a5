// Command api-reference writes a Markdown page for each CRD, and an index of them, into a folder.
// Start with writePages. fields.go turns a schema into the rows of a table.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const header = "<!-- Generated from the CRDs by `make generate`. DO NOT EDIT. -->\n\n"

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: api-reference FOLDER CRD [CRD ...]")
		os.Exit(1)
	}

	if err := writePages(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "api-reference:", err)
		os.Exit(1)
	}
}

func writePages(folder string, crdFiles []string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return fmt.Errorf("creating the folder for the pages: %w", err)
	}

	var index []string
	for _, file := range crdFiles {
		kind, err := readKind(file)
		if err != nil {
			return err
		}

		name := strings.ToLower(kind.name) + ".md"
		if err := writePage(filepath.Join(folder, name), kind.page()); err != nil {
			return err
		}
		index = append(index, fmt.Sprintf("- [%s](%s), `%s`\n", kind.name, name, kind.apiVersion))
	}

	slices.Sort(index)
	return writePage(filepath.Join(folder, "README.md"), "# API reference\n\n"+strings.Join(index, ""))
}

func writePage(path, text string) error {
	if err := os.WriteFile(path, []byte(header+text), 0o644); err != nil {
		return fmt.Errorf("writing a page: %w", err)
	}
	return nil
}

// resourceKind is the stored version of a CRD.
type resourceKind struct {
	name       string
	apiVersion string
	schema     *apiextensions.JSONSchemaProps
}

func readKind(file string) (resourceKind, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return resourceKind{}, fmt.Errorf("reading a CRD: %w", err)
	}

	var crd apiextensions.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return resourceKind{}, fmt.Errorf("decoding %s: %w", file, err)
	}

	for _, version := range crd.Spec.Versions {
		if version.Storage {
			return resourceKind{
				name:       crd.Spec.Names.Kind,
				apiVersion: crd.Spec.Group + "/" + version.Name,
				schema:     version.Schema.OpenAPIV3Schema,
			}, nil
		}
	}
	return resourceKind{}, fmt.Errorf("%s has no storage version", file)
}

func (k resourceKind) page() string {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n`%s`. %s\n", k.name, k.apiVersion, oneLine(k.schema.Description))
	for _, part := range []string{"spec", "status"} {
		fmt.Fprintf(&page, "\n## %s\n\n| Field | Type | Rules | Meaning |\n|---|---|---|---|\n", part)
		writeRows(&page, "", k.schema.Properties[part])
	}
	return page.String()
}
