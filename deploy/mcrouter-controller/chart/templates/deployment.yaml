{{- /* Generated from deploy/common/templates/deployment.yaml. DO NOT EDIT. */}}
{{- /* `helm upgrade --reuse-values` brings no defaults for values that are new. */}}
{{- $metrics := .Values.metrics | default dict }}
{{- if and (or $metrics.tlsSecretName $metrics.tokenSecretName) (not $metrics.protected) }}
{{- fail "metrics.tlsSecretName and metrics.tokenSecretName need metrics.protected: true" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "flotilla.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "flotilla.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "flotilla.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "flotilla.name" . }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "securityContext" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "flotilla.selector" . | nindent 14 }}
      containers:
        - name: controller
          image: {{ include "flotilla.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --leader-elect
            - --log-level={{ .Values.logLevel }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- if (.Values.networkPolicy).enabled }}
            - --start-delay=5s
            {{- end }}
            {{- with .Values.imageMirror }}
            - {{ printf "--image-mirror=%s" . | quote }}
            {{- end }}
            {{- if $metrics.protected }}
            - --metrics-token-file=/metrics/token
            {{- if $metrics.tlsSecretName }}
            - --metrics-cert-dir=/metrics
            {{- end }}
            {{- end }}
            {{- range $name, $image := .Values.defaultImages }}
            {{- with $image }}
            - {{ printf "--%s-image=%s" (kebabcase $name) . | quote }}
            {{- end }}
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- range $name, $value := . }}
            {{- if eq (toString $value) "{{ .Release.Namespace }}" }}
            {{- /* So that it stays right when Kustomize changes the namespace. */}}
            - {name: {{ quote $name }}, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            {{- else }}
            - {name: {{ quote $name }}, value: {{ tpl (toString $value) $ | quote }}}
            {{- end }}
            {{- end }}
          {{- end }}
          {{- with .Values.secretName }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # A drain evicts the controller together with pods that it has to see off.
            preStop:
              sleep: {seconds: 2}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if $metrics.protected }}
          volumeMounts:
            - {name: metrics, mountPath: /metrics, readOnly: true}
      volumes:
        - name: metrics
          projected:
            sources:
              - secret:
                  name: {{ include "flotilla.tokenSecret" . | quote }}
                  items: [{key: token, path: token}]
              {{- with $metrics.tlsSecretName }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
              {{- end }}
      {{- end }}
