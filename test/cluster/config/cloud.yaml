# The namespace of `make cloud`, with a time server, so that chronyd asks nobody else.
apiVersion: v1
kind: Namespace
metadata: {name: cloud}
---
apiVersion: v1
kind: Service
metadata: {name: time, namespace: cloud}
spec:
  selector: {run: time}
  ports: [{protocol: UDP, port: 123, targetPort: 1123}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: time, namespace: cloud}
spec:
  selector: {matchLabels: {run: time}}
  template:
    metadata: {labels: {run: time}}
    spec:
      securityContext: {runAsUser: 65534}
      containers:
        - name: time
          image: localhost/flotilla/chronyd:dev
          # With -x, it never sets the clock.
          command: [chronyd, -d, -x, -U, port 1123, cmdport 0, bindcmdaddress /, pidfile /tmp/pid, local stratum 8, allow]
