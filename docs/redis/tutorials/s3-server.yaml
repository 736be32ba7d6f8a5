# An S3 server for the tutorial. It keeps its data only as long as its pod, and has the access key "id" and "key".
apiVersion: v1
kind: Pod
metadata:
  name: s3
  labels: {app: s3}
spec:
  terminationGracePeriodSeconds: 1
  # The server would take the variable S3_PORT for one of its flags.
  enableServiceLinks: false
  containers:
    - name: s3
      image: REPOSITORY/seaweedfs:dev
      workingDir: /tmp
      command:
        - sh
        - -ec
        - |
          echo '{"identities": [{"name": "tutorial", "actions": ["Admin"],
            "credentials": [{"accessKey": "id", "secretKey": "key"}]}]}' >/tmp/s3.json
          exec weed server -dir=/tmp -ip=127.0.0.1 -ip.bind=0.0.0.0 -master.volumeSizeLimitMB=64 -volume.max=30 \
            -s3 -s3.config=/tmp/s3.json
      readinessProbe:
        tcpSocket: {port: 8333}
        periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: s3
spec:
  selector: {app: s3}
  ports: [{port: 8333}]
