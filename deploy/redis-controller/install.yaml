# Generated from the chart's defaults. DO NOT EDIT.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: redis-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: redis-controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: redis-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: redis-controller
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - delete
    - get
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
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
    - apps
    resources:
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
    - batch
    resources:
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
    - discovery.k8s.io
    resources:
    - endpointslices
    verbs:
    - list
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
    - redis.kun
    resources:
    - distributedredisclusters
    - redisclusters
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - redis.kun
    resources:
    - distributedredisclusters/status
    - redisclusterbackups/status
    - redisclusters/status
    verbs:
    - update
  - apiGroups:
    - redis.kun
    resources:
    - redisclusterbackups
    verbs:
    - create
    - delete
    - get
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: redis-controller-view
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [redis.kun]
    resources: [distributedredisclusters]
    verbs: ["get","list","watch"]
  - apiGroups: [redis.kun]
    resources: [redisclusterbackups]
    verbs: ["get","list","watch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: redis-controller-edit
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [redis.kun]
    resources: [distributedredisclusters]
    verbs: ["get","list","watch","create","update","patch","delete","deletecollection"]
  - apiGroups: [redis.kun]
    resources: [redisclusterbackups]
    verbs: ["get","list","watch","create","update","patch","delete","deletecollection"]
  - apiGroups: [redis.kun]
    resources: [redisclusters]
    verbs: ["get","list","watch","create","update","patch","delete","deletecollection"]
  - apiGroups: [redis.kun]
    resources: [redisclusters/scale]
    verbs: [get, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: redis-controller
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: redis-controller
subjects:
  - kind: ServiceAccount
    name: redis-controller
    namespace: "flotilla-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: redis-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [redis-controller.flotilla.dev]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: redis-controller-leader-election
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: redis-controller-leader-election
subjects:
  - kind: ServiceAccount
    name: redis-controller
    namespace: "flotilla-system"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis-controller
  namespace: "flotilla-system"
  labels:
    app.kubernetes.io/instance: redis-controller
    app.kubernetes.io/name: redis-controller
    app.kubernetes.io/part-of: flotilla
    app.kubernetes.io/version: 0.0.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: redis-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: redis-controller
        app.kubernetes.io/name: redis-controller
        app.kubernetes.io/part-of: flotilla
        app.kubernetes.io/version: 0.0.0
    spec:
      serviceAccountName: redis-controller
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
              app.kubernetes.io/name: redis-controller
      containers:
        - name: controller
          image: "ghcr.io/flotilla/flotilla/redis-controller:0.0.0"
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
