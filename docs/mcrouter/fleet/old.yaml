# A stand-in for a fleet of mcrouters and its servers, for ../replacing.md.
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Memcached
metadata:
  name: servers
spec:
  shards: 3
  shardMegabytes: 64
  router:
    enabled: false
---
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Mcrouter
metadata:
  name: old
spec:
  podLabels:
    fleet: cache
  route: PoolRoute|main
  pools:
    main:
      servers:
        - shard-0-memcached-servers:11211
        - shard-1-memcached-servers:11211
        - shard-2-memcached-servers:11211
---
apiVersion: v1
kind: Service
metadata:
  name: cache
spec:
  selector:
    fleet: cache
  ports:
    - port: 11211
      targetPort: mcrouter
