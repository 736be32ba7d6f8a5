# A master, two replicas and three Sentinels. Clients ask redis-sentinel-example:26379 for
# "mymaster", or connect to redis-master-example:6379.
apiVersion: redis.kun/v1beta1
kind: RedisCluster
metadata:
  name: example
spec:
  resources:
    limits: {memory: 256Mi}
  exporter:
    enabled: true
  storage:
    persistentVolumeClaim:
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
