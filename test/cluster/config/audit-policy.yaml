# One line for each write by a controller, so that tests can count them. Lease renewals never stop.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted, Panic]
rules:
  - level: None
    resources:
      - group: coordination.k8s.io
        resources: [leases]
  - level: Metadata
    userGroups: ["system:serviceaccounts:flotilla-system"]
    verbs: [create, update, patch, delete, deletecollection]
