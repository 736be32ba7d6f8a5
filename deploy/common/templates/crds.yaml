{{- /* Here and not in crds/, which Helm never upgrades. Each is annotated to survive uninstalling. */}}
{{- if .Values.crds.enabled }}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
