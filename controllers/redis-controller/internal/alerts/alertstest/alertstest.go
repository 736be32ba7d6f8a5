// Package alertstest has the promtool cases of the shared alerts, for the specs of both kinds of cluster.
package alertstest

import (
	"fmt"
	"time"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// Resource is the cluster "shop" in the namespace "ns".
type Resource struct {
	Kind string
	// Job is the label that its exporters' series have.
	Job string
}

// Summary returns the whole summary of an alert about the resource.
func (r Resource) Summary(text string) string {
	return r.Kind + " ns/shop: " + text
}

// MemberSeries returns a series from the exporter of pod a.
func (r Resource) MemberSeries(metric string) string {
	return fmt.Sprintf(`%s{job=%q,pod="a"}`, metric, r.Job)
}

// ConditionSeries returns the controller's series for a condition, with one more label.
func (r Resource) ConditionSeries(condition, status, label string) string {
	return fmt.Sprintf(`flotilla_resource_condition{kind=%q,namespace="ns",name="shop",`+
		`type=%q,status=%q,%s}`, r.Kind, condition, status, label)
}

// ConditionAlert tests an alert that fires while a condition has the status bad, although its reason changes.
func (r Resource) ConditionAlert(
	alert, condition, bad, good string, after time.Duration, summary string,
) kittest.AlertTest {
	first := r.ConditionSeries(condition, bad, `reason="One"`)
	second := r.ConditionSeries(condition, bad, `reason="Other"`)
	recovered := r.ConditionSeries(condition, good, `reason="Well"`)
	suspended := r.ConditionSeries(condition, "Unknown", `reason="Suspended"`)

	return kittest.AlertTest{
		Alert: alert,
		Fires: []kittest.Firing{{
			When:    "it lasts",
			Series:  kittest.Series{first: "1 stale", second: "_ 1"},
			After:   after,
			Labels:  map[string]string{"kind": r.Kind, "type": condition, "status": bad},
			Summary: r.Summary(summary),
		}},
		DoesNotFire: map[string]kittest.Series{
			"it passes":       {first: "1 stale", recovered: "_ 1"},
			"it is suspended": {suspended: "1"},
		},
	}
}

// MemberFiring is an alert about pod a.
func (r Resource) MemberFiring(when string, series kittest.Series, after time.Duration, summary string) kittest.Firing {
	return kittest.Firing{
		When:    when,
		Series:  series,
		After:   after,
		Labels:  map[string]string{"job": r.Job, "pod": "a"},
		Summary: r.Summary(summary),
	}
}

func (r Resource) lagAlert() kittest.AlertTest {
	var (
		lag     = r.MemberSeries("redis_connected_slave_lag_seconds")
		link    = r.MemberSeries("redis_master_link_up")
		summary = "a reports a replica that is behind or cut off"
	)

	return kittest.AlertTest{
		Alert: "RedisReplicationLag",
		Fires: []kittest.Firing{
			r.MemberFiring("a replica is behind", kittest.Series{lag: "11"}, 5*time.Minute, summary),
			r.MemberFiring("a replica is cut off", kittest.Series{link: "0"}, 5*time.Minute, summary),
		},
		DoesNotFire: map[string]kittest.Series{
			"little lag":    {lag: "10", link: "1"},
			"one full sync": {link: "0x3 1"},
		},
	}
}

func (r Resource) persistenceAlert() kittest.AlertTest {
	statuses := func(snapshot, write, rewrite string) kittest.Series {
		return kittest.Series{
			r.MemberSeries("redis_rdb_last_bgsave_status"):    snapshot,
			r.MemberSeries("redis_aof_last_write_status"):     write,
			r.MemberSeries("redis_aof_last_bgrewrite_status"): rewrite,
		}
	}
	firing := func(when string, series kittest.Series) kittest.Firing {
		return r.MemberFiring(when, series, 2*time.Minute, "a cannot write to its volume")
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

func (r Resource) memoryAlert() kittest.AlertTest {
	var (
		used  = r.MemberSeries("redis_memory_used_bytes")
		limit = r.MemberSeries("redis_memory_max_bytes")
	)

	return kittest.AlertTest{
		Alert: "RedisMemoryHigh",
		Fires: []kittest.Firing{
			r.MemberFiring("91% is used", kittest.Series{used: "91", limit: "100"}, 10*time.Minute,
				"a uses over 90% of maxmemory"),
		},
		DoesNotFire: map[string]kittest.Series{
			"90% is used":       {used: "90", limit: "100"},
			"there is no limit": {used: "91", limit: "0"},
		},
	}
}

// Always returns the tests of the shared alerts that every cluster has.
func (r Resource) Always() []kittest.AlertTest {
	return []kittest.AlertTest{
		r.ConditionAlert("RedisReplicaOutOfSync", "ReplicasInSync", "False", "True", 10*time.Minute,
			"a replica is missing, or not in sync with the master"),
		r.ConditionAlert("RedisDataLost", "DataLost", "True", "False", time.Minute,
			"the cluster came back without its keys"),
	}
}

// Exporters returns the tests of alerts.FromExporters.
func (r Resource) Exporters() []kittest.AlertTest {
	return []kittest.AlertTest{r.lagAlert(), r.persistenceAlert(), r.memoryAlert()}
}

// Backups returns the tests of the shared alerts about backups.
func (r Resource) Backups() []kittest.AlertTest {
	stale := r.ConditionSeries("BackedUp", "False", `reason="BackupStale"`)

	failing := r.ConditionAlert("RedisBackupFailing", "BackedUp", "False", "True", 30*time.Minute,
		"backups fail, or old ones cannot be deleted")
	overdue := kittest.AlertTest{
		Alert: "RedisBackupStale",
		Fires: []kittest.Firing{{
			When:    "a backup is overdue",
			Series:  kittest.Series{stale: "1"},
			After:   15 * time.Minute,
			Labels:  failing.Fires[0].Labels,
			Summary: r.Summary("the last good backup is older than the schedule allows"),
		}},
		DoesNotFire: map[string]kittest.Series{"one has only failed": failing.Fires[0].Series},
	}
	failing.DoesNotFire["the other alert fires"] = overdue.Fires[0].Series

	return []kittest.AlertTest{failing, overdue}
}
