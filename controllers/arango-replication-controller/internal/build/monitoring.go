// Package build describes the only child of an ArangoDeploymentReplication: its PrometheusRule.
package build

import (
	"fmt"
	"time"

	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Name is the name of the controller.
const Name = "arango-replication"

// Monitoring returns the alerts of a resource. They use the controller's own metrics, so there are
// no pods to scrape.
func Monitoring(resource *replicationv1.ArangoDeploymentReplication) monitoring.Target {
	return monitoring.Target{
		Identity: labels.Identity{
			Controller: Name,
			Parent:     resource,
			Selector:   map[string]string{labels.Name: Name, labels.Instance: resource.Name},
		},
		Name:   Name + "-" + resource.Name,
		Kind:   "ArangoDeploymentReplication",
		Alerts: alerts(resource),
	}
}

func alerts(resource *replicationv1.ArangoDeploymentReplication) []monitoring.Alert {
	matchers := fmt.Sprintf("namespace=%q,name=%q", resource.Namespace, resource.Name)
	lag := "flotilla_arango_replication_lag_seconds{" + matchers + "}"
	destinationUp := "flotilla_arango_replication_destination_up{" + matchers + "}"
	failedShards := "flotilla_arango_replication_shards{" + matchers + `,state="failed"}`
	failed := "arangodb_operator_resources_arangodeploymentreplication_failed{" + matchers + "}"
	active := "arangodb_operator_resources_arangodeploymentreplication_active{" + matchers + "}"

	return []monitoring.Alert{
		{
			Name:     "ArangoReplicationLagging",
			Expr:     fmt.Sprintf("max(%s) > 300", lag),
			For:      10 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "the slowest shard is {{ $value | humanizeDuration }} behind",
		},
		{
			Name: "ArangoReplicationFailed",
			// max_over_time bridges the gaps of a replication that fails again after each restart.
			Expr:     fmt.Sprintf("max(max_over_time(%s[3m])) > 0 or max(%s) > 0", failed, failedShards),
			For:      5 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the replication, or some of its shards, has failed",
		},
		{
			Name:     "ArangoReplicationInactive",
			Expr:     fmt.Sprintf("max(%s) == 0 and max(%s) == 1", active, destinationUp),
			For:      10 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the destination does not replicate from the source",
		},
		{
			Name:     "ArangoReplicationContactLost",
			Expr:     fmt.Sprintf("max(%s) == 0", destinationUp),
			For:      5 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the destination's syncmasters do not answer",
		},
	}
}
