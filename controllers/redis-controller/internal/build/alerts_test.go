package build

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("The alerts fire for their faults alone", func(ctx SpecContext) {
	const (
		of     = "RedisCluster ns/shop: "
		member = `{job="ns/redis-cluster-shop",pod="a"}`
		master = `redis_instance_info{job="ns/redis-cluster-shop",pod="a",role="master"}`
		other  = `redis_instance_info{job="ns/redis-cluster-shop",pod="b",role="slave"}`
		heir   = `redis_instance_info{job="ns/redis-cluster-shop",pod="b",role="master"}`
		lag    = "redis_connected_slave_lag_seconds" + member
		link   = "redis_master_link_up" + member
		used   = "redis_memory_used_bytes" + member
		limit  = "redis_memory_max_bytes" + member
	)
	pod := map[string]string{"job": "ns/redis-cluster-shop", "pod": "a"}
	lost := map[string]string{"kind": "RedisCluster", "type": "Quorum", "status": "False"}
	quorum := func(pod, status string) string {
		return `flotilla_resource_condition{kind="RedisCluster",namespace="ns",name="shop",type="Quorum",pod="` + pod + `",status="` + status + `"}`
	}
	writes := func(snapshot, write, rewrite string) kittest.Series {
		return kittest.Series{
			"redis_rdb_last_bgsave_status" + member: snapshot, "redis_aof_last_write_status" + member: write, "redis_aof_last_bgrewrite_status" + member: rewrite,
		}
	}
	cannotWrite := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{When: when, Series: series, After: 2 * time.Minute, Labels: pod, Summary: of + "a cannot write to its volume"}
	}
	const behind, noQuorum = of + "a reports a replica that is behind or cut off", of + "the Sentinels could not agree on a failover"

	condition := func(name, status, reason string) string {
		return fmt.Sprintf(`flotilla_resource_condition{kind="RedisCluster",namespace="ns",name="shop",`+
			`type=%q,status=%q,reason=%q}`, name, status, reason)
	}
	// onCondition tests an alert that fires while a condition has a status, though its reason changes.
	onCondition := func(alert, name, bad, good string, after time.Duration, summary string) kittest.AlertTest {
		return kittest.AlertTest{
			Alert: alert,
			Fires: []kittest.Firing{{
				When:    "it lasts",
				Series:  kittest.Series{condition(name, bad, "One"): "1 stale", condition(name, bad, "Other"): "_ 1"},
				After:   after,
				Labels:  map[string]string{"kind": "RedisCluster", "type": name, "status": bad},
				Summary: of + summary,
			}},
			DoesNotFire: map[string]kittest.Series{
				"it passes":       {condition(name, bad, "One"): "1 stale", condition(name, good, "Well"): "_ 1"},
				"it is suspended": {condition(name, "Unknown", "Suspended"): "1"},
			},
		}
	}
	outOfSync := onCondition("RedisReplicaOutOfSync", "ReplicasInSync", "False", "True", 10*time.Minute,
		"a replica is missing, or not in sync with the master")
	dataLost := onCondition("RedisDataLost", "DataLost", "True", "False", time.Minute,
		"the cluster came back without its keys")

	By("having no exporter")
	kittest.ExpectAlerts(ctx, cluster("{}").Monitoring().PrometheusRule(nil), outOfSync, dataLost,
		onCondition("RedisNoMaster", "MasterAvailable", "False", "True", time.Minute, "no member is master"),
		onCondition("RedisQuorumLost", "Quorum", "False", "True", 2*time.Minute, "the Sentinels could not agree on a failover"))

	By("having one")
	rules := cluster("{exporter: {enabled: true}}").Monitoring().PrometheusRule(nil)
	kittest.ExpectAlerts(ctx, rules, outOfSync, dataLost, kittest.AlertTest{
		Alert: "RedisNoMaster",
		Fires: []kittest.Firing{
			{When: "only a replica is left", Series: kittest.Series{master: "1 stale", other: "1"}, After: 2 * time.Minute, Summary: of + "no member is master"},
			{When: "nothing is scraped", After: time.Minute, Summary: of + "no member is master"},
		},
		DoesNotFire: map[string]kittest.Series{
			"a master and a replica": {master: "1", other: "1"},
			"a failover":             {master: "1 stale", other: "1 1 stale", heir: "_ _ 1"},
		},
	}, kittest.AlertTest{
		Alert: "RedisQuorumLost",
		Fires: []kittest.Firing{
			{When: "it is lost", Series: kittest.Series{quorum("a", "False"): "1"}, After: 2 * time.Minute, Labels: lost, Summary: noQuorum},
			{
				When:   "another replica of the controller takes over meanwhile",
				Series: kittest.Series{quorum("a", "False"): "1 stale", quorum("b", "False"): "_ 1"}, After: 2 * time.Minute, Labels: lost, Summary: noQuorum,
			},
		},
		DoesNotFire: map[string]kittest.Series{"it is back in time": {quorum("a", "False"): "1 1 stale", quorum("a", "True"): "_ _ 1"}},
	}, kittest.AlertTest{
		Alert: "RedisReplicationLag",
		Fires: []kittest.Firing{
			{When: "a replica is behind", Series: kittest.Series{lag: "11"}, After: 5 * time.Minute, Labels: pod, Summary: behind},
			{When: "a replica is cut off", Series: kittest.Series{link: "0"}, After: 5 * time.Minute, Labels: pod, Summary: behind},
		},
		DoesNotFire: map[string]kittest.Series{"little lag": {lag: "10", link: "1"}, "one full sync": {link: "0x3 1"}},
	}, kittest.AlertTest{
		Alert: "RedisPersistenceFailing",
		Fires: []kittest.Firing{
			cannotWrite("all fails", writes("0", "0", "0")), cannotWrite("a snapshot fails", writes("0", "1", "1")),
			cannotWrite("a write fails", writes("1", "0", "1")), cannotWrite("a rewrite fails", writes("1", "1", "0")),
		},
		DoesNotFire: map[string]kittest.Series{"a retry succeeds": writes("0 1", "1", "1")},
	}, kittest.AlertTest{
		Alert: "RedisMemoryHigh",
		Fires: []kittest.Firing{{
			When: "91% is used", Series: kittest.Series{used: "91", limit: "100"}, After: 10 * time.Minute, Labels: pod, Summary: of + "a uses over 90% of maxmemory",
		}},
		DoesNotFire: map[string]kittest.Series{"90% is used": {used: "90", limit: "100"}, "there is no limit": {used: "91", limit: "0"}},
	})
})
