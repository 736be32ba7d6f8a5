apiVersion: redis.kun/v1beta1
kind: RedisCluster
metadata:
  name: carts
  namespace: shop
spec:
  config:
    appendonly: "yes"
  image: redis:7.2.4-alpine
  import:
    passwordSecretRef:
      key: password
      name: carts-auth
    sentinel:
      address: rfs-carts.shop.svc:26379
      masterName: mymaster
  passwordSecretRef:
    key: password
    name: carts-auth
  sentinel:
    replicas: 3
  services:
    aliases:
    - name: rfs-carts
      role: sentinel
    - name: rfrm-carts
      role: master
    - name: rfrs-carts
      role: replicas
  size: 3
  storage:
    keepAfterDeletion: false
    persistentVolumeClaim:
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 2Gi
