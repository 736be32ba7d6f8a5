---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false,ServerSideApply=true
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: openstacks.infrastructure.vexxhost.cloud
spec:
  group: infrastructure.vexxhost.cloud
  names:
    categories:
      - flotilla
    kind: OpenStack
    listKind: OpenStackList
    plural: openstacks
    shortNames:
      - osc
    singular: openstack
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
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: |-
            OpenStack is the control plane of one cloud. A namespace can have only one.
            The controller writes the admin's login to the Secret <name>-admin.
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
              description: spec is the desired state of the cloud.
              properties:
                admin:
                  description: admin configures the cloud's first user, who is its administrator.
                  properties:
                    passwordSecretRef:
                      description: |-
                        passwordSecretRef names the Secret with the password. The default key is password. If this is unset,
                        a password is generated. If the password in the Secret changes, the controller sets it in Keystone.
                      properties:
                        key:
                          description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                          maxLength: 253
                          type: string
                        name:
                          description: name is the Secret's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                      type: object
                    projectName:
                      description: projectName is the user's project. The default is admin.
                      maxLength: 64
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9_.@-]*$
                      type: string
                    username:
                      description: username is the user's name. The default is admin.
                      maxLength: 64
                      pattern: ^[A-Za-z0-9_][A-Za-z0-9_.@-]*$
                      type: string
                  type: object
                backup:
                  description: |-
                    backup overrides the same fields in every service's mysql section. If it has a url, every database is
                    backed up.
                  properties:
                    keep:
                      description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                      format: int32
                      maximum: 10000
                      minimum: 1
                      type: integer
                    mysqlConf:
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      description: mysqlConf holds options for the server. Two services must not give one option different values.
                      maxProperties: 128
                      type: object
                      x-kubernetes-validations:
                        - message: a key must be 1 to 128 letters, digits and _.-
                          rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                    passphraseSecretRef:
                      description: |-
                        passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                        passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                      properties:
                        key:
                          description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                          maxLength: 253
                          type: string
                        name:
                          description: name is the Secret's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                      type: object
                    schedule:
                      description: |-
                        schedule says when backups are taken, in UTC: five cron fields, or six with the
                        seconds first. The default is hourly, at a minute that depends on the service.
                      maxLength: 128
                      pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                      type: string
                    secretName:
                      description: secretName names the Secret with the credentials for url.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    size:
                      anyOf:
                        - type: integer
                        - type: string
                      description: |-
                        size is the service's share of the server's volume. Unless database.size is set, the volume is as
                        large as the sum of the shares, and at least 10Gi.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                        - message: must be more than 0
                          rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                    url:
                      description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                      maxLength: 1024
                      type: string
                  type: object
                backupPods:
                  description: backupPods adjusts the pods of the backup and restore Jobs.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
                barbican:
                  description: barbican runs the key manager service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                cache:
                  description: cache configures the memcached servers in which the services cache tokens and sessions.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    megabytes:
                      description: megabytes is the size of each cache in MiB. The default is 128.
                      format: int32
                      maximum: 1048576
                      minimum: 32
                      type: integer
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of shards, and of routers, in each cache. The default is 2. In a highly available
                        cloud, each shard has every key, and there are at most 5.
                      format: int32
                      maximum: 16
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    servers:
                      description: |-
                        servers lists memcached servers that run elsewhere, as host:port. No other cloud may use them.
                        If this is set, the other fields are ignored.
                      items:
                        maxLength: 260
                        pattern: ^[A-Za-z0-9._-]+:[0-9]{1,5}$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
                ceilometer:
                  description: ceilometer runs the agent that collects the other services' events.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    dbUri:
                      description: |-
                        dbUri has no effect. It was the database of openstack-operator's event collector, which is not part
                        of OpenStack. To keep that collector, run it yourself and name it in publishers.
                      maxLength: 1024
                      type: string
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    maxReplicas:
                      description: maxReplicas is the autoscaler's upper limit, and replicas is its lower limit. The default is 10.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    publishers:
                      description: |-
                        publishers are the URLs to which events are sent, in Ceilometer's syntax, such as
                        http://billing/v1/events. By default, events are written to the agent's log.
                      items:
                        maxLength: 1024
                        pattern: ^[a-z][a-z0-9+]*://\S*$
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: settings override options of the configuration file, by section and key.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    transports:
                      description: transports are the URLs of brokers to receive notifications from, in addition to Nova's.
                      items:
                        maxLength: 1024
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                chronyd:
                  description: chronyd runs the agent that synchronises the nodes' clocks.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    enabled:
                      description: enabled set to false leaves the agent out.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
                cinder:
                  description: cinder runs the block storage service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeBackups:
                      description: volumeBackups runs cinder-backup. Without it, a request to back up a volume is refused.
                      properties:
                        secretName:
                          description: |-
                            secretName names the Secret with the credentials for S3: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                            and S3_ENDPOINT.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        url:
                          description: |-
                            url is s3://bucket, or pvc://claim for a PersistentVolumeClaim that you provide. Backups that were
                            made before it changed can be restored only once they have been copied to the new place.
                          maxLength: 259
                          pattern: ^(s3|pvc)://[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - url
                      type: object
                      x-kubernetes-validations:
                        - fieldPath: .secretName
                          message: is required with an s3:// URL
                          rule: has(self.secretName) || !self.url.startsWith('s3://')
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                clusterDomain:
                  description: |-
                    clusterDomain is the cluster's DNS domain, which ends the host names of internal endpoints.
                    The default is cluster.local.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                commonLabels:
                  additionalProperties:
                    description: LabelValue is the value of a Kubernetes label.
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                    type: string
                  description: |-
                    commonLabels are added to every pod, claim and other object of this resource. Changing
                    them replaces the pods. The controller's own labels win, and then podLabels.
                  maxProperties: 32
                  type: object
                  x-kubernetes-validations:
                    - message: a key must be the name of a label, such as team or example.com/team
                      rule: self.all(key, size(key) <= 317 && key.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                database:
                  description: database configures the server that holds a database for each service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    external:
                      description: |-
                        external names a server that runs elsewhere. If it is set, the other fields are ignored.
                        No data is moved when it changes.
                      properties:
                        adminSecretName:
                          description: |-
                            adminSecretName names a Secret with the keys username and password. That account must be allowed to
                            create databases and users.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        host:
                          description: host is the server's DNS name or IP address.
                          maxLength: 253
                          pattern: ^[A-Za-z0-9._:-]+$
                          type: string
                        port:
                          description: port is the server's port. The default is 3306.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                      required:
                        - adminSecretName
                        - host
                      type: object
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    maxConnections:
                      description: maxConnections is the server's connection limit. The default is 1024.
                      format: int32
                      maximum: 100000
                      minimum: 10
                      type: integer
                    mysqlConf:
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                      description: mysqlConf holds options for the server, and overrides those of the services. A change restarts the server.
                      maxProperties: 128
                      type: object
                      x-kubernetes-validations:
                        - message: a key must be 1 to 128 letters, digits and _.-
                          rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    size:
                      anyOf:
                        - type: integer
                        - type: string
                      description: size is the size of the volume. Raising it expands the volume, and lowering it is refused.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                        - message: must be more than 0
                          rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                    storageClassName:
                      description: storageClassName names the volume's StorageClass. It cannot be changed once the claim is bound.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
                glance:
                  description: glance runs the image service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    storage:
                      description: storage is the volume that holds the images.
                      properties:
                        accessMode:
                          description: accessMode is ReadWriteOnce, the default, or ReadWriteMany. It cannot be changed once the claim is bound.
                          enum:
                            - ReadWriteOnce
                            - ReadWriteMany
                          type: string
                        enabled:
                          description: |-
                            enabled set to false leaves out the volume and Glance's file store. Another store must then be
                            configured, in settings or in the Secret glance-config.
                          type: boolean
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: size is the size of the volume. Raising it expands the volume, and lowering it is refused.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        storageClassName:
                          description: storageClassName names the volume's StorageClass. It cannot be changed once the claim is bound.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      type: object
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                  x-kubernetes-validations:
                    - fieldPath: .replicas
                      message: 'above 1 needs a shared store: set storage.accessMode to ReadWriteMany, or storage.enabled to false'
                      rule: self.?replicas.orValue(1) == 1 || !self.?storage.?enabled.orValue(true) || self.?storage.?accessMode.orValue("") == 'ReadWriteMany'
                heat:
                  description: heat runs the orchestration service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes both APIs.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host holds the public host names.
                          properties:
                            api:
                              description: api is the host name of the orchestration API.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            api-cfn:
                              description: api-cfn is the host name of the CloudFormation API.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                            - api
                            - api-cfn
                          type: object
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                highAvailability:
                  description: |-
                    highAvailability lets the cloud survive the loss of a node. It runs three Galera members, three RabbitMQ
                    nodes, replicated caches, and two of each API and daemon. It needs three nodes, and cannot be turned off again.
                  type: boolean
                horizon:
                  description: horizon runs the web dashboard.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the dashboard.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    logo:
                      description: logo names a ConfigMap with logo.svg, logo-splash.svg and favicon.ico.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    multidomain:
                      description: multidomain adds a domain field to the login page.
                      type: boolean
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                keystone:
                  description: keystone runs the identity service. Every service with an API needs it.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    keyRotationSeconds:
                      description: keyRotationSeconds is how often the Fernet keys rotate. The default is an hour.
                      format: int32
                      maximum: 31536000
                      minimum: 600
                      type: integer
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    publicURL:
                      description: publicURL is Keystone's public endpoint in the catalog. The default is the URL of the ingress.
                      maxLength: 255
                      pattern: ^https?://[A-Za-z0-9._:/\[\]-]+$
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tokenLifetimeSeconds:
                      description: tokenLifetimeSeconds is how long a token is valid. The default is a day.
                      format: int32
                      maximum: 2592000
                      minimum: 60
                      type: integer
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                libvirtd_exporter:
                  description: libvirtd_exporter runs a Prometheus exporter for libvirt on each hypervisor.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    enabled:
                      description: enabled set to false leaves the agent out.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
                magnum:
                  description: magnum runs the service that creates container clusters.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                messaging:
                  description: messaging configures the message broker of the services that need one.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    shared:
                      description: |-
                        shared moves a cloud that has a broker for each service to one for all, with its queued messages. A new cloud
                        needs no such setting. The move cannot be undone.
                      type: boolean
                    size:
                      anyOf:
                        - type: integer
                        - type: string
                      description: size is the size of the volume. Raising it expands the volume, and lowering it is refused.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                        - message: must be more than 0
                          rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                    storageClassName:
                      description: storageClassName names the volume's StorageClass. It cannot be changed once the claim is bound.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    urlSecretRef:
                      description: |-
                        urlSecretRef names the Secret with the oslo.messaging transport URL of a broker that runs elsewhere.
                        The default key is url. If this is set, the other fields are ignored.
                      properties:
                        key:
                          description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                          maxLength: 253
                          type: string
                        name:
                          description: name is the Secret's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                      type: object
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
                monitoring:
                  description: monitoring controls the alerts of the cloud, and the monitoring of its caches and brokers.
                  properties:
                    enabled:
                      description: |-
                        enabled set to false leaves both out. By default they are written whenever
                        their CRDs exist and the exporter runs.
                      type: boolean
                    labels:
                      additionalProperties:
                        type: string
                      description: labels are added to both, for a Prometheus that selects by label.
                      maxProperties: 64
                      type: object
                  type: object
                neutron:
                  description: neutron runs the networking service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                nodes:
                  description: nodes selects the nodes on which the agents run.
                  properties:
                    compute:
                      description: compute selects the hypervisors. The default is the nodes labelled node-role.openstack.org=compute.
                      properties:
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: nodeSelector selects the nodes by their labels. If it is empty, all nodes are selected.
                          maxProperties: 64
                          type: object
                          x-kubernetes-map-type: atomic
                        tolerations:
                          description: tolerations let the agents run on tainted nodes.
                          items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    network:
                      description: network selects the nodes for routers, DHCP and metadata. The default is the control-plane nodes.
                      properties:
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: nodeSelector selects the nodes by their labels. If it is empty, all nodes are selected.
                          maxProperties: 64
                          type: object
                          x-kubernetes-map-type: atomic
                        tolerations:
                          description: tolerations let the agents run on tainted nodes.
                          items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    timeServers:
                      description: timeServers are the NTP servers that chronyd follows. The default is pool.ntp.org.
                      items:
                        maxLength: 253
                        pattern: ^[A-Za-z0-9._:-]+$
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    uplink:
                      description: |-
                        uplink is the network interface that connects the bridge br-ex to the provider networks. Every
                        compute and network node needs an interface of this name, without an address.
                      maxLength: 15
                      pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                      type: string
                  type: object
                nova:
                  description: nova runs the compute service.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API and the consoles.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host holds the public host names.
                          properties:
                            api:
                              description: api is the host name of the compute API.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            vnc:
                              description: vnc is the host name of the console proxy.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                            - api
                          type: object
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    migrationImage:
                      description: |-
                        migrationImage is the image of the SSH server through which hypervisors move servers, and of the pods
                        that hold up a drain.
                      maxLength: 512
                      pattern: ^\S+$
                      type: string
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                placement:
                  description: placement runs the service that tracks the capacity and usage of the hypervisors.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    endpoint:
                      description: endpoint set to false keeps the service out of the catalog.
                      type: boolean
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    hostAliases:
                      description: hostAliases are added to the pods' hosts file.
                      items: {properties: {hostnames: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, ip: {type: string}}, required: [ip], type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    ingress:
                      description: ingress publishes the API.
                      properties:
                        additionalHosts:
                          description: additionalHosts are further host names for the same API or site.
                          items:
                            description: Host is a DNS name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        annotations:
                          additionalProperties:
                            type: string
                          description: annotations are added to the Ingress, or to the HTTPRoutes.
                          maxProperties: 64
                          type: object
                        className:
                          description: className names the IngressClass.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        clusterIssuer:
                          description: clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        gateway:
                          description: gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
                          properties:
                            name:
                              description: name is the Gateway's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: namespace is the Gateway's namespace. The default is the cloud's.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: sectionName names one listener. By default the routes attach to all that allow them.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        host:
                          description: host is the public host name. An API's public endpoint in the catalog uses it.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        issuer:
                          description: issuer names the cert-manager Issuer that issues the certificate.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        tlsSecretName:
                          description: tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - host
                      type: object
                      x-kubernetes-validations:
                        - message: set at most one of issuer, clusterIssuer and tlsSecretName
                          rule: '[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1'
                        - fieldPath: .gateway
                          message: has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName
                          rule: '!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))'
                    mysql:
                      description: mysql configures the service's use of the database server, and its backups.
                      properties:
                        keep:
                          description: keep is how many scheduled backups of each database are kept. The default is 168, a week of hourly ones.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        mysqlConf:
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: mysqlConf holds options for the server. Two services must not give one option different values.
                          maxProperties: 128
                          type: object
                          x-kubernetes-validations:
                            - message: a key must be 1 to 128 letters, digits and _.-
                              rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                        passphraseSecretRef:
                          description: |-
                            passphraseSecretRef names the Secret with the passphrase that encrypts backups. The default key is
                            passphrase. If this is unset, dumps are not encrypted and the service's keys are not backed up.
                          properties:
                            key:
                              description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                              maxLength: 253
                              type: string
                            name:
                              description: name is the Secret's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                          type: object
                        schedule:
                          description: |-
                            schedule says when backups are taken, in UTC: five cron fields, or six with the
                            seconds first. The default is hourly, at a minute that depends on the service.
                          maxLength: 128
                          pattern: ^\s*(@[a-z]+|@every [0-9hm]+|([0-9*?][0-9*?,/-]*\s+){3,4}[0-9A-Za-z*?,/-]+\s+[0-9A-Za-z*?,/-]+)?\s*$
                          type: string
                        secretName:
                          description: secretName names the Secret with the credentials for url.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        size:
                          anyOf:
                            - type: integer
                            - type: string
                          description: |-
                            size is the service's share of the server's volume. Unless database.size is set, the volume is as
                            large as the sum of the shares, and at least 10Gi.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                            - message: must be more than 0
                              rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                        url:
                          description: 'url is where backups are stored: s3://bucket/folder, or pvc://claim/folder for a claim of your own.'
                          maxLength: 1024
                          type: string
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    replicas:
                      description: |-
                        replicas is the number of pods for each of the service's processes. The default is 1, and 2 in a highly
                        available cloud.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    sentryDSN:
                      description: sentryDSN makes the service report its errors to Sentry. It needs one of Flotilla's images.
                      maxLength: 512
                      type: string
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    settings:
                      additionalProperties:
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        description: Options maps the keys of a configuration file to their values. Put booleans and fractions in quotes.
                        maxProperties: 128
                        type: object
                        x-kubernetes-validations:
                          - message: a key must be 1 to 128 letters, digits and _.-
                            rule: self.all(key, key.matches('^[A-Za-z0-9_.-]{1,128}$'))
                      description: |-
                        settings override options of the configuration file, by section and key. A value is taken
                        literally. A value with several lines sets the option once for each line.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                        - message: a section's name must be 1 to 128 letters, digits and _.:-
                          rule: self.all(section, section.matches('^[A-Za-z0-9_.:-]{1,128}$'))
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    workers:
                      description: workers is the number of worker processes in each pod, whatever the size of the node. The default is 2.
                      format: int32
                      maximum: 64
                      minimum: 1
                      type: integer
                  type: object
                region:
                  description: region is the name of the cloud's region in the catalog. The default is RegionOne. It cannot be changed.
                  maxLength: 64
                  pattern: ^[A-Za-z0-9_][A-Za-z0-9_.@-]*$
                  type: string
                restore:
                  description: |-
                    restore loads each empty database from its backup, once. A database that holds data is never
                    overwritten.
                  properties:
                    namespace:
                      description: namespace is the namespace of the cloud that made the backups. The default is this cloud's namespace.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    notAfter:
                      description: |-
                        notAfter skips the backups that began after this time. It is required if the backups come from several
                        resources or epochs, because the latest may be of a cloud that lost its data and started empty.
                      format: date-time
                      type: string
                    passphraseSecretRef:
                      description: |-
                        passphraseSecretRef names the Secret with the passphrase of the backups. The default key is passphrase.
                        If this is unset, the dumps are decrypted with the passphrase of spec.backup, and the Secrets with the
                        cloud's keys have to exist already.
                      properties:
                        key:
                          description: key is the key that holds the value. Its default depends on the field that refers to the Secret.
                          maxLength: 253
                          type: string
                        name:
                          description: name is the Secret's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                      type: object
                    secretName:
                      description: secretName names the Secret with the credentials for url.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    url:
                      description: 'url is the url that the backups were made with: s3://bucket/folder or pvc://claim/folder.'
                      maxLength: 1024
                      pattern: ^(s3|pvc)://[^/\s]+(/\S*)?$
                      type: string
                  required:
                    - url
                  type: object
                suspend:
                  description: suspend stops the controller from changing anything, key rotation included. Deletion still works.
                  type: boolean
                tls:
                  description: tls configures TLS on the connections inside the cloud. A new cloud has it by default.
                  properties:
                    caSecretName:
                      description: |-
                        caSecretName names a Secret with a certificate authority of your own, in the keys tls.crt and tls.key. If that
                        is an intermediate, ca.crt must hold its root. By default the controller makes an authority.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    enabled:
                      description: |-
                        enabled turns TLS on or off. If it is unset, a new cloud has TLS, and an existing one stays as it is.
                        Setting it to true also moves the cloud to one shared broker.
                      type: boolean
                  type: object
                trial:
                  description: |-
                    trial runs Open vSwitch, libvirt and Ceph as pods, so that the nodes need no preparation. It is not
                    for production: virtual machines are emulated, and stop when their node's libvirt pod does.
                  properties:
                    affinity:
                      description: affinity holds the pods' scheduling constraints.
                      properties: {nodeAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {preference: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, weight: {format: int32, type: integer}}, required: [preference, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {properties: {nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchFields: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object, x-kubernetes-map-type: atomic}, type: array, x-kubernetes-list-type: atomic}}, required: [nodeSelectorTerms], type: object, x-kubernetes-map-type: atomic}}, type: object}, podAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podAntiAffinity: {properties: {preferredDuringSchedulingIgnoredDuringExecution: {items: {properties: {podAffinityTerm: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, weight: {format: int32, type: integer}}, required: [podAffinityTerm, weight], type: object}, type: array, x-kubernetes-list-type: atomic}, requiredDuringSchedulingIgnoredDuringExecution: {items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, mismatchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, namespaceSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, namespaces: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, topologyKey: {type: string}}, required: [topologyKey], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}}
                      type: object
                    containerSecurityContext:
                      description: containerSecurityContext overrides every container's restricted defaults, field by field.
                      properties: {allowPrivilegeEscalation: {type: boolean}, appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, capabilities: {properties: {add: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, drop: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, privileged: {type: boolean}, procMount: {type: string}, readOnlyRootFilesystem: {type: boolean}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    env:
                      description: env adds environment variables to the main container.
                      items: {properties: {name: {type: string}, value: {type: string}, valueFrom: {properties: {configMapKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}, fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, fileKeyRef: {properties: {key: {type: string}, optional: {default: false, type: boolean}, path: {type: string}, volumeName: {type: string}}, required: [key, path, volumeName], type: object, x-kubernetes-map-type: atomic}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, secretKeyRef: {properties: {key: {type: string}, name: {default: "", type: string}, optional: {type: boolean}}, required: [key], type: object, x-kubernetes-map-type: atomic}}, type: object}}, required: [name], type: object}
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                    image:
                      description: |-
                        image is the main container's image. Unset, the resource keeps the
                        controller's default from when it started; see status.images.
                      maxLength: 512
                      pattern: ^\S*$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy says when the kubelet pulls the image.
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                      type: string
                    imagePullSecrets:
                      description: imagePullSecrets name Secrets with registry credentials.
                      items: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: nodeSelector keeps the pods on nodes with these labels.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    podAnnotations:
                      additionalProperties:
                        type: string
                      description: podAnnotations adds annotations to the pods.
                      maxProperties: 64
                      type: object
                    podLabels:
                      additionalProperties:
                        type: string
                      description: podLabels adds labels to the pods. The controller's own labels win.
                      maxProperties: 64
                      type: object
                    priorityClassName:
                      description: priorityClassName names the pods' PriorityClass.
                      maxLength: 253
                      type: string
                    resources:
                      description: resources override the main container's default requests and limits, one by one.
                      properties: {claims: {items: {properties: {name: {type: string}, request: {type: string}}, required: [name], type: object}, type: array, x-kubernetes-list-map-keys: [name], x-kubernetes-list-type: map}, limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}
                      type: object
                    securityContext:
                      description: |-
                        securityContext overrides the pod's restricted defaults, field by field.
                        Give runAsNonRoot without runAsUser to let the platform pick user and group.
                      properties: {appArmorProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, fsGroup: {format: int64, type: integer}, fsGroupChangePolicy: {type: string}, runAsGroup: {format: int64, type: integer}, runAsNonRoot: {type: boolean}, runAsUser: {format: int64, type: integer}, seLinuxChangePolicy: {type: string}, seLinuxOptions: {properties: {level: {type: string}, role: {type: string}, type: {type: string}, user: {type: string}}, type: object}, seccompProfile: {properties: {localhostProfile: {type: string}, type: {type: string}}, required: [type], type: object}, supplementalGroups: {items: {format: int64, type: integer}, type: array, x-kubernetes-list-type: atomic}, supplementalGroupsPolicy: {type: string}, sysctls: {items: {properties: {name: {type: string}, value: {type: string}}, required: [name, value], type: object}, type: array, x-kubernetes-list-type: atomic}, windowsOptions: {properties: {gmsaCredentialSpec: {type: string}, gmsaCredentialSpecName: {type: string}, hostProcess: {type: boolean}, runAsUserName: {type: string}}, type: object}}
                      type: object
                    serviceAccountName:
                      description: |-
                        serviceAccountName names the pods' ServiceAccount, as for a cloud's workload identity.
                        Its token is not mounted.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                      type: string
                    size:
                      anyOf:
                        - type: integer
                        - type: string
                      description: size is the size of the volume. Raising it expands the volume, and lowering it is refused.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                        - message: must be more than 0
                          rule: 'type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity(''0''))'
                    storageClassName:
                      description: storageClassName names the volume's StorageClass. It cannot be changed once the claim is bound.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    tolerations:
                      description: tolerations let the pods run on tainted nodes.
                      items: {properties: {effect: {type: string}, key: {type: string}, operator: {type: string}, tolerationSeconds: {format: int64, type: integer}, value: {type: string}}, type: object}
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    topologySpreadConstraints:
                      description: topologySpreadConstraints replace the default, which prefers different nodes.
                      items: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, matchLabelKeys: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, maxSkew: {format: int32, type: integer}, minDomains: {format: int32, type: integer}, nodeAffinityPolicy: {type: string}, nodeTaintsPolicy: {type: string}, topologyKey: {type: string}, whenUnsatisfiable: {type: string}}, required: [maxSkew, topologyKey, whenUnsatisfiable], type: object}
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    volumeMounts:
                      description: volumeMounts mounts volumes in the main container.
                      items: {properties: {bindMountOptions: {items: {type: string}, type: array, x-kubernetes-list-type: set}, mountPath: {type: string}, mountPropagation: {type: string}, name: {type: string}, readOnly: {type: boolean}, recursiveReadOnly: {type: string}, subPath: {type: string}, subPathExpr: {type: string}}, required: [mountPath, name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [mountPath]
                      x-kubernetes-list-type: map
                    volumes:
                      description: volumes adds volumes to the pods.
                      items: {properties: {awsElasticBlockStore: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, azureDisk: {properties: {cachingMode: {type: string}, diskName: {type: string}, diskURI: {type: string}, fsType: {default: ext4, type: string}, kind: {type: string}, readOnly: {default: false, type: boolean}}, required: [diskName, diskURI], type: object}, azureFile: {properties: {readOnly: {type: boolean}, secretName: {type: string}, shareName: {type: string}}, required: [secretName, shareName], type: object}, cephfs: {properties: {monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, path: {type: string}, readOnly: {type: boolean}, secretFile: {type: string}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {type: string}}, required: [monitors], type: object}, cinder: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeID: {type: string}}, required: [volumeID], type: object}, configMap: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, csi: {properties: {driver: {type: string}, fsType: {type: string}, nodePublishSecretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, readOnly: {type: boolean}, volumeAttributes: {additionalProperties: {type: string}, type: object}}, required: [driver], type: object}, downwardAPI: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, emptyDir: {properties: {medium: {type: string}, mode: {format: int32, type: integer}, sizeLimit: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}}, type: object}, ephemeral: {properties: {volumeClaimTemplate: {properties: {metadata: {properties: {annotations: {additionalProperties: {type: string}, type: object}, finalizers: {items: {type: string}, type: array}, labels: {additionalProperties: {type: string}, type: object}, name: {type: string}, namespace: {type: string}}, type: object}, spec: {properties: {accessModes: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, dataSource: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}, required: [kind, name], type: object, x-kubernetes-map-type: atomic}, dataSourceRef: {properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}, namespace: {type: string}}, required: [kind, name], type: object}, resources: {properties: {limits: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}, requests: {additionalProperties: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, type: object}}, type: object}, selector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, storageClassName: {type: string}, volumeAttributesClassName: {type: string}, volumeMode: {type: string}, volumeName: {type: string}}, type: object}}, required: [spec], type: object}}, type: object}, fc: {properties: {fsType: {type: string}, lun: {format: int32, type: integer}, readOnly: {type: boolean}, targetWWNs: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, wwids: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, type: object}, flexVolume: {properties: {driver: {type: string}, fsType: {type: string}, options: {additionalProperties: {type: string}, type: object}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}}, required: [driver], type: object}, flocker: {properties: {datasetName: {type: string}, datasetUUID: {type: string}}, type: object}, gcePersistentDisk: {properties: {fsType: {type: string}, partition: {format: int32, type: integer}, pdName: {type: string}, readOnly: {type: boolean}}, required: [pdName], type: object}, gitRepo: {properties: {directory: {type: string}, repository: {type: string}, revision: {type: string}}, required: [repository], type: object}, glusterfs: {properties: {endpoints: {type: string}, path: {type: string}, readOnly: {type: boolean}}, required: [endpoints, path], type: object}, hostPath: {properties: {path: {type: string}, type: {type: string}}, required: [path], type: object}, image: {properties: {pullPolicy: {type: string}, reference: {type: string}}, type: object}, iscsi: {properties: {chapAuthDiscovery: {type: boolean}, chapAuthSession: {type: boolean}, fsType: {type: string}, initiatorName: {type: string}, iqn: {type: string}, iscsiInterface: {default: default, type: string}, lun: {format: int32, type: integer}, portals: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, targetPortal: {type: string}}, required: [iqn, lun, targetPortal], type: object}, name: {type: string}, nfs: {properties: {path: {type: string}, readOnly: {type: boolean}, server: {type: string}}, required: [path, server], type: object}, persistentVolumeClaim: {properties: {claimName: {type: string}, readOnly: {type: boolean}}, required: [claimName], type: object}, photonPersistentDisk: {properties: {fsType: {type: string}, pdID: {type: string}}, required: [pdID], type: object}, portworxVolume: {properties: {fsType: {type: string}, readOnly: {type: boolean}, volumeID: {type: string}}, required: [volumeID], type: object}, projected: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, sources: {items: {properties: {clusterTrustBundle: {properties: {labelSelector: {properties: {matchExpressions: {items: {properties: {key: {type: string}, operator: {type: string}, values: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}}, required: [key, operator], type: object}, type: array, x-kubernetes-list-type: atomic}, matchLabels: {additionalProperties: {type: string}, type: object}}, type: object, x-kubernetes-map-type: atomic}, name: {type: string}, optional: {type: boolean}, path: {type: string}, signerName: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}, configMap: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, downwardAPI: {properties: {items: {items: {properties: {fieldRef: {properties: {apiVersion: {type: string}, fieldPath: {type: string}}, required: [fieldPath], type: object, x-kubernetes-map-type: atomic}, mode: {format: int32, type: integer}, path: {type: string}, resourceFieldRef: {properties: {containerName: {type: string}, divisor: {anyOf: [{type: integer}, {type: string}], pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$', x-kubernetes-int-or-string: true}, resource: {type: string}}, required: [resource], type: object, x-kubernetes-map-type: atomic}, user: {format: int64, type: integer}}, required: [path], type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, podCertificate: {properties: {certificateChainPath: {type: string}, credentialBundlePath: {type: string}, keyPath: {type: string}, keyType: {type: string}, maxExpirationSeconds: {format: int32, type: integer}, signerName: {type: string}, user: {format: int64, type: integer}, userAnnotations: {additionalProperties: {type: string}, type: object}}, required: [keyType, signerName], type: object}, secret: {properties: {items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, name: {default: "", type: string}, optional: {type: boolean}}, type: object, x-kubernetes-map-type: atomic}, serviceAccountToken: {properties: {audience: {type: string}, expirationSeconds: {format: int64, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [path], type: object}}, type: object}, type: array, x-kubernetes-list-type: atomic}}, type: object}, quobyte: {properties: {group: {type: string}, readOnly: {type: boolean}, registry: {type: string}, tenant: {type: string}, user: {type: string}, volume: {type: string}}, required: [registry, volume], type: object}, rbd: {properties: {fsType: {type: string}, image: {type: string}, keyring: {default: /etc/ceph/keyring, type: string}, monitors: {items: {type: string}, type: array, x-kubernetes-list-type: atomic}, pool: {default: rbd, type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, user: {default: admin, type: string}}, required: [image, monitors], type: object}, scaleIO: {properties: {fsType: {default: xfs, type: string}, gateway: {type: string}, protectionDomain: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, sslEnabled: {type: boolean}, storageMode: {default: ThinProvisioned, type: string}, storagePool: {type: string}, system: {type: string}, volumeName: {type: string}}, required: [gateway, secretRef, system], type: object}, secret: {properties: {defaultMode: {format: int32, type: integer}, defaultUser: {format: int64, type: integer}, items: {items: {properties: {key: {type: string}, mode: {format: int32, type: integer}, path: {type: string}, user: {format: int64, type: integer}}, required: [key, path], type: object}, type: array, x-kubernetes-list-type: atomic}, optional: {type: boolean}, secretName: {type: string}}, type: object}, storageos: {properties: {fsType: {type: string}, readOnly: {type: boolean}, secretRef: {properties: {name: {default: "", type: string}}, type: object, x-kubernetes-map-type: atomic}, volumeName: {type: string}, volumeNamespace: {type: string}}, type: object}, vsphereVolume: {properties: {fsType: {type: string}, storagePolicyID: {type: string}, storagePolicyName: {type: string}, volumePath: {type: string}}, required: [volumePath], type: object}}, required: [name], type: object}
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys: [name]
                      x-kubernetes-list-type: map
                  type: object
              type: object
              x-kubernetes-validations:
                - fieldPath: .keystone
                  message: is needed by the other services; {} is enough
                  rule: has(self.keystone) || !(has(self.placement) || has(self.glance) || has(self.barbican) || has(self.heat) || has(self.horizon) || has(self.neutron) || has(self.nova) || has(self.cinder) || has(self.magnum))
                - fieldPath: .region
                  message: cannot change, since the catalog would keep the old region's endpoints
                  rule: '(has(self.region) ? self.region : ''RegionOne'') == (has(oldSelf.region) ? oldSelf.region : ''RegionOne'')'
            status:
              default:
                observedGeneration: -1
              description: status is the state that the controller last observed.
              properties:
                conditions:
                  description: conditions include Ready, Reconciling and Stalled, as kstatus reads them.
                  items:
                    description: Condition contains details for one aspect of the current state of this API Resource.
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
                databases:
                  description: databases has an entry for each database that is backed up or was restored.
                  items:
                    description: DatabaseStatus is the observed state of one database's backups.
                    properties:
                      epoch:
                        description: |-
                          epoch counts how often the database was restored or started empty again. Backups from an earlier
                          epoch are never pruned.
                        format: int32
                        type: integer
                      lastBackup:
                        description: lastBackup is when the last successful backup finished.
                        format: date-time
                        type: string
                      name:
                        description: 'name is the name of the service. Nova has three databases: nova-api, nova-cell0 and nova-cell1.'
                        type: string
                      restoredFrom:
                        description: restoredFrom is the name of the backup from which the database was restored.
                        type: string
                    required:
                      - name
                    type: object
                  maxItems: 32
                  type: array
                  x-kubernetes-list-map-keys:
                    - name
                  x-kubernetes-list-type: map
                endpoint:
                  description: endpoint is Keystone's public URL.
                  type: string
                hosts:
                  description: |-
                    hosts lists the nodes on which Nova or Neutron has had an agent. When one of them is deleted, the
                    controller removes it from those services, and then from this list.
                  items:
                    type: string
                  maxItems: 10000
                  type: array
                  x-kubernetes-list-type: atomic
                images:
                  description: |-
                    images are the images in use. One that the spec does not name stays as it
                    is when the controller is upgraded.
                  items:
                    description: Image records the image that one container of a resource runs.
                    properties:
                      fromSpec:
                        description: fromSpec is true when the spec names the image, and false for a kept default.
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
                keysRotatedAt:
                  description: keysRotatedAt is when the Fernet keys were last rotated.
                  format: date-time
                  type: string
                layout:
                  description: layout records how the cloud is built at present.
                  properties:
                    highAvailability:
                      description: highAvailability is true once the cloud runs several of everything.
                      type: boolean
                    passwordRotation:
                      description: passwordRotation is the last rotation that was asked for.
                      properties:
                        phase:
                          description: |-
                            phase is Overlapping while the pods move to the new passwords, Revoking while the old ones are withdrawn, and
                            then Done.
                          enum:
                            - Overlapping
                            - Revoking
                            - Done
                          type: string
                        request:
                          description: request is the value of the annotation flotilla.dev/rotate-passwords.
                          type: string
                      type: object
                    sharedBroker:
                      description: sharedBroker is true if the services share one broker, and false if each has its own.
                      type: boolean
                    tls:
                      description: tls says how far the cloud has turned TLS on.
                      enum:
                        - "Off"
                        - Offered
                        - Used
                        - Required
                      type: string
                  type: object
                observedGeneration:
                  description: |-
                    observedGeneration is the generation that the conditions describe, or -1
                    before a controller has seen the resource.
                  format: int64
                  type: integer
                services:
                  description: services has an entry for each service that the controller runs.
                  items:
                    description: ServiceStatus is the observed state of one service.
                    properties:
                      image:
                        description: |-
                          image is the last image whose schema migrations and rollout have all finished. While it differs from
                          the one in status.images, an upgrade is in progress.
                        type: string
                      name:
                        description: name is the name of the service, as in the spec.
                        type: string
                      populated:
                        description: |-
                          populated is true once the service's database has had tables. If it is later found empty, the cloud
                          is Stalled with DataMissing.
                        type: boolean
                      steps:
                        additionalProperties:
                          type: string
                        description: |-
                          steps maps each set-up or migration Job that has succeeded to a digest of its image, command and
                          database. The Job runs again when that digest changes.
                        maxProperties: 32
                        type: object
                      url:
                        description: url is the public URL of the service's API or web pages.
                        type: string
                    required:
                      - name
                    type: object
                  maxItems: 32
                  type: array
                  x-kubernetes-list-map-keys:
                    - name
                  x-kubernetes-list-type: map
              type: object
          required:
            - spec
          type: object
          x-kubernetes-validations:
            - message: metadata.name must have at most 63 characters, because it becomes a label
              rule: size(self.metadata.name) <= 63
      served: true
      storage: true
      subresources:
        status: {}
