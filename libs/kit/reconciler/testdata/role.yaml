kind: ClusterRole
rules:
  - apiGroups: ["", apps, events.k8s.io, monitoring.coreos.com, infrastructure.vexxhost.cloud]
    resources: ["*"]
    verbs: ["*"]
