apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: OpenStack
metadata:
  name: example
spec:
  keystone: {}
  glance: {}
