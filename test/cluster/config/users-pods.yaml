# The specs' own clients and servers stand for the user's applications, which have policies of their own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: users-pods}
spec:
  podSelector:
    matchExpressions:
      - {key: flotilla.dev/controller, operator: DoesNotExist}
      - {key: app.kubernetes.io/managed-by, operator: NotIn, values: [kubectl-flotilla]}
  policyTypes: [Ingress, Egress]
  ingress: [{}]
  egress: [{}]
