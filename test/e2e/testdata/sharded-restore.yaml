# A backup and a restore, with the fields that manifests for ucloud/redis-cluster-operator use.
apiVersion: redis.kun/v1alpha1
kind: RedisClusterBackup
metadata:
  name: carts-backup
  annotations:
    redis.kun/scope: cluster-scoped
spec:
  image: tools-that-are-never-pulled:1
  redisClusterName: carts
  storageSecretName: backups
  s3:
    endpoint: $ENDPOINT
    bucket: backups
---
apiVersion: redis.kun/v1alpha1
kind: DistributedRedisCluster
metadata:
  name: carts-restored
  annotations:
    redis.kun/scope: cluster-scoped
spec:
  image: $IMAGE
  init:
    backupSource:
      name: carts-backup
      namespace: $NAMESPACE
