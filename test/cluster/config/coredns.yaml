# kubeadm's Corefile, as a cluster made with Kubernetes 1.30 has it. Later ones add two lines that
# exempt cluster.local from the cache. conda-forge's CoreDNS cannot parse those, and without them a
# pod's old address lasts for up to 30 s, which is the harder case.
apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
  namespace: kube-system
data:
  Corefile: |
    .:53 {
        errors
        health {
           lameduck 5s
        }
        ready
        kubernetes cluster.local in-addr.arpa ip6.arpa {
           pods insecure
           fallthrough in-addr.arpa ip6.arpa
           ttl 30
        }
        prometheus :9153
        forward . /etc/resolv.conf {
           max_concurrent 1000
        }
        cache 30
        loop
        reload
        loadbalance
    }
