package build

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/alerts"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Monitoring returns what to scrape and alert on.
func (c Cluster) Monitoring() monitoring.Target {
	resharding := fmt.Sprintf(`flotilla_resource_condition{$resource,type=%q,status="False",reason=%q}`,
		common.Ready, v1alpha1.ReasonResharding)

	target := monitoring.Target{
		Identity: c.Identity(),
		// The dashboard finds the pods by this name.
		Name:     "drc-" + c.Name,
		Kind:     "DistributedRedisCluster",
		Interval: 15 * time.Second,
		Alerts: []monitoring.Alert{{
			Name:     "RedisSlotsUnserved",
			Expr:     alerts.ConditionIs(v1alpha1.SlotsServed, metav1.ConditionFalse),
			For:      time.Minute,
			Severity: monitoring.Critical,
			Summary:  "some slots have no master that answers",
		}, {
			Name: "RedisReshardingStuck",
			// Ready can have another reason for a while, as when a pod restarts. That must not start the hour anew.
			Expr:     alerts.AnyIsSet("max_over_time(" + resharding + "[5m])"),
			For:      time.Hour,
			Severity: monitoring.Warning,
			Summary:  "slots have been moving between shards for an hour",
		}, alerts.ReplicaOutOfSync, alerts.DataLost},
	}
	if c.Spec.Backup != nil {
		target.Alerts = append(target.Alerts, alerts.BackupStale, alerts.BackupFailing)
	}
	if !c.HasExporter() {
		return target
	}

	target.Port = c.metricsPort().Name
	target.Alerts = append(target.Alerts, monitoring.Alert{
		Name: "RedisClusterStateNotOK",
		// With cluster-require-full-coverage off, the state stays ok while a shard is down.
		Expr:     "redis_cluster_state{$pods} == 0 or redis_cluster_slots_fail{$pods} > 0",
		For:      2 * time.Minute,
		Severity: monitoring.Critical,
		Summary:  "{{ $labels.pod }} takes the cluster, or a shard's master, to be down",
	})
	target.Alerts = append(target.Alerts, alerts.FromExporters()...)
	return target
}
