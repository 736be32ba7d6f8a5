package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// kubernetesFields have types that Kubernetes documents, so their own fields are not listed.
var kubernetesFields = []string{
	"affinity", "conditions", "containerSecurityContext", "env", "imagePullSecrets", "metadata",
	"persistentVolumeClaim", "resources", "securityContext", "toleRations", "tolerations",
	"topologySpreadConstraints", "volumeMounts", "volumes",
}

// podSettings are the same in every workload, so one row links to their page.
var podSettings = []string{
	"affinity", "containerSecurityContext", "env", "imagePullPolicy", "imagePullSecrets", "nodeSelector",
	"podAnnotations", "podLabels", "priorityClassName", "resources", "securityContext", "tolerations",
	"topologySpreadConstraints", "volumeMounts", "volumes",
}

// writeRows writes a row for each field of an object, and of the objects inside it. prefix is the object's path.
func writeRows(page *strings.Builder, prefix string, object apiextensions.JSONSchemaProps) {
	_, isWorkload := object.Properties["topologySpreadConstraints"]

	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		if isWorkload && slices.Contains(podSettings, name) {
			continue
		}

		field := object.Properties[name]
		element, suffix := elementOf(field)
		path := prefix + name + suffix
		rules := describeRules(field, slices.Contains(object.Required, name))
		fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", path, cmp.Or(element.Type, "any"), rules, oneLine(field.Description))

		if !slices.Contains(kubernetesFields, name) {
			writeRows(page, path+".", element)
		}
	}

	if isWorkload {
		const row = "| `%s...` | | | The [pod settings](../common.md#pod-settings) |\n"
		fmt.Fprintf(page, row, strings.TrimSuffix(prefix, "."))
	}
}

// elementOf returns the schema of the elements of a list or map, and what marks them in a path.
// For any other field, it returns the field itself.
func elementOf(field apiextensions.JSONSchemaProps) (element apiextensions.JSONSchemaProps, suffix string) {
	if field.Items != nil {
		return *field.Items.Schema, "[]"
	}
	if values := field.AdditionalProperties; values != nil && values.Schema != nil {
		return *values.Schema, ".*"
	}
	return field, ""
}

func describeRules(field apiextensions.JSONSchemaProps, required bool) string {
	var rules []string
	if required {
		rules = append(rules, "required")
	}
	if field.Default != nil {
		rules = append(rules, "default `"+string(field.Default.Raw)+"`")
	}

	var choices []string
	for _, choice := range field.Enum {
		choices = append(choices, "`"+strings.Trim(string(choice.Raw), `"`)+"`")
	}
	if len(choices) > 0 {
		rules = append(rules, strings.Join(choices, " or "))
	}

	if field.Minimum != nil {
		rules = append(rules, fmt.Sprintf("from %.0f", *field.Minimum))
	}
	if field.Maximum != nil {
		rules = append(rules, fmt.Sprintf("to %.0f", *field.Maximum))
	}
	if limit := cmp.Or(field.MaxLength, field.MaxItems, field.MaxProperties); limit != nil {
		rules = append(rules, fmt.Sprint("length to ", *limit))
	}
	return strings.Join(rules, ", ")
}

// oneLine makes a description fit into a cell of a Markdown table.
func oneLine(text string) string {
	escape := strings.NewReplacer("|", `\|`, "<", `\<`)
	return escape.Replace(strings.Join(strings.Fields(text), " "))
}
