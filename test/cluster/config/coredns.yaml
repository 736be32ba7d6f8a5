# conda-forge's CoreDNS is too old for kubeadm's Corefile, and a sealed cluster has nowhere to forward to.
apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
  namespace: kube-system
data:
  Corefile: |
    .:53 {
        errors
        health
        ready
        kubernetes cluster.local in-addr.arpa ip6.arpa
    }
