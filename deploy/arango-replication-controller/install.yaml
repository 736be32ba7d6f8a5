# Generated from the chart's defaults. DO NOT EDIT.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: arango-replication-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: arango-replication-controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: arango-replication-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: arango-replication-controller
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups:
    - ""
    resources:
    - namespaces
    - persistentvolumeclaims
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - database.arangodb.com
    resources:
    - arangodeployments
    verbs:
    - get
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - list
    - patch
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
    - replication.database.arangodb.com
    resources:
    - arangodeploymentreplications
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - replication.database.arangodb.com
    resources:
    - arangodeploymentreplications/status
    verbs:
    - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: arango-replication-controller-view
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [replication.database.arangodb.com]
    resources: [arangodeploymentreplications]
    verbs: ["get","list","watch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: arango-replication-controller-edit
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [replication.database.arangodb.com]
    resources: [arangodeploymentreplications]
    verbs: ["get","list","watch","create","update","patch","delete","deletecollection"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: arango-replication-controller
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: arango-replication-controller
subjects:
  - kind: ServiceAccount
    name: arango-replication-controller
    namespace: "flotilla-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: arango-replication-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [arango-replication-controller.flotilla.dev]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: arango-replication-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: arango-replication-controller-leader-election
subjects:
  - kind: ServiceAccount
    name: arango-replication-controller
    namespace: "flotilla-system"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: arango-replication-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: arango-replication-controller
    app.kubernetes.io/name: arango-replication-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: arango-replication-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: arango-replication-controller
        app.kubernetes.io/name: arango-replication-controller
        app.kubernetes.io/part-of: flotilla
        app.kubernetes.io/version: 0.0.0
    spec:
      serviceAccountName: arango-replication-controller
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
              app.kubernetes.io/name: arango-replication-controller
      containers:
        - name: controller
          image: "ghcr.io/flotilla/flotilla/arango-replication-controller:0.0.0"
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
            - --log-level=info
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
