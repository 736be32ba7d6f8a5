# Sets every field of a RedisFailover, and none to its default. Each secret contains "hunter2".
apiVersion: databases.spotahome.com/v1
kind: RedisFailover
metadata:
  name: carts
  namespace: shop
  labels: {team: checkout, tier: data, helm.sh/chart: carts-1.0.0}
  annotations: {example.com/owner: checkout, meta.helm.sh/release-name: carts}
  finalizers: [example.com/audit]
spec:
  engine: Valkey
  auth: {secretPath: carts-auth}
  labelWhitelist: [^team$]
  bootstrapNode: {host: old.example.com, port: "6380", allowSentinels: true}
  redis:
    <<: &pods
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: disk, operator: In, values: [ssd]}]
      command: [valkey-server, --requirepass, hunter2]
      containerSecurityContext: {readOnlyRootFilesystem: false}
      customLivenessProbe: {exec: {command: [valkey-cli, -a, hunter2, ping]}}
      customReadinessProbe: {periodSeconds: 7}
      customStartupProbe: {failureThreshold: 30}
      disablePodDisruptionBudget: true
      dnsPolicy: ClusterFirstWithHostNet
      exporter:
        enabled: true
        image: registry.example.com/redis_exporter:v1.88.0
        imagePullPolicy: Never
        resources: {limits: {memory: 64Mi}}
        args: [--redis.password=hunter2]
        env: [{name: REDIS_PASSWORD, value: hunter2}]
        containerSecurityContext: {runAsUser: 59000}
      extraContainers: [{name: shipper, image: registry.example.com/shipper:2}]
      extraVolumeMounts: [{name: scripts, mountPath: /scripts}]
      extraVolumes: [{name: scripts, configMap: {name: carts-scripts}}]
      hostNetwork: true
      image: valkey/valkey:8.1.3
      imagePullPolicy: IfNotPresent
      imagePullSecrets: [{name: registry}]
      initContainers: [{name: tune, image: registry.example.com/tune:1}]
      nodeSelector: {pool: data}
      podAnnotations: {example.com/since: 2024-05-01}
      priorityClassName: data
      replicas: 5
      resources: {requests: {cpu: 250m}, limits: {memory: 1Gi}}
      securityContext: {runAsUser: 1001, fsGroup: 1001}
      serviceAccountName: carts
      serviceAnnotations: {example.com/visible: "true"}
      startupConfigMap: carts-startup
      tolerations: [{key: dedicated, value: data, effect: NoSchedule}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app.kubernetes.io/name: carts}
    replicas: 4
    port: 6400
    customConfig: [maxmemory 600mb, save 900 1, save 60 1000, requirepass hunter2]
    customCommandRenames: [{from: config, to: hunter2}]
    disableMasterRollout: true
    preventMasterEviction: true
    reservedPodMemoryPercent: 25
    shutdownConfigMap: carts-shutdown
    terminationGracePeriod: 45
    storage:
      keepAfterDeletion: true
      emptyDir: {medium: Memory}
      persistentVolumeClaim:
        metadata:
          name: carts-data
          labels: {backup: nightly}
          annotations: {example.com/tier: fast}
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: ssd
          resources: {requests: {storage: 10Gi}}
          volumeName: pv-7
          dataSource: {kind: PersistentVolumeClaim, name: seed}
  sentinel:
    <<: *pods
    customConfig: [down-after-milliseconds 2000, auth-pass hunter2]
    disableMyMaster: true
    configCopy:
      containerSecurityContext: {runAsUser: 1002}
