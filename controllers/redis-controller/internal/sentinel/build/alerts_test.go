package build

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	summaryPrefix = "RedisCluster ns/shop: "
	// ofMember holds the labels of a series from the exporter of pod a.
	ofMember = `{job="ns/redis-cluster-shop",pod="a"}`
)

var memberLabels = map[string]string{"job": "ns/redis-cluster-shop", "pod": "a"}

// conditionSeries returns the controller's series for a condition, with one more label.
func conditionSeries(condition, status, label string) string {
	return fmt.Sprintf(`flotilla_resource_condition{kind="RedisCluster",namespace="ns",name="shop",`+
		`type=%q,status=%q,%s}`, condition, status, label)
}

// conditionAlert tests an alert that fires while a condition has the status bad, although its reason changes.
func conditionAlert(alert, condition, bad, good string, after time.Duration, summary string) kittest.AlertTest {
	first := conditionSeries(condition, bad, `reason="One"`)
	second := conditionSeries(condition, bad, `reason="Other"`)
	recovered := conditionSeries(condition, good, `reason="Well"`)
	suspended := conditionSeries(condition, "Unknown", `reason="Suspended"`)

	return kittest.AlertTest{
		Alert: alert,
		Fires: []kittest.Firing{{
			When:    "it lasts",
			Series:  kittest.Series{first: "1 stale", second: "_ 1"},
			After:   after,
			Labels:  map[string]string{"kind": "RedisCluster", "type": condition, "status": bad},
			Summary: summaryPrefix + summary,
		}},
		DoesNotFire: map[string]kittest.Series{
			"it passes":       {first: "1 stale", recovered: "_ 1"},
			"it is suspended": {suspended: "1"},
		},
	}
}

// memberFiring is an alert about pod a.
func memberFiring(when string, series kittest.Series, after time.Duration, summary string) kittest.Firing {
	return kittest.Firing{
		When: when, Series: series, After: after, Labels: memberLabels, Summary: summaryPrefix + summary,
	}
}

func noMasterAlert() kittest.AlertTest {
	const (
		master    = `redis_instance_info{job="ns/redis-cluster-shop",pod="a",role="master"}`
		replica   = `redis_instance_info{job="ns/redis-cluster-shop",pod="b",role="slave"}`
		successor = `redis_instance_info{job="ns/redis-cluster-shop",pod="b",role="master"}`
		summary   = summaryPrefix + "no member is master"
	)

	return kittest.AlertTest{
		Alert: "RedisNoMaster",
		Fires: []kittest.Firing{{
			When:    "only a replica is left",
			Series:  kittest.Series{master: "1 stale", replica: "1"},
			After:   2 * time.Minute,
			Summary: summary,
		}, {
			When:    "nothing is scraped",
			After:   time.Minute,
			Summary: summary,
		}},
		DoesNotFire: map[string]kittest.Series{
			"a master and a replica": {master: "1", replica: "1"},
			"a failover":             {master: "1 stale", replica: "1 1 stale", successor: "_ _ 1"},
		},
	}
}

func quorumAlert() kittest.AlertTest {
	lost := conditionSeries("Quorum", "False", `pod="a"`)
	lostElsewhere := conditionSeries("Quorum", "False", `pod="b"`)
	reached := conditionSeries("Quorum", "True", `pod="a"`)
	firing := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{
			When:    when,
			Series:  series,
			After:   2 * time.Minute,
			Labels:  map[string]string{"kind": "RedisCluster", "type": "Quorum", "status": "False"},
			Summary: summaryPrefix + "the Sentinels could not agree on a failover",
		}
	}

	return kittest.AlertTest{
		Alert: "RedisQuorumLost",
		Fires: []kittest.Firing{
			firing("it is lost", kittest.Series{lost: "1"}),
			firing("another replica of the controller takes over meanwhile",
				kittest.Series{lost: "1 stale", lostElsewhere: "_ 1"}),
		},
		DoesNotFire: map[string]kittest.Series{"it is back in time": {lost: "1 1 stale", reached: "_ _ 1"}},
	}
}

func lagAlert() kittest.AlertTest {
	const (
		lag     = "redis_connected_slave_lag_seconds" + ofMember
		link    = "redis_master_link_up" + ofMember
		summary = "a reports a replica that is behind or cut off"
	)

	return kittest.AlertTest{
		Alert: "RedisReplicationLag",
		Fires: []kittest.Firing{
			memberFiring("a replica is behind", kittest.Series{lag: "11"}, 5*time.Minute, summary),
			memberFiring("a replica is cut off", kittest.Series{link: "0"}, 5*time.Minute, summary),
		},
		DoesNotFire: map[string]kittest.Series{
			"little lag":    {lag: "10", link: "1"},
			"one full sync": {link: "0x3 1"},
		},
	}
}

func persistenceAlert() kittest.AlertTest {
	statuses := func(snapshot, write, rewrite string) kittest.Series {
		return kittest.Series{
			"redis_rdb_last_bgsave_status" + ofMember:    snapshot,
			"redis_aof_last_write_status" + ofMember:     write,
			"redis_aof_last_bgrewrite_status" + ofMember: rewrite,
		}
	}
	firing := func(when string, series kittest.Series) kittest.Firing {
		return memberFiring(when, series, 2*time.Minute, "a cannot write to its volume")
	}

	return kittest.AlertTest{
		Alert: "RedisPersistenceFailing",
		Fires: []kittest.Firing{
			firing("all fails", statuses("0", "0", "0")),
			firing("a snapshot fails", statuses("0", "1", "1")),
			firing("a write fails", statuses("1", "0", "1")),
			firing("a rewrite fails", statuses("1", "1", "0")),
		},
		DoesNotFire: map[string]kittest.Series{"a retry succeeds": statuses("0 1", "1", "1")},
	}
}

func memoryAlert() kittest.AlertTest {
	const (
		used  = "redis_memory_used_bytes" + ofMember
		limit = "redis_memory_max_bytes" + ofMember
	)

	return kittest.AlertTest{
		Alert: "RedisMemoryHigh",
		Fires: []kittest.Firing{
			memberFiring("91% is used", kittest.Series{used: "91", limit: "100"}, 10*time.Minute,
				"a uses over 90% of maxmemory"),
		},
		DoesNotFire: map[string]kittest.Series{
			"90% is used":       {used: "90", limit: "100"},
			"there is no limit": {used: "91", limit: "0"},
		},
	}
}

var _ = Describe("The alerts fire for their faults alone", func() {
	outOfSync := conditionAlert("RedisReplicaOutOfSync", "ReplicasInSync", "False", "True", 10*time.Minute,
		"a replica is missing, or not in sync with the master")
	dataLost := conditionAlert("RedisDataLost", "DataLost", "True", "False", time.Minute,
		"the cluster came back without its keys")

	It("without an exporter", func(ctx SpecContext) {
		noMaster := conditionAlert("RedisNoMaster", "MasterAvailable", "False", "True", time.Minute,
			"no member is master")
		noQuorum := conditionAlert("RedisQuorumLost", "Quorum", "False", "True", 2*time.Minute,
			"the Sentinels could not agree on a failover")

		rules := cluster("{}").Monitoring().PrometheusRule(nil)
		kittest.ExpectAlerts(ctx, rules, outOfSync, dataLost, noMaster, noQuorum)
	})

	It("with backups, while an import gives it no master", func(ctx SpecContext) {
		behind := conditionAlert("RedisArchiveBehind", "Archiving", "False", "True", 5*time.Minute,
			"writes are not reaching the store")
		stale := conditionSeries("BackedUp", "False", `reason="BackupStale"`)

		failing := conditionAlert("RedisBackupFailing", "BackedUp", "False", "True", 30*time.Minute,
			"backups fail, or old ones cannot be deleted")
		overdue := kittest.AlertTest{
			Alert: "RedisBackupStale",
			Fires: []kittest.Firing{{
				When:    "a backup is overdue",
				Series:  kittest.Series{stale: "1"},
				After:   15 * time.Minute,
				Labels:  failing.Fires[0].Labels,
				Summary: summaryPrefix + "the last good backup is older than the schedule allows",
			}},
			DoesNotFire: map[string]kittest.Series{"one has only failed": failing.Fires[0].Series},
		}
		failing.DoesNotFire["the other alert fires"] = overdue.Fires[0].Series

		rules := cluster("{backup: {url: 's3://b'}, import: {address: 'a:1'}}").Monitoring().PrometheusRule(nil)
		kittest.ExpectAlerts(ctx, rules, outOfSync, dataLost, behind, failing, overdue)
	})

	It("with an exporter", func(ctx SpecContext) {
		rules := cluster("{exporter: {enabled: true}}").Monitoring().PrometheusRule(nil)
		kittest.ExpectAlerts(ctx, rules,
			outOfSync, dataLost, noMasterAlert(), quorumAlert(), lagAlert(), persistenceAlert(), memoryAlert())
	})
})
