# Two shards of 64 MiB behind two routers. Clients connect to mcrouter-memcached-example:11211.
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Memcached
metadata:
  name: example
spec:
  shardMegabytes: 64
