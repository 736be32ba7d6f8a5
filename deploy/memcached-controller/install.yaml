# Generated from the chart's defaults. DO NOT EDIT.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: memcached-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: memcached-controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: memcached-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: memcached-controller
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups:
    - ""
    resources:
    - namespaces
    - persistentvolumeclaims
    - secrets
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - delete
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - pods/resize
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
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
    - apps
    resources:
    - deployments
    verbs:
    - delete
    - get
  - apiGroups:
    - apps
    resources:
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
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - list
    - patch
  - apiGroups:
    - infrastructure.vexxhost.cloud
    resources:
    - mcrouters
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
    - memcacheds
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - infrastructure.vexxhost.cloud
    resources:
    - memcacheds/status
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: memcached-controller-view
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [infrastructure.vexxhost.cloud]
    resources: [memcacheds]
    verbs: ["get","list","watch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: memcached-controller-edit
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [infrastructure.vexxhost.cloud]
    resources: [memcacheds]
    verbs: ["get","list","watch","create","update","patch","delete","deletecollection"]
  - apiGroups: [infrastructure.vexxhost.cloud]
    resources: [memcacheds/scale]
    verbs: [get, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: memcached-controller
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: memcached-controller
subjects:
  - kind: ServiceAccount
    name: memcached-controller
    namespace: "flotilla-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: memcached-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [memcached-controller.flotilla.dev]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: memcached-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: memcached-controller-leader-election
subjects:
  - kind: ServiceAccount
    name: memcached-controller
    namespace: "flotilla-system"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: memcached-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: memcached-controller
    app.kubernetes.io/name: memcached-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: memcached-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: memcached-controller
        app.kubernetes.io/name: memcached-controller
        app.kubernetes.io/part-of: flotilla
        app.kubernetes.io/version: 0.0.0
    spec:
      serviceAccountName: memcached-controller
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
              app.kubernetes.io/name: memcached-controller
      containers:
        - name: controller
          image: "ghcr.io/flotilla/flotilla/memcached-controller:0.0.0"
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
