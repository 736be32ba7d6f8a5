---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false,ServerSideApply=true
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: arangodeploymentreplications.replication.database.arangodb.com
spec:
  group: replication.database.arangodb.com
  names:
    categories:
    - flotilla
    kind: ArangoDeploymentReplication
    listKind: ArangoDeploymentReplicationList
    plural: arangodeploymentreplications
    shortNames:
    - arangorepl
    singular: arangodeploymentreplication
  preserveUnknownFields: false
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.incoming-synchronization.progress
      name: Progress
      type: number
    - jsonPath: .status.incoming-synchronization.lag
      name: Lag
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          ArangoDeploymentReplication keeps one ArangoDB cluster as a copy of another, by configuring
          their syncmasters. Deleting it stops the replication.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec describes the desired replication.
            properties:
              cancellation:
                description: cancellation says how deleting the resource stops the
                  replication.
                properties:
                  cleanUpSource:
                    description: |-
                      cleanUpSource makes the controller remove the source's entry for the destination, which a
                      forced stop leaves behind. The controller has to be able to reach the source for that.
                    type: boolean
                  ensureInSync:
                    description: |-
                      ensureInSync makes the source read-only and lets the destination catch up
                      before the stop. The default is true.
                    type: boolean
                  forceAfterTimeout:
                    description: |-
                      forceAfterTimeout forces the stop after timeoutSeconds even if the source is alive.
                      The destination never gets the writes that it has not yet received.
                    type: boolean
                  sourceReadOnly:
                    description: sourceReadOnly leaves the source read-only after
                      the stop. The default is false.
                    type: boolean
                  timeoutSeconds:
                    description: |-
                      timeoutSeconds is how long a clean stop may take. After that, the stop is forced if the
                      source is dead. Otherwise it continues, and the resource is Stalled. The default is 900.
                    format: int32
                    maximum: 86400
                    minimum: 1
                    type: integer
                type: object
              destination:
                description: destination is the cluster that becomes the copy. All
                  of its data is overwritten.
                properties:
                  auth:
                    description: |-
                      auth names the credentials. The controller logs in with the first of these that it has:
                      the user, the ArangoDeployment's JWT Secret, or the keyfile.
                    properties:
                      keyfileSecretName:
                        description: |-
                          keyfileSecretName names a Secret whose key tls.keyfile holds a client
                          certificate and its private key, in PEM.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      userSecretName:
                        description: |-
                          userSecretName names a Secret with the keys username and password. That user
                          must be allowed to write to the _system database.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                    type: object
                  deploymentName:
                    description: |-
                      deploymentName names an ArangoDeployment, which provides the address, the JWT
                      Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
                    maxLength: 253
                    pattern: ^[a-z0-9.-]*$
                    type: string
                  masterEndpoint:
                    description: masterEndpoint lists the https URLs of the syncmasters.
                      Any path in a URL is ignored.
                    items:
                      maxLength: 512
                      pattern: ^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls says how the syncmasters' certificate is verified.
                    properties:
                      caSecretName:
                        description: |-
                          caSecretName names a Secret whose key ca.crt holds the CA that signed the
                          syncmasters' certificate.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      insecureSkipVerify:
                        description: |-
                          insecureSkipVerify makes the controller trust any server that answers. Be careful with it
                          for the destination, because the controller sends the source's private key there.
                        type: boolean
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .auth.keyfileSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?auth.?keyfileSecretName.orValue("")
                    != ""
                - fieldPath: .tls.caSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("")
                    != "" || self.?tls.?insecureSkipVerify.orValue(false)
                - message: set deploymentName or masterEndpoint
                  rule: self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size()
                    > 0
                - fieldPath: .deploymentName
                  message: is immutable; delete the resource and make another
                  rule: 'has(self.deploymentName) && has(oldSelf.deploymentName) ?
                    self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("")
                    == "" && oldSelf.?deploymentName.orValue("") == ""'
              monitoring:
                description: monitoring controls the PrometheusRule.
                properties:
                  enabled:
                    description: |-
                      enabled set to false leaves both out. By default they are written whenever
                      their CRDs exist and the exporter runs.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: labels are added to both, for a Prometheus that selects
                      by label.
                    maxProperties: 64
                    type: object
                type: object
              resetFailedShards:
                description: resetFailedShards makes the destination synchronize each
                  failed shard from the start.
                type: boolean
              source:
                description: source is the cluster that is copied.
                properties:
                  auth:
                    description: |-
                      auth names the credentials. The controller logs in with the first of these that it has:
                      the user, the ArangoDeployment's JWT Secret, or the keyfile.
                    properties:
                      keyfileSecretName:
                        description: |-
                          keyfileSecretName names a Secret whose key tls.keyfile holds a client
                          certificate and its private key, in PEM.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      userSecretName:
                        description: |-
                          userSecretName names a Secret with the keys username and password. That user
                          must be allowed to write to the _system database.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                    type: object
                  deploymentName:
                    description: |-
                      deploymentName names an ArangoDeployment, which provides the address, the JWT
                      Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
                    maxLength: 253
                    pattern: ^[a-z0-9.-]*$
                    type: string
                  masterEndpoint:
                    description: masterEndpoint lists the https URLs of the syncmasters.
                      Any path in a URL is ignored.
                    items:
                      maxLength: 512
                      pattern: ^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls says how the syncmasters' certificate is verified.
                    properties:
                      caSecretName:
                        description: |-
                          caSecretName names a Secret whose key ca.crt holds the CA that signed the
                          syncmasters' certificate.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      insecureSkipVerify:
                        description: |-
                          insecureSkipVerify makes the controller trust any server that answers. Be careful with it
                          for the destination, because the controller sends the source's private key there.
                        type: boolean
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .auth.keyfileSecretName
                  message: 'is required: the destination shows this certificate to
                    the source'
                  rule: self.?auth.?keyfileSecretName.orValue("") != ""
                - fieldPath: .tls.caSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("")
                    != ""
                - message: set deploymentName or masterEndpoint
                  rule: self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size()
                    > 0
                - fieldPath: .deploymentName
                  message: is immutable; delete the resource and make another
                  rule: 'has(self.deploymentName) && has(oldSelf.deploymentName) ?
                    self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("")
                    == "" && oldSelf.?deploymentName.orValue("") == ""'
              suspend:
                description: |-
                  suspend stops the controller from changing anything. The replication continues,
                  and deleting the resource still stops it.
                type: boolean
            required:
            - destination
            - source
            type: object
            x-kubernetes-validations:
            - fieldPath: .destination.deploymentName
              message: must differ from the source
              rule: self.source.?deploymentName.orValue("") == "" || !has(self.destination.deploymentName)
                || self.source.deploymentName != self.destination.deploymentName
          status:
            default:
              observedGeneration: -1
            description: status is what the controller last observed.
            properties:
              cancel-failures:
                description: cancel-failures is never written. It is kept for clients
                  written for kube-arangodb.
                format: int32
                type: integer
              conditions:
                description: conditions include Ready, Reconciling and Stalled, as
                  kstatus reads them.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              destination:
                description: destination is always empty. It is kept for clients written
                  for kube-arangodb.
                type: object
              endpoint:
                description: endpoint is the URL of the destination's first syncmaster.
                type: string
              images:
                description: |-
                  images are the images in use. One that the spec does not name stays as it
                  is when the controller is upgraded.
                items:
                  description: Image records the image that one container of a resource
                    runs.
                  properties:
                    fromSpec:
                      description: fromSpec is true when the spec names the image,
                        and false for a kept default.
                      type: boolean
                    image:
                      description: image is the image reference.
                      maxLength: 512
                      type: string
                    name:
                      description: name is the container that runs the image.
                      maxLength: 63
                      type: string
                  required:
                  - image
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              incoming-synchronization:
                description: |-
                  incoming-synchronization is the progress that the destination reports. Small changes are
                  written at most once a minute, but the metrics are always current.
                properties:
                  allInSync:
                    description: allInSync is true when the replication and all its
                      shards are running.
                    type: boolean
                  databases:
                    additionalProperties:
                      description: Database is the progress of one database.
                      properties:
                        errors:
                          description: 'errors lists failed shards: up to 10 for each
                            database, and 30 in total.'
                          items:
                            description: ShardError describes a failed shard.
                            properties:
                              collection:
                                description: collection is the shard's collection.
                                type: string
                              message:
                                description: message is the error that the destination
                                  reports.
                                type: string
                              shard:
                                description: shard is the shard's index in the collection.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        shards-in-sync:
                          description: shards-in-sync counts the shards that are running.
                          format: int32
                          type: integer
                        shards-total:
                          description: shards-total counts the database's shards that
                            have a synchronization task.
                          format: int32
                          type: integer
                      type: object
                    description: |-
                      databases describes up to 32 databases. Those with failed or unfinished shards are
                      chosen first.
                    type: object
                  databasesOmitted:
                    description: databasesOmitted counts the databases that are left
                      out.
                    format: int32
                    type: integer
                  error:
                    description: error says why the destination does not answer.
                    type: string
                  lag:
                    description: 'lag is an upper bound on the delay of the slowest
                      shard: <1m, <5m, <15m, <1h or >=1h.'
                    type: string
                  progress:
                    description: progress is the fraction of shards that are running,
                      from 0 to 1.
                    type: number
                  shards:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: shards counts shards by state. A shard that has no
                      synchronization task yet is pending.
                    type: object
                  state:
                    description: |-
                      state is what the destination reports: inactive, initializing, initial-sync, running,
                      cancelling or failed. While the destination does not answer, state is unknown and the
                      figures are left out.
                    type: string
                  updatedAt:
                    description: updatedAt is when these figures last changed.
                    format: date-time
                    type: string
                type: object
              lastContact:
                description: |-
                  lastContact is when the destination last answered. It is set only while the
                  destination does not answer.
                format: date-time
                type: string
              lifecycle:
                description: lifecycle records what the controller has done, so that
                  it can resume after a restart.
                properties:
                  configuration:
                    description: |-
                      configuration is a hash of the source's URLs and certificates that the destination
                      was given. It shows when they have to be sent again.
                    type: string
                  destination:
                    description: |-
                      destination lists the URLs of the destination that this resource owns. No other
                      resource can manage that destination.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  overwriteSpent:
                    description: |-
                      overwriteSpent is true if the annotation flotilla.dev/overwrite was already set when the
                      resource became Held. The annotation then has no effect until it is removed and set again.
                    type: boolean
                  since:
                    description: since is when the step began.
                    format: date-time
                    type: string
                  source:
                    description: source lists the URLs of the source whose replication
                      this resource configured or adopted.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  step:
                    description: |-
                      step is Inherited, Held, Configuring, Replicating, Failed or Restarting. During a
                      deletion it is Draining, Stopping, Forcing or Thawing.
                    type: string
                  stop:
                    description: stop is the progress of stopping the replication.
                    properties:
                      barrier:
                        description: |-
                          barrier is the progress of making the source read-only: Requested, Placed, Frozen,
                          Complete or Stuck. While it is empty, the controller has not asked for that.
                        type: string
                      destinationSilentSince:
                        description: destinationSilentSince is when the destination
                          stopped answering the controller.
                        format: date-time
                        type: string
                      finished:
                        description: finished is true once the destination has reported
                          that it is inactive.
                        type: boolean
                      forceAccepted:
                        description: forceAccepted is true once the destination has
                          accepted a forced stop.
                        type: boolean
                      sent:
                        description: |-
                          sent is true if the stop request may have reached the destination. It is saved just
                          before the request is first sent.
                        type: boolean
                      sourceMode:
                        description: |-
                          sourceMode is the mode that the stop request asked for the source: default, which
                          is writable, or readonly.
                        type: string
                      sourceSilentSince:
                        description: sourceSilentSince is when the source stopped
                          answering the controller.
                        format: date-time
                        type: string
                      startedAt:
                        description: startedAt is when the controller saw the deletion.
                          The timeout counts from then.
                        format: date-time
                        type: string
                    type: object
                type: object
              observedGeneration:
                description: |-
                  observedGeneration is the generation that the conditions describe, or -1
                  before a controller has seen the resource.
                format: int64
                type: integer
              phase:
                description: |-
                  phase is Failed while the destination reports that the replication has failed, and is
                  otherwise empty.
                type: string
              reason:
                description: reason explains the phase.
                type: string
              source:
                description: source is always empty. It is kept for clients written
                  for kube-arangodb.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1alpha
    schema:
      openAPIV3Schema:
        description: |-
          ArangoDeploymentReplication keeps one ArangoDB cluster as a copy of another, by configuring
          their syncmasters. Deleting it stops the replication.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec describes the desired replication.
            properties:
              cancellation:
                description: cancellation says how deleting the resource stops the
                  replication.
                properties:
                  cleanUpSource:
                    description: |-
                      cleanUpSource makes the controller remove the source's entry for the destination, which a
                      forced stop leaves behind. The controller has to be able to reach the source for that.
                    type: boolean
                  ensureInSync:
                    description: |-
                      ensureInSync makes the source read-only and lets the destination catch up
                      before the stop. The default is true.
                    type: boolean
                  forceAfterTimeout:
                    description: |-
                      forceAfterTimeout forces the stop after timeoutSeconds even if the source is alive.
                      The destination never gets the writes that it has not yet received.
                    type: boolean
                  sourceReadOnly:
                    description: sourceReadOnly leaves the source read-only after
                      the stop. The default is false.
                    type: boolean
                  timeoutSeconds:
                    description: |-
                      timeoutSeconds is how long a clean stop may take. After that, the stop is forced if the
                      source is dead. Otherwise it continues, and the resource is Stalled. The default is 900.
                    format: int32
                    maximum: 86400
                    minimum: 1
                    type: integer
                type: object
              destination:
                description: destination is the cluster that becomes the copy. All
                  of its data is overwritten.
                properties:
                  auth:
                    description: |-
                      auth names the credentials. The controller logs in with the first of these that it has:
                      the user, the ArangoDeployment's JWT Secret, or the keyfile.
                    properties:
                      keyfileSecretName:
                        description: |-
                          keyfileSecretName names a Secret whose key tls.keyfile holds a client
                          certificate and its private key, in PEM.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      userSecretName:
                        description: |-
                          userSecretName names a Secret with the keys username and password. That user
                          must be allowed to write to the _system database.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                    type: object
                  deploymentName:
                    description: |-
                      deploymentName names an ArangoDeployment, which provides the address, the JWT
                      Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
                    maxLength: 253
                    pattern: ^[a-z0-9.-]*$
                    type: string
                  masterEndpoint:
                    description: masterEndpoint lists the https URLs of the syncmasters.
                      Any path in a URL is ignored.
                    items:
                      maxLength: 512
                      pattern: ^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls says how the syncmasters' certificate is verified.
                    properties:
                      caSecretName:
                        description: |-
                          caSecretName names a Secret whose key ca.crt holds the CA that signed the
                          syncmasters' certificate.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      insecureSkipVerify:
                        description: |-
                          insecureSkipVerify makes the controller trust any server that answers. Be careful with it
                          for the destination, because the controller sends the source's private key there.
                        type: boolean
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .auth.keyfileSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?auth.?keyfileSecretName.orValue("")
                    != ""
                - fieldPath: .tls.caSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("")
                    != "" || self.?tls.?insecureSkipVerify.orValue(false)
                - message: set deploymentName or masterEndpoint
                  rule: self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size()
                    > 0
                - fieldPath: .deploymentName
                  message: is immutable; delete the resource and make another
                  rule: 'has(self.deploymentName) && has(oldSelf.deploymentName) ?
                    self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("")
                    == "" && oldSelf.?deploymentName.orValue("") == ""'
              monitoring:
                description: monitoring controls the PrometheusRule.
                properties:
                  enabled:
                    description: |-
                      enabled set to false leaves both out. By default they are written whenever
                      their CRDs exist and the exporter runs.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: labels are added to both, for a Prometheus that selects
                      by label.
                    maxProperties: 64
                    type: object
                type: object
              resetFailedShards:
                description: resetFailedShards makes the destination synchronize each
                  failed shard from the start.
                type: boolean
              source:
                description: source is the cluster that is copied.
                properties:
                  auth:
                    description: |-
                      auth names the credentials. The controller logs in with the first of these that it has:
                      the user, the ArangoDeployment's JWT Secret, or the keyfile.
                    properties:
                      keyfileSecretName:
                        description: |-
                          keyfileSecretName names a Secret whose key tls.keyfile holds a client
                          certificate and its private key, in PEM.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      userSecretName:
                        description: |-
                          userSecretName names a Secret with the keys username and password. That user
                          must be allowed to write to the _system database.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                    type: object
                  deploymentName:
                    description: |-
                      deploymentName names an ArangoDeployment, which provides the address, the JWT
                      Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
                    maxLength: 253
                    pattern: ^[a-z0-9.-]*$
                    type: string
                  masterEndpoint:
                    description: masterEndpoint lists the https URLs of the syncmasters.
                      Any path in a URL is ignored.
                    items:
                      maxLength: 512
                      pattern: ^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls says how the syncmasters' certificate is verified.
                    properties:
                      caSecretName:
                        description: |-
                          caSecretName names a Secret whose key ca.crt holds the CA that signed the
                          syncmasters' certificate.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      insecureSkipVerify:
                        description: |-
                          insecureSkipVerify makes the controller trust any server that answers. Be careful with it
                          for the destination, because the controller sends the source's private key there.
                        type: boolean
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .auth.keyfileSecretName
                  message: 'is required: the destination shows this certificate to
                    the source'
                  rule: self.?auth.?keyfileSecretName.orValue("") != ""
                - fieldPath: .tls.caSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("")
                    != ""
                - message: set deploymentName or masterEndpoint
                  rule: self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size()
                    > 0
                - fieldPath: .deploymentName
                  message: is immutable; delete the resource and make another
                  rule: 'has(self.deploymentName) && has(oldSelf.deploymentName) ?
                    self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("")
                    == "" && oldSelf.?deploymentName.orValue("") == ""'
              suspend:
                description: |-
                  suspend stops the controller from changing anything. The replication continues,
                  and deleting the resource still stops it.
                type: boolean
            required:
            - destination
            - source
            type: object
            x-kubernetes-validations:
            - fieldPath: .destination.deploymentName
              message: must differ from the source
              rule: self.source.?deploymentName.orValue("") == "" || !has(self.destination.deploymentName)
                || self.source.deploymentName != self.destination.deploymentName
          status:
            default:
              observedGeneration: -1
            description: status is what the controller last observed.
            properties:
              cancel-failures:
                description: cancel-failures is never written. It is kept for clients
                  written for kube-arangodb.
                format: int32
                type: integer
              conditions:
                description: conditions include Ready, Reconciling and Stalled, as
                  kstatus reads them.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              destination:
                description: destination is always empty. It is kept for clients written
                  for kube-arangodb.
                type: object
              endpoint:
                description: endpoint is the URL of the destination's first syncmaster.
                type: string
              images:
                description: |-
                  images are the images in use. One that the spec does not name stays as it
                  is when the controller is upgraded.
                items:
                  description: Image records the image that one container of a resource
                    runs.
                  properties:
                    fromSpec:
                      description: fromSpec is true when the spec names the image,
                        and false for a kept default.
                      type: boolean
                    image:
                      description: image is the image reference.
                      maxLength: 512
                      type: string
                    name:
                      description: name is the container that runs the image.
                      maxLength: 63
                      type: string
                  required:
                  - image
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              incoming-synchronization:
                description: |-
                  incoming-synchronization is the progress that the destination reports. Small changes are
                  written at most once a minute, but the metrics are always current.
                properties:
                  allInSync:
                    description: allInSync is true when the replication and all its
                      shards are running.
                    type: boolean
                  databases:
                    additionalProperties:
                      description: Database is the progress of one database.
                      properties:
                        errors:
                          description: 'errors lists failed shards: up to 10 for each
                            database, and 30 in total.'
                          items:
                            description: ShardError describes a failed shard.
                            properties:
                              collection:
                                description: collection is the shard's collection.
                                type: string
                              message:
                                description: message is the error that the destination
                                  reports.
                                type: string
                              shard:
                                description: shard is the shard's index in the collection.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        shards-in-sync:
                          description: shards-in-sync counts the shards that are running.
                          format: int32
                          type: integer
                        shards-total:
                          description: shards-total counts the database's shards that
                            have a synchronization task.
                          format: int32
                          type: integer
                      type: object
                    description: |-
                      databases describes up to 32 databases. Those with failed or unfinished shards are
                      chosen first.
                    type: object
                  databasesOmitted:
                    description: databasesOmitted counts the databases that are left
                      out.
                    format: int32
                    type: integer
                  error:
                    description: error says why the destination does not answer.
                    type: string
                  lag:
                    description: 'lag is an upper bound on the delay of the slowest
                      shard: <1m, <5m, <15m, <1h or >=1h.'
                    type: string
                  progress:
                    description: progress is the fraction of shards that are running,
                      from 0 to 1.
                    type: number
                  shards:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: shards counts shards by state. A shard that has no
                      synchronization task yet is pending.
                    type: object
                  state:
                    description: |-
                      state is what the destination reports: inactive, initializing, initial-sync, running,
                      cancelling or failed. While the destination does not answer, state is unknown and the
                      figures are left out.
                    type: string
                  updatedAt:
                    description: updatedAt is when these figures last changed.
                    format: date-time
                    type: string
                type: object
              lastContact:
                description: |-
                  lastContact is when the destination last answered. It is set only while the
                  destination does not answer.
                format: date-time
                type: string
              lifecycle:
                description: lifecycle records what the controller has done, so that
                  it can resume after a restart.
                properties:
                  configuration:
                    description: |-
                      configuration is a hash of the source's URLs and certificates that the destination
                      was given. It shows when they have to be sent again.
                    type: string
                  destination:
                    description: |-
                      destination lists the URLs of the destination that this resource owns. No other
                      resource can manage that destination.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  overwriteSpent:
                    description: |-
                      overwriteSpent is true if the annotation flotilla.dev/overwrite was already set when the
                      resource became Held. The annotation then has no effect until it is removed and set again.
                    type: boolean
                  since:
                    description: since is when the step began.
                    format: date-time
                    type: string
                  source:
                    description: source lists the URLs of the source whose replication
                      this resource configured or adopted.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  step:
                    description: |-
                      step is Inherited, Held, Configuring, Replicating, Failed or Restarting. During a
                      deletion it is Draining, Stopping, Forcing or Thawing.
                    type: string
                  stop:
                    description: stop is the progress of stopping the replication.
                    properties:
                      barrier:
                        description: |-
                          barrier is the progress of making the source read-only: Requested, Placed, Frozen,
                          Complete or Stuck. While it is empty, the controller has not asked for that.
                        type: string
                      destinationSilentSince:
                        description: destinationSilentSince is when the destination
                          stopped answering the controller.
                        format: date-time
                        type: string
                      finished:
                        description: finished is true once the destination has reported
                          that it is inactive.
                        type: boolean
                      forceAccepted:
                        description: forceAccepted is true once the destination has
                          accepted a forced stop.
                        type: boolean
                      sent:
                        description: |-
                          sent is true if the stop request may have reached the destination. It is saved just
                          before the request is first sent.
                        type: boolean
                      sourceMode:
                        description: |-
                          sourceMode is the mode that the stop request asked for the source: default, which
                          is writable, or readonly.
                        type: string
                      sourceSilentSince:
                        description: sourceSilentSince is when the source stopped
                          answering the controller.
                        format: date-time
                        type: string
                      startedAt:
                        description: startedAt is when the controller saw the deletion.
                          The timeout counts from then.
                        format: date-time
                        type: string
                    type: object
                type: object
              observedGeneration:
                description: |-
                  observedGeneration is the generation that the conditions describe, or -1
                  before a controller has seen the resource.
                format: int64
                type: integer
              phase:
                description: |-
                  phase is Failed while the destination reports that the replication has failed, and is
                  otherwise empty.
                type: string
              reason:
                description: reason explains the phase.
                type: string
              source:
                description: source is always empty. It is kept for clients written
                  for kube-arangodb.
                type: object
            type: object
        required:
        - spec
        type: object
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.incoming-synchronization.progress
      name: Progress
      type: number
    - jsonPath: .status.incoming-synchronization.lag
      name: Lag
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v2alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ArangoDeploymentReplication keeps one ArangoDB cluster as a copy of another, by configuring
          their syncmasters. Deleting it stops the replication.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec describes the desired replication.
            properties:
              cancellation:
                description: cancellation says how deleting the resource stops the
                  replication.
                properties:
                  cleanUpSource:
                    description: |-
                      cleanUpSource makes the controller remove the source's entry for the destination, which a
                      forced stop leaves behind. The controller has to be able to reach the source for that.
                    type: boolean
                  ensureInSync:
                    description: |-
                      ensureInSync makes the source read-only and lets the destination catch up
                      before the stop. The default is true.
                    type: boolean
                  forceAfterTimeout:
                    description: |-
                      forceAfterTimeout forces the stop after timeoutSeconds even if the source is alive.
                      The destination never gets the writes that it has not yet received.
                    type: boolean
                  sourceReadOnly:
                    description: sourceReadOnly leaves the source read-only after
                      the stop. The default is false.
                    type: boolean
                  timeoutSeconds:
                    description: |-
                      timeoutSeconds is how long a clean stop may take. After that, the stop is forced if the
                      source is dead. Otherwise it continues, and the resource is Stalled. The default is 900.
                    format: int32
                    maximum: 86400
                    minimum: 1
                    type: integer
                type: object
              destination:
                description: destination is the cluster that becomes the copy. All
                  of its data is overwritten.
                properties:
                  auth:
                    description: |-
                      auth names the credentials. The controller logs in with the first of these that it has:
                      the user, the ArangoDeployment's JWT Secret, or the keyfile.
                    properties:
                      keyfileSecretName:
                        description: |-
                          keyfileSecretName names a Secret whose key tls.keyfile holds a client
                          certificate and its private key, in PEM.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      userSecretName:
                        description: |-
                          userSecretName names a Secret with the keys username and password. That user
                          must be allowed to write to the _system database.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                    type: object
                  deploymentName:
                    description: |-
                      deploymentName names an ArangoDeployment, which provides the address, the JWT
                      Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
                    maxLength: 253
                    pattern: ^[a-z0-9.-]*$
                    type: string
                  masterEndpoint:
                    description: masterEndpoint lists the https URLs of the syncmasters.
                      Any path in a URL is ignored.
                    items:
                      maxLength: 512
                      pattern: ^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls says how the syncmasters' certificate is verified.
                    properties:
                      caSecretName:
                        description: |-
                          caSecretName names a Secret whose key ca.crt holds the CA that signed the
                          syncmasters' certificate.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      insecureSkipVerify:
                        description: |-
                          insecureSkipVerify makes the controller trust any server that answers. Be careful with it
                          for the destination, because the controller sends the source's private key there.
                        type: boolean
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .auth.keyfileSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?auth.?keyfileSecretName.orValue("")
                    != ""
                - fieldPath: .tls.caSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("")
                    != "" || self.?tls.?insecureSkipVerify.orValue(false)
                - message: set deploymentName or masterEndpoint
                  rule: self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size()
                    > 0
                - fieldPath: .deploymentName
                  message: is immutable; delete the resource and make another
                  rule: 'has(self.deploymentName) && has(oldSelf.deploymentName) ?
                    self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("")
                    == "" && oldSelf.?deploymentName.orValue("") == ""'
              monitoring:
                description: monitoring controls the PrometheusRule.
                properties:
                  enabled:
                    description: |-
                      enabled set to false leaves both out. By default they are written whenever
                      their CRDs exist and the exporter runs.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: labels are added to both, for a Prometheus that selects
                      by label.
                    maxProperties: 64
                    type: object
                type: object
              resetFailedShards:
                description: resetFailedShards makes the destination synchronize each
                  failed shard from the start.
                type: boolean
              source:
                description: source is the cluster that is copied.
                properties:
                  auth:
                    description: |-
                      auth names the credentials. The controller logs in with the first of these that it has:
                      the user, the ArangoDeployment's JWT Secret, or the keyfile.
                    properties:
                      keyfileSecretName:
                        description: |-
                          keyfileSecretName names a Secret whose key tls.keyfile holds a client
                          certificate and its private key, in PEM.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      userSecretName:
                        description: |-
                          userSecretName names a Secret with the keys username and password. That user
                          must be allowed to write to the _system database.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                    type: object
                  deploymentName:
                    description: |-
                      deploymentName names an ArangoDeployment, which provides the address, the JWT
                      Secret and the CA. It takes precedence over masterEndpoint and tls.caSecretName.
                    maxLength: 253
                    pattern: ^[a-z0-9.-]*$
                    type: string
                  masterEndpoint:
                    description: masterEndpoint lists the https URLs of the syncmasters.
                      Any path in a URL is ignored.
                    items:
                      maxLength: 512
                      pattern: ^https://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/\S*)?$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls says how the syncmasters' certificate is verified.
                    properties:
                      caSecretName:
                        description: |-
                          caSecretName names a Secret whose key ca.crt holds the CA that signed the
                          syncmasters' certificate.
                        maxLength: 253
                        pattern: ^[a-z0-9.-]*$
                        type: string
                      insecureSkipVerify:
                        description: |-
                          insecureSkipVerify makes the controller trust any server that answers. Be careful with it
                          for the destination, because the controller sends the source's private key there.
                        type: boolean
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .auth.keyfileSecretName
                  message: 'is required: the destination shows this certificate to
                    the source'
                  rule: self.?auth.?keyfileSecretName.orValue("") != ""
                - fieldPath: .tls.caSecretName
                  message: is required without deploymentName
                  rule: self.?deploymentName.orValue("") != "" || self.?tls.?caSecretName.orValue("")
                    != ""
                - message: set deploymentName or masterEndpoint
                  rule: self.?deploymentName.orValue("") != "" || self.?masterEndpoint.orValue([]).size()
                    > 0
                - fieldPath: .deploymentName
                  message: is immutable; delete the resource and make another
                  rule: 'has(self.deploymentName) && has(oldSelf.deploymentName) ?
                    self.deploymentName == oldSelf.deploymentName : self.?deploymentName.orValue("")
                    == "" && oldSelf.?deploymentName.orValue("") == ""'
              suspend:
                description: |-
                  suspend stops the controller from changing anything. The replication continues,
                  and deleting the resource still stops it.
                type: boolean
            required:
            - destination
            - source
            type: object
            x-kubernetes-validations:
            - fieldPath: .destination.deploymentName
              message: must differ from the source
              rule: self.source.?deploymentName.orValue("") == "" || !has(self.destination.deploymentName)
                || self.source.deploymentName != self.destination.deploymentName
          status:
            default:
              observedGeneration: -1
            description: status is what the controller last observed.
            properties:
              cancel-failures:
                description: cancel-failures is never written. It is kept for clients
                  written for kube-arangodb.
                format: int32
                type: integer
              conditions:
                description: conditions include Ready, Reconciling and Stalled, as
                  kstatus reads them.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              destination:
                description: destination is always empty. It is kept for clients written
                  for kube-arangodb.
                type: object
              endpoint:
                description: endpoint is the URL of the destination's first syncmaster.
                type: string
              images:
                description: |-
                  images are the images in use. One that the spec does not name stays as it
                  is when the controller is upgraded.
                items:
                  description: Image records the image that one container of a resource
                    runs.
                  properties:
                    fromSpec:
                      description: fromSpec is true when the spec names the image,
                        and false for a kept default.
                      type: boolean
                    image:
                      description: image is the image reference.
                      maxLength: 512
                      type: string
                    name:
                      description: name is the container that runs the image.
                      maxLength: 63
                      type: string
                  required:
                  - image
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              incoming-synchronization:
                description: |-
                  incoming-synchronization is the progress that the destination reports. Small changes are
                  written at most once a minute, but the metrics are always current.
                properties:
                  allInSync:
                    description: allInSync is true when the replication and all its
                      shards are running.
                    type: boolean
                  databases:
                    additionalProperties:
                      description: Database is the progress of one database.
                      properties:
                        errors:
                          description: 'errors lists failed shards: up to 10 for each
                            database, and 30 in total.'
                          items:
                            description: ShardError describes a failed shard.
                            properties:
                              collection:
                                description: collection is the shard's collection.
                                type: string
                              message:
                                description: message is the error that the destination
                                  reports.
                                type: string
                              shard:
                                description: shard is the shard's index in the collection.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        shards-in-sync:
                          description: shards-in-sync counts the shards that are running.
                          format: int32
                          type: integer
                        shards-total:
                          description: shards-total counts the database's shards that
                            have a synchronization task.
                          format: int32
                          type: integer
                      type: object
                    description: |-
                      databases describes up to 32 databases. Those with failed or unfinished shards are
                      chosen first.
                    type: object
                  databasesOmitted:
                    description: databasesOmitted counts the databases that are left
                      out.
                    format: int32
                    type: integer
                  error:
                    description: error says why the destination does not answer.
                    type: string
                  lag:
                    description: 'lag is an upper bound on the delay of the slowest
                      shard: <1m, <5m, <15m, <1h or >=1h.'
                    type: string
                  progress:
                    description: progress is the fraction of shards that are running,
                      from 0 to 1.
                    type: number
                  shards:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: shards counts shards by state. A shard that has no
                      synchronization task yet is pending.
                    type: object
                  state:
                    description: |-
                      state is what the destination reports: inactive, initializing, initial-sync, running,
                      cancelling or failed. While the destination does not answer, state is unknown and the
                      figures are left out.
                    type: string
                  updatedAt:
                    description: updatedAt is when these figures last changed.
                    format: date-time
                    type: string
                type: object
              lastContact:
                description: |-
                  lastContact is when the destination last answered. It is set only while the
                  destination does not answer.
                format: date-time
                type: string
              lifecycle:
                description: lifecycle records what the controller has done, so that
                  it can resume after a restart.
                properties:
                  configuration:
                    description: |-
                      configuration is a hash of the source's URLs and certificates that the destination
                      was given. It shows when they have to be sent again.
                    type: string
                  destination:
                    description: |-
                      destination lists the URLs of the destination that this resource owns. No other
                      resource can manage that destination.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  overwriteSpent:
                    description: |-
                      overwriteSpent is true if the annotation flotilla.dev/overwrite was already set when the
                      resource became Held. The annotation then has no effect until it is removed and set again.
                    type: boolean
                  since:
                    description: since is when the step began.
                    format: date-time
                    type: string
                  source:
                    description: source lists the URLs of the source whose replication
                      this resource configured or adopted.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  step:
                    description: |-
                      step is Inherited, Held, Configuring, Replicating, Failed or Restarting. During a
                      deletion it is Draining, Stopping, Forcing or Thawing.
                    type: string
                  stop:
                    description: stop is the progress of stopping the replication.
                    properties:
                      barrier:
                        description: |-
                          barrier is the progress of making the source read-only: Requested, Placed, Frozen,
                          Complete or Stuck. While it is empty, the controller has not asked for that.
                        type: string
                      destinationSilentSince:
                        description: destinationSilentSince is when the destination
                          stopped answering the controller.
                        format: date-time
                        type: string
                      finished:
                        description: finished is true once the destination has reported
                          that it is inactive.
                        type: boolean
                      forceAccepted:
                        description: forceAccepted is true once the destination has
                          accepted a forced stop.
                        type: boolean
                      sent:
                        description: |-
                          sent is true if the stop request may have reached the destination. It is saved just
                          before the request is first sent.
                        type: boolean
                      sourceMode:
                        description: |-
                          sourceMode is the mode that the stop request asked for the source: default, which
                          is writable, or readonly.
                        type: string
                      sourceSilentSince:
                        description: sourceSilentSince is when the source stopped
                          answering the controller.
                        format: date-time
                        type: string
                      startedAt:
                        description: startedAt is when the controller saw the deletion.
                          The timeout counts from then.
                        format: date-time
                        type: string
                    type: object
                type: object
              observedGeneration:
                description: |-
                  observedGeneration is the generation that the conditions describe, or -1
                  before a controller has seen the resource.
                format: int64
                type: integer
              phase:
                description: |-
                  phase is Failed while the destination reports that the replication has failed, and is
                  otherwise empty.
                type: string
              reason:
                description: reason explains the phase.
                type: string
              source:
                description: source is always empty. It is kept for clients written
                  for kube-arangodb.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
