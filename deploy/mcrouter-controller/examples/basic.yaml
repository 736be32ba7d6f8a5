# A router over servers that you list, here the shards of the Memcached example.
# Clients connect to mcrouter-example:11211.
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Mcrouter
metadata:
  name: example
spec:
  replicas: 1
  route: PoolRoute|default
  pools:
    default:
      servers:
        - memcached-example-0.memcached-example:11211
        - memcached-example-1.memcached-example:11211
