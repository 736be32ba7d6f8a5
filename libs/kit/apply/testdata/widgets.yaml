# A custom kind with each shape that server-side apply treats in its own way.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.test.flotilla.dev
spec:
  group: test.flotilla.dev
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                mode: {type: string, default: plain}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                pools:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      servers: {type: array, items: {type: string}}
