apiVersion: v1
kind: Namespace
metadata:
  name: flotilla-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
