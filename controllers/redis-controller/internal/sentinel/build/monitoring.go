package build

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Monitoring returns what to scrape and alert on.
func (c Cluster) Monitoring() monitoring.Target {
	noMaster := conditionIs(v1beta1.MasterAvailable, metav1.ConditionFalse)
	if c.HasExporter() {
		// With the exporters' metrics, the alert also fires while the controller is down.
		noMaster = `(count(redis_instance_info{$pods,role="master"}) or vector(0)) == 0`
	}

	target := monitoring.Target{
		Identity: c.Identity(Redis),
		Name:     c.RedisName(),
		Kind:     "RedisCluster",
		Interval: 15 * time.Second,
		Alerts: []monitoring.Alert{{
			Name:     "RedisNoMaster",
			Expr:     noMaster,
			For:      time.Minute,
			Severity: monitoring.Critical,
			Summary:  "no member is master",
		}, {
			Name:     "RedisQuorumLost",
			Expr:     conditionIs(v1beta1.Quorum, metav1.ConditionFalse),
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the Sentinels could not agree on a failover",
		}, {
			Name:     "RedisReplicaOutOfSync",
			Expr:     conditionIs(v1beta1.ReplicasInSync, metav1.ConditionFalse),
			For:      10 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "a replica is missing, or not in sync with the master",
		}, {
			Name:     "RedisDataLost",
			Expr:     conditionIs(v1beta1.DataLost, metav1.ConditionTrue),
			For:      time.Minute,
			Severity: monitoring.Warning,
			Summary:  "the cluster came back without its keys",
		}},
	}
	if c.IsBootstrapping() {
		// It is not meant to have a master yet.
		target.Alerts = slices.DeleteFunc(target.Alerts, func(alert monitoring.Alert) bool {
			return alert.Severity == monitoring.Critical
		})
	}
	if c.Spec.Backup != nil {
		target.Alerts = append(target.Alerts, backupAlerts()...)
	}
	if c.HasExporter() {
		target.Port = metricsPort.Name
		target.Alerts = append(target.Alerts, exporterAlerts()...)
	}
	return target
}

// conditionIs returns an expression that gives the same alert whatever the reason is, and whichever
// pod of the controller reports it.
func conditionIs(condition string, status metav1.ConditionStatus) string {
	series := fmt.Sprintf(`flotilla_resource_condition{$resource,type=%q,status=%q}`, condition, status)
	return "max without (pod, instance, reason) (" + series + ") == 1"
}

func backupAlerts() []monitoring.Alert {
	backedUp := func(reasons string) string {
		series := fmt.Sprintf(`flotilla_resource_condition{$resource,type=%q,status="False",%s}`, v1beta1.BackedUp, reasons)
		return "max without (pod, instance, reason) (" + series + ") == 1"
	}

	return []monitoring.Alert{{
		Name:     "RedisBackupStale",
		Expr:     backedUp(fmt.Sprintf("reason=%q", v1beta1.ReasonBackupStale)),
		For:      15 * time.Minute,
		Severity: monitoring.Critical,
		Summary:  "the last good backup is older than the schedule allows",
	}, {
		Name:     "RedisBackupFailing",
		Expr:     backedUp(fmt.Sprintf("reason!=%q", v1beta1.ReasonBackupStale)),
		For:      30 * time.Minute,
		Severity: monitoring.Warning,
		Summary:  "backups fail, or old ones cannot be deleted",
	}, {
		Name:     "RedisArchiveBehind",
		Expr:     conditionIs(v1beta1.Archiving, metav1.ConditionFalse),
		For:      5 * time.Minute,
		Severity: monitoring.Warning,
		Summary:  "writes are not reaching the store",
	}}
}

func exporterAlerts() []monitoring.Alert {
	return []monitoring.Alert{{
		Name:     "RedisReplicationLag",
		Expr:     "redis_connected_slave_lag_seconds{$pods} > 10 or redis_master_link_up{$pods} == 0",
		For:      5 * time.Minute,
		Severity: monitoring.Warning,
		Summary:  "{{ $labels.pod }} reports a replica that is behind or cut off",
	}, {
		Name: "RedisPersistenceFailing",
		Expr: "redis_rdb_last_bgsave_status{$pods} == 0 or redis_aof_last_write_status{$pods} == 0 or " +
			"redis_aof_last_bgrewrite_status{$pods} == 0",
		For:      2 * time.Minute,
		Severity: monitoring.Critical,
		Summary:  "{{ $labels.pod }} cannot write to its volume",
	}, {
		Name:     "RedisMemoryHigh",
		Expr:     "redis_memory_used_bytes{$pods} / (redis_memory_max_bytes{$pods} > 0) > 0.9",
		For:      10 * time.Minute,
		Severity: monitoring.Warning,
		Summary:  "{{ $labels.pod }} uses over 90% of maxmemory",
	}}
}
