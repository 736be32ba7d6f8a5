# Real Redis servers under the names that Bitnami's chart gives a release called "shop". This is not the chart.
apiVersion: v1
kind: Secret
metadata:
  name: shop-redis
stringData:
  redis-password: only-for-the-tutorial
---
apiVersion: v1
kind: Pod
metadata:
  name: shop-redis-master-0
  labels: {app: shop-redis, role: master}
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: redis
      image: REPOSITORY/redis-tools:dev
      args: [redis-server, --dir, /tmp, --requirepass, only-for-the-tutorial, --rename-command, FLUSHALL, ""]
      ports: [{name: redis, containerPort: 6379}]
      readinessProbe:
        tcpSocket: {port: redis}
        periodSeconds: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: shop-redis-replicas-0
  labels: {app: shop-redis, role: replica}
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: redis
      image: REPOSITORY/redis-tools:dev
      command:
        - sh
        - -ec
        - |
          exec redis-server --dir /tmp --requirepass only-for-the-tutorial --masterauth only-for-the-tutorial \
            --replicaof shop-redis-master 6379
      ports: [{name: redis, containerPort: 6379}]
---
apiVersion: v1
kind: Service
metadata:
  name: shop-redis-master
spec:
  selector: {app: shop-redis, role: master}
  ports: [{name: tcp-redis, port: 6379, targetPort: redis}]
---
apiVersion: v1
kind: Service
metadata:
  name: shop-redis-replicas
spec:
  selector: {app: shop-redis, role: replica}
  ports: [{name: tcp-redis, port: 6379, targetPort: redis}]
