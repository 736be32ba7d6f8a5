// Package alerts has the alerting rules that a RedisCluster and a DistributedRedisCluster share.
package alerts

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// The alerts that read the resource's conditions.
var (
	ReplicaOutOfSync = monitoring.Alert{
		Name:     "RedisReplicaOutOfSync",
		Expr:     ConditionIs(v1beta1.ReplicasInSync, metav1.ConditionFalse),
		For:      10 * time.Minute,
		Severity: monitoring.Warning,
		Summary:  "a replica is missing, or not in sync with the master",
	}
	DataLost = monitoring.Alert{
		Name:     "RedisDataLost",
		Expr:     ConditionIs(v1beta1.DataLost, metav1.ConditionTrue),
		For:      time.Minute,
		Severity: monitoring.Warning,
		Summary:  "the cluster came back without its keys",
	}
	BackupStale = monitoring.Alert{
		Name:     "RedisBackupStale",
		Expr:     notBackedUp(fmt.Sprintf("reason=%q", v1beta1.ReasonBackupStale)),
		For:      15 * time.Minute,
		Severity: monitoring.Critical,
		Summary:  "the last good backup is older than the schedule allows",
	}
	BackupFailing = monitoring.Alert{
		Name:     "RedisBackupFailing",
		Expr:     notBackedUp(fmt.Sprintf("reason!=%q", v1beta1.ReasonBackupStale)),
		For:      30 * time.Minute,
		Severity: monitoring.Warning,
		Summary:  "backups fail, or old ones cannot be deleted",
	}
)

// ConditionIs returns an expression that is true while a condition has a status.
func ConditionIs(condition string, status metav1.ConditionStatus) string {
	return AnyIsSet(fmt.Sprintf(`flotilla_resource_condition{$resource,type=%q,status=%q}`, condition, status))
}

// AnyIsSet returns an expression over the series of a condition. It gives the same alert whatever the reason is, and
// whichever pod of the controller reports it.
func AnyIsSet(series string) string {
	return "max without (pod, instance, reason) (" + series + ") == 1"
}

func notBackedUp(reasons string) string {
	const series = `flotilla_resource_condition{$resource,type=%q,status="False",%s}`
	return AnyIsSet(fmt.Sprintf(series, v1beta1.BackedUp, reasons))
}

// FromExporters returns the alerts that read the members' exporters.
func FromExporters() []monitoring.Alert {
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
