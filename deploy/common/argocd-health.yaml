# Teaches Argo CD the health of every Flotilla kind. It is a patch, not a whole ConfigMap:
#   kubectl patch configmap argocd-cm --namespace argocd --type merge --patch-file argocd-health.yaml
# Kinds are named one by one, since other operators share some of the groups.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.infrastructure.vexxhost.cloud_Memcached: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the controller to see this spec"}
    end

    -- A condition of another generation, or a predecessor's, says nothing of this spec.
    local current = {}
    for _, condition in ipairs(status.conditions or {}) do
      if condition.observedGeneration == obj.metadata.generation then
        current[condition.type] = condition
      end
    end
    local ready, stalled, reconciling = current.Ready or {}, current.Stalled or {}, current.Reconciling or {}

    if ready.reason == "Suspended" then
      return {status = "Suspended", message = ready.message}
    elseif stalled.status == "True" then
      return {status = "Degraded", message = stalled.message}
    elseif reconciling.status == "True" then
      return {status = "Progressing", message = reconciling.message}
    elseif ready.status == "True" then
      return {status = "Healthy", message = ready.message}
    end
    return {status = "Progressing", message = "Waiting for the controller to report"}
  resource.customizations.health.infrastructure.vexxhost.cloud_Mcrouter: *check
  resource.customizations.health.infrastructure.vexxhost.cloud_OpenStack: *check
  resource.customizations.health.infrastructure.vexxhost.cloud_Rabbitmq: *check
  resource.customizations.health.identity.openstack.org_ApplicationCredential: *check
  resource.customizations.health.identity.openstack.org_Endpoint: *check
  resource.customizations.health.identity.openstack.org_Service: *check
  resource.customizations.health.redis.kun_DistributedRedisCluster: *check
  resource.customizations.health.redis.kun_RedisCluster: *check
  resource.customizations.health.redis.kun_RedisClusterBackup: *check
  resource.customizations.health.replication.database.arangodb.com_ArangoDeploymentReplication: *check
