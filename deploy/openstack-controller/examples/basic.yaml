apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: OpenStack
metadata:
  name: example
spec:
  # {} is enough for each. One worker, and small caches, suit a laptop.
  keystone: {workers: 1}
  placement: {workers: 1}
  glance: {workers: 1}
  barbican: {workers: 1}
  heat: {workers: 1}
  horizon: {workers: 1}
  cache: {replicas: 1, megabytes: 32}
