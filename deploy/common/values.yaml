# Replicas beyond the first stand by, and take over through a Lease.
replicas: 2

# A registry, with an optional path, that takes the place of the registry of the controller's
# image and of every default image. memcached:1.6 becomes <imageMirror>/library/memcached:1.6.
imageMirror: ""

# The namespaces to watch, each with a plain Role. Empty means all, with a ClusterRole.
namespaces: []

# debug, info or error.
logLevel: info

crds:
  # Install and upgrade the CRDs with the chart. Uninstalling always leaves them.
  enabled: true

monitoring:
  # Add a PodMonitor for the controller, if its CRD exists when the chart is installed.
  enabled: true
  labels: {}

metrics:
  # Serve metrics over HTTPS, and only to the bearer of a token. The PodMonitor sends it.
  protected: false
  # A Secret with the key token. Empty, the chart makes one, which changes whenever the chart
  # is rendered without a cluster, as by Argo CD.
  tokenSecretName: ""
  # A Secret with tls.crt, tls.key and ca.crt, for the name <chart name>.<namespace>.svc.
  # Empty, the certificate is self-signed and the PodMonitor does not verify it.
  tlsSecretName: ""

networkPolicy:
  # Admit to the controller's pods nothing but scrapes of their metrics.
  enabled: false
  # Who may scrape, as NetworkPolicy peers. Empty means every pod of the cluster.
  metricsFrom: []
  # In these namespaces, also admit to this controller's workloads nothing but pods of the
  # same namespace, Flotilla's controllers, and the peers in workloadsFrom.
  workloadNamespaces: []
  workloadsFrom: []
  egress:
    # Also say where the pods may connect to, as a default-deny policy for egress requires.
    # The controller may reach DNS, the API server and Flotilla's workloads. The workloads
    # may reach DNS and their own namespace.
    enabled: false
    # The API servers, as NetworkPolicy peers. Empty means ports 443 and 6443 of any address.
    apiServers: []
    # More egress rules, such as for a syncmaster, an external database or a bucket.
    fromController: []
    fromWorkloads: []

resources:
  requests:
    cpu: 10m
    memory: 64Mi
  limits:
    memory: 1Gi

securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

# Labels for every object of the chart except the CRDs, and for the controller's pods.
commonLabels: {}

serviceAccount:
  annotations: {}

userRoles:
  # Lets the built-in roles view, edit and admin use this controller's kinds. It has no effect with namespaces.
  enabled: true

imagePullSecrets: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
