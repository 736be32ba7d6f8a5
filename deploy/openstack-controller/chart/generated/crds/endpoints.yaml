---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false,ServerSideApply=true
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: endpoints.identity.openstack.org
spec:
  group: identity.openstack.org
  names:
    kind: Endpoint
    listKind: EndpointList
    plural: endpoints
    singular: endpoint
  preserveUnknownFields: false
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.url
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Endpoint registers one URL of a service in a cloud's Keystone
          catalog, in the cloud's region.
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
            description: spec is the endpoint that the catalog should have.
            properties:
              cloudRef:
                default: {}
                description: cloudRef names the OpenStack resource in whose Keystone
                  this is registered. It cannot be changed.
                properties:
                  name:
                    default: openstack
                    description: name is the name of the OpenStack resource.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  namespace:
                    default: openstack
                    description: namespace is the namespace of the OpenStack resource.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: cannot change; delete the resource, and create it again
                  rule: self == oldSelf
              interface:
                description: 'interface says which clients the URL is for: public,
                  internal or admin.'
                enum:
                - public
                - internal
                - admin
                type: string
              service:
                description: service is the type of the service, such as dns. The
                  catalog must have exactly one service of that type.
                maxLength: 255
                pattern: ^\S+$
                type: string
              suspend:
                description: suspend stops the controller from changing anything.
                  Deletion still works.
                type: boolean
              url:
                description: url is the address that clients use. Keystone replaces
                  $(project_id)s in it with their project's ID.
                maxLength: 225
                pattern: ^[a-zA-Z][a-zA-Z0-9+.-]*://\S+$
                type: string
            required:
            - interface
            - service
            - url
            type: object
          status:
            default:
              observedGeneration: -1
            description: status is the state that the controller last observed.
            properties:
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
              id:
                description: id is the ID that Keystone gave to the service, endpoint
                  or credential.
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
              observedGeneration:
                description: |-
                  observedGeneration is the generation that the conditions describe, or -1
                  before a controller has seen the resource.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
