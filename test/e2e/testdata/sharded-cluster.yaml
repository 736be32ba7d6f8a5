# This has the fields that manifests for ucloud/redis-cluster-operator use.
apiVersion: redis.kun/v1alpha1
kind: DistributedRedisCluster
metadata:
  name: carts
  annotations:
    redis.kun/scope: cluster-scoped
spec:
  image: $IMAGE
  masterSize: 3
  clusterReplicas: 1
  serviceName: carts-svc
  monitor: {}
  storage:
    type: persistent-claim
    size: 1Gi
    class: standard
    deleteClaim: true
  config:
    appendfsync: everysec
    appendonly: "yes"
    # Redis 7 has renamed these two.
    hash-max-ziplist-entries: "256"
    zset-max-ziplist-value: "64"
    maxmemory-policy: noeviction
    notify-keyspace-events: ""
    tcp-keepalive: "0"
    timeout: "0"
