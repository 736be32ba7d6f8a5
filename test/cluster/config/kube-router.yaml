# kube-router, only as the firewall that enforces NetworkPolicies.
apiVersion: v1
kind: ServiceAccount
metadata: {name: kube-router, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kube-router}
rules:
  - apiGroups: [""]
    resources: [endpoints, namespaces, nodes, pods, services]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io, networking.k8s.io]
    resources: [endpointslices, networkpolicies]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kube-router}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kube-router}
subjects: [{kind: ServiceAccount, name: kube-router, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-router, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: kube-router}
  template:
    metadata:
      labels: {app: kube-router}
    spec:
      serviceAccountName: kube-router
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - name: kube-router
          image: localhost/flotilla/kube-router:dev
          args:
            - --run-firewall=true
            - --run-router=false
            - --run-service-proxy=false
            - --enable-cni=false
            - --service-cluster-ip-range=10.96.0.0/16
          env: [{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          resources: {requests: {cpu: 250m}}
          securityContext: {privileged: true}
          readinessProbe: {httpGet: {path: /healthz, port: 20244}, periodSeconds: 2}
          volumeMounts: [{name: lock, mountPath: /run/xtables.lock}]
      volumes: [{name: lock, hostPath: {path: /run/xtables.lock, type: FileOrCreate}}]
