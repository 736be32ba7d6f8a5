kind: ClusterRole
rules:
  - apiGroups: ["", apps, batch, events.k8s.io, monitoring.coreos.com, infrastructure.vexxhost.cloud]
    resources: ["*"]
    verbs: ["*"]
