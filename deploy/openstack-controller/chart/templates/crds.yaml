{{- /* Generated from deploy/common/templates/crds.yaml. DO NOT EDIT. */}}
{{- /* Here and not in crds/, which Helm never upgrades. Each is annotated to survive uninstalling. */}}
{{- if .Values.crds.enabled }}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
