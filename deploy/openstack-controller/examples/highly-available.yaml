# Needs three nodes, and a storage class that can give Glance a volume which they share.
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: OpenStack
metadata:
  name: example
spec:
  highAvailability: true
  keystone: {}
  placement: {}
  glance:
    storage: {accessMode: ReadWriteMany}
