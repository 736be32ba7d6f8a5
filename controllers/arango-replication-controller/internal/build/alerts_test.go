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

var _ = It("The alerts fire for their faults alone", func(ctx SpecContext) {
	const (
		of      = "ArangoDeploymentReplication shop/copy: "
		this    = `{namespace="shop",name="copy"}`
		lag     = "flotilla_arango_replication_lag_seconds" + this
		up      = "flotilla_arango_replication_destination_up" + this
		active  = "arangodb_operator_resources_arangodeploymentreplication_active" + this
		failed  = "arangodb_operator_resources_arangodeploymentreplication_failed" + this
		broken  = `flotilla_arango_replication_shards{namespace="shop",name="copy",state="failed"}`
		running = `flotilla_arango_replication_shards{namespace="shop",name="copy",state="running"}`
	)
	hasFailed := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{When: when, Series: series, After: 5 * time.Minute, Summary: of + "the replication, or some of its shards, has failed"}
	}
	resource := &replicationv1.ArangoDeploymentReplication{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "copy"}}

	kittest.ExpectAlerts(ctx, build.Monitoring(resource).PrometheusRule(nil), kittest.AlertTest{
		Alert:       "ArangoReplicationLagging",
		Fires:       []kittest.Firing{{When: "it stays behind", Series: kittest.Series{lag: "301"}, After: 10 * time.Minute, Summary: of + "the slowest shard is 5m 1s behind"}},
		DoesNotFire: map[string]kittest.Series{"5 minutes behind": {lag: "300"}, "it catches up": {lag: "900x8 2"}},
	}, kittest.AlertTest{
		Alert: "ArangoReplicationFailed",
		Fires: []kittest.Firing{
			hasFailed("all has failed", kittest.Series{failed: "1", broken: "4"}),
			hasFailed("one shard has", kittest.Series{failed: "0", broken: "1", running: "3"}),
			hasFailed("it fails again after each restart", kittest.Series{failed: strings.Repeat("1 0 ", 5) + "0"}),
		},
		DoesNotFire: map[string]kittest.Series{"one restart mends it": {failed: "1 0", broken: "0", running: "4"}},
	}, kittest.AlertTest{
		Alert: "ArangoReplicationInactive",
		Fires: []kittest.Firing{{
			When: "it answers, and does not pull", Series: kittest.Series{active: "0", up: "1"},
			After: 10 * time.Minute, Summary: of + "the destination does not replicate from the source",
		}},
		DoesNotFire: map[string]kittest.Series{"nothing is known": {active: "0", up: "0"}, "a slow start": {active: "0x8 1", up: "1"}},
	}, kittest.AlertTest{
		Alert:       "ArangoReplicationContactLost",
		Fires:       []kittest.Firing{{When: "no answer", Series: kittest.Series{up: "0"}, After: 5 * time.Minute, Summary: of + "the destination's syncmasters do not answer"}},
		DoesNotFire: map[string]kittest.Series{"the syncmasters restart": {up: "0x3 1"}},
	})
})
