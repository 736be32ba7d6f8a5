{{- /*
These add the chart's kinds to the built-in roles view, edit and admin. Two kinds are treated differently:
a RedisCluster can hold a password, and an OpenStack cloud can too, and also manages the nodes.
*/}}
{{- if and (.Values.userRoles).enabled (not .Values.namespaces) }}
{{- $verbs := dict "view" (list "get" "list" "watch") }}
{{- $_ := set $verbs "edit" (list "get" "list" "watch" "create" "update" "patch" "delete" "deletecollection") }}
{{- $withheld := dict "view" (list "redisclusters" "openstacks") "edit" (list "openstacks") }}
{{- range $role := list "view" "edit" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "flotilla.name" $ }}-{{ $role }}
  labels: {{- include "flotilla.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  {{- range $path, $_ := $.Files.Glob "generated/crds/*.yaml" }}
  {{- $crd := ($.Files.Get $path | fromYaml).spec }}
  {{- if and (eq $crd.scope "Namespaced") (not (has $crd.names.plural (get $withheld $role))) }}
  - apiGroups: [{{ $crd.group }}]
    resources: [{{ $crd.names.plural }}]
    verbs: {{ get $verbs $role | toJson }}
  {{- if and (eq $role "edit") (index $crd.versions 0).subresources.scale }}
  - apiGroups: [{{ $crd.group }}]
    resources: [{{ $crd.names.plural }}/scale]
    verbs: [get, update, patch]
  {{- end }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
