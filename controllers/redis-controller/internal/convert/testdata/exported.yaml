apiVersion: v1
items:
- apiVersion: v1
  data:
    password: aHVudGVyMg==
  kind: Secret
  metadata:
    name: carts-auth
    namespace: shop
- apiVersion: databases.spotahome.com/v1
  kind: RedisFailover
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"databases.spotahome.com/v1","kind":"RedisFailover"}
    creationTimestamp: "2024-05-01T09:30:00Z"
    generation: 4
    managedFields:
    - apiVersion: databases.spotahome.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec: {}
      manager: kubectl
      operation: Update
    name: carts
    namespace: shop
    resourceVersion: "81723"
    uid: 0b0f6c1e-5a52-4d0c-9f0e-3c1d2a7b8e90
  spec:
    auth:
      secretPath: carts-auth
    redis:
      affinity: {}
      customConfig:
      - appendonly yes
      exporter:
        enabled: false
      hostNetwork: false
      image: redis:7.2.4-alpine
      resources: {}
      serviceAnnotations: {}
      storage:
        persistentVolumeClaim:
          metadata: {}
          spec:
            accessModes:
            - ReadWriteOnce
            resources:
              requests:
                storage: 2Gi
          status: {}
    sentinel:
      configCopy: {}
      replicas: 3
  status:
    state: Healthy
kind: List
metadata:
  resourceVersion: ""
