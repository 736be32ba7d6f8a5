# The cluster on either route. The package route appends kind-packages.yaml.
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
nodes:
  - role: control-plane
    extraMounts:
      - hostPath: audit-policy.yaml
        containerPath: /etc/kubernetes/audit/policy.yaml
        readOnly: true
    kubeadmConfigPatches:
      - |
        kind: ClusterConfiguration
        apiServer:
          extraArgs:
            # As on OpenShift: changing an object's owners takes the right to delete it.
            enable-admission-plugins: NodeRestriction,OwnerReferencesPermissionEnforcement
            audit-policy-file: /etc/kubernetes/audit/policy.yaml
            audit-log-path: /var/log/kubernetes/audit.log
          extraVolumes:
            - name: audit-policy
              hostPath: /etc/kubernetes/audit
              mountPath: /etc/kubernetes/audit
              readOnly: true
            - name: audit-log
              hostPath: /var/log/kubernetes
              mountPath: /var/log/kubernetes
              pathType: DirectoryOrCreate
        # There is one of each, and on a busy machine it would lose its lease and exit.
        controllerManager:
          extraArgs:
            leader-elect: "false"
        scheduler:
          extraArgs:
            leader-elect: "false"
        # Nothing in a test cluster has to survive a power cut.
        etcd:
          local:
            extraArgs:
              unsafe-no-fsync: "true"
  - role: worker
  - role: worker
