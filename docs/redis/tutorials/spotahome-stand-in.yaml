# Real Redis servers and Sentinels under the names that spotahome's operator gives a RedisFailover called "shop".
# The operator itself is not here.
apiVersion: v1
kind: Secret
metadata:
  name: shop-auth
stringData:
  password: only-for-the-tutorial
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rfr-shop
spec:
  replicas: 2
  serviceName: rfr-shop
  selector:
    matchLabels: {app: rfr-shop}
  template:
    metadata:
      labels: {app: rfr-shop}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: redis
          image: REPOSITORY/redis-tools:dev
          command:
            - sh
            - -ec
            - |
              set -- --dir /tmp --requirepass only-for-the-tutorial --masterauth only-for-the-tutorial
              if [ "$HOSTNAME" != rfr-shop-0 ]; then
                set -- "$@" --replicaof rfr-shop-0.rfr-shop 6379
              fi
              exec redis-server "$@"
          ports: [{name: redis, containerPort: 6379}]
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rfs-shop
spec:
  replicas: 3
  selector:
    matchLabels: {app: rfs-shop}
  template:
    metadata:
      labels: {app: rfs-shop}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: sentinel
          image: REPOSITORY/redis-tools:dev
          command:
            - sh
            - -ec
            - |
              until master=$(getent hosts rfr-shop-0.rfr-shop); do sleep 1; done
              echo "sentinel monitor mymaster ${master%% *} 6379 2" >/tmp/sentinel.conf
              echo "sentinel auth-pass mymaster only-for-the-tutorial" >>/tmp/sentinel.conf
              exec redis-server /tmp/sentinel.conf --sentinel --protected-mode no
          ports: [{name: sentinel, containerPort: 26379}]
          readinessProbe:
            tcpSocket: {port: sentinel}
            periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: rfr-shop
spec:
  clusterIP: None
  selector: {app: rfr-shop}
---
apiVersion: v1
kind: Service
metadata:
  name: rfs-shop
spec:
  selector: {app: rfs-shop}
  ports: [{name: sentinel, port: 26379}]
---
apiVersion: v1
kind: Service
metadata:
  name: rfrm-shop
spec:
  selector: {statefulset.kubernetes.io/pod-name: rfr-shop-0}
  ports: [{name: redis, port: 6379, targetPort: redis}]
---
apiVersion: v1
kind: Service
metadata:
  name: rfrs-shop
spec:
  selector: {statefulset.kubernetes.io/pod-name: rfr-shop-1}
  ports: [{name: redis, port: 6379, targetPort: redis}]
