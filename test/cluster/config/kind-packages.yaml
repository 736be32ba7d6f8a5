# What the package route adds to kind.yaml.
featureGates:
  # Lets the kubelet carry on when it may not lower its OOM score.
  KubeletInUserNamespace: true
networking:
  # kind's network plugin comes only as an image; pod-network.sh takes its place.
  disableDefaultCNI: true
  # Pods would inherit podman's search domain otherwise.
  dnsSearch: []
kubeadmConfigPatches:
  - |
    kind: ClusterConfiguration
    etcd:
      local:
        imageTag: "@ETCD_TAG@"
