# Generated from the chart's defaults. DO NOT EDIT.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: openstack-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: openstack-controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: openstack-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openstack-controller
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    - persistentvolumeclaims
    - secrets
    - services
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - create
    - get
  - apiGroups:
    - ""
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - create
    - delete
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods/status
    verbs:
    - patch
  - apiGroups:
    - apps
    resources:
    - daemonsets
    - deployments
    - statefulsets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - batch
    resources:
    - cronjobs
    - jobs
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - list
    - patch
  - apiGroups:
    - gateway.networking.k8s.io
    resources:
    - backendtlspolicies
    - httproutes
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - identity.openstack.org
    resources:
    - applicationcredentials
    - endpoints
    - services
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - identity.openstack.org
    resources:
    - applicationcredentials/status
    - endpoints/status
    - services/status
    verbs:
    - update
  - apiGroups:
    - infrastructure.vexxhost.cloud
    resources:
    - memcacheds
    - rabbitmqs
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - infrastructure.vexxhost.cloud
    resources:
    - openstacks
    verbs:
    - create
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - infrastructure.vexxhost.cloud
    resources:
    - openstacks/status
    - rabbitmqs/status
    verbs:
    - update
  - apiGroups:
    - monitoring.coreos.com
    resources:
    - podmonitors
    - prometheusrules
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - networking.k8s.io
    resources:
    - ingresses
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - traefik.io
    resources:
    - serverstransports
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openstack-controller-view
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [infrastructure.vexxhost.cloud]
    resources: [rabbitmqs]
    verbs: ["get","list","watch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openstack-controller-edit
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [infrastructure.vexxhost.cloud]
    resources: [rabbitmqs]
    verbs: ["get","list","watch","create","update","patch","delete","deletecollection"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: openstack-controller
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: openstack-controller
subjects:
  - kind: ServiceAccount
    name: openstack-controller
    namespace: "flotilla-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: openstack-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [openstack-controller.flotilla.dev]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: openstack-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: openstack-controller-leader-election
subjects:
  - kind: ServiceAccount
    name: openstack-controller
    namespace: "flotilla-system"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: openstack-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: openstack-controller
    app.kubernetes.io/name: openstack-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: openstack-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: openstack-controller
        app.kubernetes.io/name: openstack-controller
        app.kubernetes.io/part-of: flotilla
        app.kubernetes.io/version: 0.0.0
    spec:
      serviceAccountName: openstack-controller
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: openstack-controller
      containers:
        - name: controller
          image: "ghcr.io/flotilla/flotilla/openstack-controller:0.0.0"
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
            - --log-level=info
          env:
            - {name: "OPERATOR_NAMESPACE", valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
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
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
