package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/test/internal/harness"
)

var (
	flagLine = regexp.MustCompile(`(?m)^  (-\S+)`)
	// The libraries' other metrics appear only after certain events, so they are left out.
	metricLine = regexp.MustCompile(`(?m)^# TYPE ((?:flotilla|arangodb|controller_runtime_reconcile)_\S+ \S+)`)
)

// surface lists what programs can depend on in an installed controller, whose chart is in the tree at root.
func surface(controller harness.Controller, root string) []string {
	GinkgoHelper()
	leader := controller.Leader()
	chart := filepath.Join(root, "deploy", controller.Release(), "chart")

	help := harness.KubectlIn(harness.System, "exec", leader.Name, "--", "/"+controller.Release(), "--help")
	metricsPath := fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:8080/proxy/metrics", harness.System, leader.Name)
	metrics := harness.Kubectl("get", "--raw", metricsPath)
	var values map[string]any
	Expect(yaml.Unmarshal([]byte(harness.MustRun("helm", "show", "values", chart)), &values)).To(Succeed())

	return slices.Concat(
		withKind("flag", firstCaptures(flagLine, help)),
		withKind("metric", firstCaptures(metricLine, metrics)),
		withKind("value", valuePaths("", values)),
		withKind("field", liveFields(filepath.Join(chart, "generated", "crds"))),
	)
}

// withKind puts a word before each name. There has to be at least one.
func withKind(kind string, names []string) []string {
	GinkgoHelper()
	Expect(names).NotTo(BeEmpty(), "no %s was found", kind)

	var prefixed []string
	for _, name := range names {
		prefixed = append(prefixed, kind+" "+name)
	}
	return prefixed
}

func firstCaptures(pattern *regexp.Regexp, text string) []string {
	var captures []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		captures = append(captures, match[1])
	}
	return captures
}

// valuePaths returns the dotted path of each key in a chart's values.
func valuePaths(prefix string, values map[string]any) []string {
	var paths []string
	for key, value := range values {
		paths = append(paths, prefix+key)
		if nested, isMap := value.(map[string]any); isMap {
			paths = append(paths, valuePaths(prefix+key+".", nested)...)
		}
	}
	return paths
}

// liveFields returns the fields of the CRDs in a folder. It reads the CRDs from the cluster, which also shows
// that the chart has upgraded them.
func liveFields(folder string) []string {
	GinkgoHelper()
	files, err := os.ReadDir(folder)
	Expect(err).NotTo(HaveOccurred())

	var fields []string
	for _, file := range files {
		live := harness.Kubectl("get", "--output", "json", "--filename", filepath.Join(folder, file.Name()))
		var crd apiextensions.CustomResourceDefinition
		Expect(yaml.Unmarshal([]byte(live), &crd)).To(Succeed())

		for _, version := range crd.Spec.Versions {
			if version.Served {
				root := crd.Spec.Names.Kind + "/" + version.Name
				fields = append(fields, schemaFields(root, version.Schema.OpenAPIV3Schema)...)
			}
		}
	}
	return fields
}

// schemaFields returns the path and type of each field, since a change of type breaks clients as a removal does.
func schemaFields(path string, schema *apiextensions.JSONSchemaProps) []string {
	fields := []string{path + " " + schema.Type}
	if schema.Type == "" {
		// A field without a type takes text too.
		fields = append(fields, path+" string")
	}
	for name, property := range schema.Properties {
		fields = append(fields, schemaFields(path+"."+name, &property)...)
	}
	if schema.Items != nil {
		fields = append(fields, schemaFields(path+"[]", schema.Items.Schema)...)
	}
	if extra := schema.AdditionalProperties; extra != nil && extra.Schema != nil {
		fields = append(fields, schemaFields(path+".*", extra.Schema)...)
	}
	return fields
}
