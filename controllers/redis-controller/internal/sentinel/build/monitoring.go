package build

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/alerts"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Monitoring returns what to scrape and alert on.
func (c Cluster) Monitoring() monitoring.Target {
	noMaster := alerts.ConditionIs(v1beta1.MasterAvailable, metav1.ConditionFalse)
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
			Expr:     alerts.ConditionIs(v1beta1.Quorum, metav1.ConditionFalse),
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the Sentinels could not agree on a failover",
		}, alerts.ReplicaOutOfSync, alerts.DataLost},
	}
	if c.IsBootstrapping() {
		// It is not meant to have a master yet.
		target.Alerts = slices.DeleteFunc(target.Alerts, func(alert monitoring.Alert) bool {
			return alert.Severity == monitoring.Critical
		})
	}
	if c.Spec.Backup != nil {
		target.Alerts = append(target.Alerts, alerts.BackupStale, alerts.BackupFailing, monitoring.Alert{
			Name:     "RedisArchiveBehind",
			Expr:     alerts.ConditionIs(v1beta1.Archiving, metav1.ConditionFalse),
			For:      5 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "writes are not reaching the store",
		})
	}
	if c.HasExporter() {
		target.Port = metricsPort.Name
		target.Alerts = append(target.Alerts, alerts.FromExporters()...)
	}
	return target
}
