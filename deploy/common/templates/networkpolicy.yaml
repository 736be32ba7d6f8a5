{{- if (.Values.networkPolicy).enabled }}
{{- $egress := .Values.networkPolicy.egress | default dict }}
{{- /* OpenShift's DNS pods listen on 5353. */}}
{{- $dns := "{ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 5353, protocol: UDP}, {port: 5353}]}" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "flotilla.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "flotilla.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $egress.enabled }}, Egress{{ end }}]
  ingress:
    - ports: [{port: metrics}]
      from: {{- .Values.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toYaml | nindent 8 }}
  {{- if $egress.enabled }}
  egress:
    - {{ $dns }}
    - ports: [{port: 443}, {port: 6443}]
      {{- with $egress.apiServers }}
      to: {{- toYaml . | nindent 8 }}
      {{- end }}
    - to:
        - namespaceSelector: {}
          podSelector:
            matchExpressions: [{key: flotilla.dev/controller, operator: Exists}]
    {{- with $egress.fromController }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- range .Values.networkPolicy.workloadNamespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "flotilla.name" $ }}-workloads
  namespace: {{ quote . }}
  labels: {{- include "flotilla.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      flotilla.dev/controller: {{ trimSuffix "-controller" $.Chart.Name }}
  policyTypes: [Ingress{{ if $egress.enabled }}, Egress{{ end }}]
  ingress:
    - from:
        - podSelector: {}
        # Every controller, since memcached-controller also asks the routers.
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote $.Release.Namespace }}}
          podSelector:
            matchLabels: {app.kubernetes.io/part-of: flotilla}
        {{- with $.Values.networkPolicy.workloadsFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    # The exporters. Given only names that no pod has, kube-router would open every port.
    - ports: [{port: 9121}, {port: 9150}, {port: 9442}, {port: 9474}, {port: 15692}]
      from: {{- $.Values.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toYaml | nindent 8 }}
  {{- if $egress.enabled }}
  egress:
    - {{ $dns }}
    - to: [{podSelector: {}}]
    {{- with $egress.fromWorkloads }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- if and $egress.enabled (has $.Chart.Name (list "redis-controller" "openstack-controller")) }}
---
# The pods of `kubectl flotilla cli`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "flotilla.name" $ }}-clients
  namespace: {{ quote . }}
  labels: {{- include "flotilla.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/managed-by: kubectl-flotilla}
  policyTypes: [Egress]
  egress:
    - {{ $dns }}
    - to: [{podSelector: {}}]
    {{- with $egress.fromWorkloads }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
