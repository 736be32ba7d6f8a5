apiVersion: databases.spotahome.com/v1
kind: RedisFailover
metadata:
  name: shop
  namespace: spotahome-tutorial
spec:
  auth:
    secretPath: shop-auth
  sentinel:
    replicas: 3
  redis:
    replicas: 2
    hostNetwork: true
    customConfig:
      - maxmemory-policy allkeys-lru
    resources:
      limits: {memory: 256Mi}
