package build_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/build"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	summaryPrefix = "ArangoDeploymentReplication shop/copy: "

	resourceLabels = `{namespace="shop",name="copy"}`
	lag            = "flotilla_arango_replication_lag_seconds" + resourceLabels
	destinationUp  = "flotilla_arango_replication_destination_up" + resourceLabels
	active         = "arangodb_operator_resources_arangodeploymentreplication_active" + resourceLabels
	failed         = "arangodb_operator_resources_arangodeploymentreplication_failed" + resourceLabels
	failedShards   = `flotilla_arango_replication_shards{namespace="shop",name="copy",state="failed"}`
	runningShards  = `flotilla_arango_replication_shards{namespace="shop",name="copy",state="running"}`
)

var laggingAlert = kittest.AlertTest{
	Alert: "ArangoReplicationLagging",
	Fires: []kittest.Firing{{
		When:    "it stays behind",
		Series:  kittest.Series{lag: "301"},
		After:   10 * time.Minute,
		Summary: summaryPrefix + "the slowest shard is 5m 1s behind",
	}},
	DoesNotFire: map[string]kittest.Series{
		"it is 5 minutes behind": {lag: "300"},
		"it catches up":          {lag: "900x8 2"},
	},
}

var failedAlert = kittest.AlertTest{
	Alert: "ArangoReplicationFailed",
	Fires: []kittest.Firing{
		failureFires("the replication has failed", kittest.Series{failed: "1", failedShards: "4"}),
		failureFires("one shard has failed", kittest.Series{failed: "0", failedShards: "1", runningShards: "3"}),
		failureFires("it fails again after each restart", kittest.Series{failed: strings.Repeat("1 0 ", 5) + "0"}),
	},
	DoesNotFire: map[string]kittest.Series{
		"one restart fixes it": {failed: "1 0", failedShards: "0", runningShards: "4"},
	},
}

func failureFires(when string, series kittest.Series) kittest.Firing {
	return kittest.Firing{
		When:    when,
		Series:  series,
		After:   5 * time.Minute,
		Summary: summaryPrefix + "the replication, or some of its shards, has failed",
	}
}

var inactiveAlert = kittest.AlertTest{
	Alert: "ArangoReplicationInactive",
	Fires: []kittest.Firing{{
		When:    "the destination answers, and does not replicate",
		Series:  kittest.Series{active: "0", destinationUp: "1"},
		After:   10 * time.Minute,
		Summary: summaryPrefix + "the destination does not replicate from the source",
	}},
	DoesNotFire: map[string]kittest.Series{
		"the destination does not answer": {active: "0", destinationUp: "0"},
		"it starts slowly":                {active: "0x8 1", destinationUp: "1"},
	},
}

var contactLostAlert = kittest.AlertTest{
	Alert: "ArangoReplicationContactLost",
	Fires: []kittest.Firing{{
		When:    "the destination does not answer",
		Series:  kittest.Series{destinationUp: "0"},
		After:   5 * time.Minute,
		Summary: summaryPrefix + "the destination's syncmasters do not answer",
	}},
	DoesNotFire: map[string]kittest.Series{
		"the syncmasters restart": {destinationUp: "0x3 1"},
	},
}

var _ = It("Each alert fires for its own fault, and only then", func(ctx SpecContext) {
	resource := &replicationv1.ArangoDeploymentReplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "copy"},
	}
	rules := build.Monitoring(resource).PrometheusRule(nil)

	kittest.ExpectAlerts(ctx, rules, laggingAlert, failedAlert, inactiveAlert, contactLostAlert)
})
