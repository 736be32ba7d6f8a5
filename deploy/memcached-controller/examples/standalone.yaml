# Shards with no router, for clients that spread keys over status.servers themselves.
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Memcached
metadata:
  name: standalone
spec:
  shardMegabytes: 64
  router:
    enabled: false
