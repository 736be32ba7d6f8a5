package build

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/alerts/alertstest"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var shop = alertstest.Resource{Kind: "RedisCluster", Job: "ns/redis-cluster-shop"}

func noMasterAlert() kittest.AlertTest {
	const (
		master    = `redis_instance_info{job="ns/redis-cluster-shop",pod="a",role="master"}`
		replica   = `redis_instance_info{job="ns/redis-cluster-shop",pod="b",role="slave"}`
		successor = `redis_instance_info{job="ns/redis-cluster-shop",pod="b",role="master"}`
	)
	summary := shop.Summary("no member is master")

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
	lost := shop.ConditionSeries("Quorum", "False", `pod="a"`)
	lostElsewhere := shop.ConditionSeries("Quorum", "False", `pod="b"`)
	reached := shop.ConditionSeries("Quorum", "True", `pod="a"`)
	firing := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{
			When:    when,
			Series:  series,
			After:   2 * time.Minute,
			Labels:  map[string]string{"kind": "RedisCluster", "type": "Quorum", "status": "False"},
			Summary: shop.Summary("the Sentinels could not agree on a failover"),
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

var _ = Describe("The alerts fire for their faults alone", func() {
	It("without an exporter", func(ctx SpecContext) {
		noMaster := shop.ConditionAlert("RedisNoMaster", "MasterAvailable", "False", "True", time.Minute,
			"no member is master")
		noQuorum := shop.ConditionAlert("RedisQuorumLost", "Quorum", "False", "True", 2*time.Minute,
			"the Sentinels could not agree on a failover")

		rules := cluster("{}").Monitoring().PrometheusRule(nil)
		kittest.ExpectAlerts(ctx, rules, append(shop.Always(), noMaster, noQuorum)...)
	})

	It("with backups, while an import gives it no master", func(ctx SpecContext) {
		behind := shop.ConditionAlert("RedisArchiveBehind", "Archiving", "False", "True", 5*time.Minute,
			"writes are not reaching the store")

		rules := cluster("{backup: {url: 's3://b'}, import: {address: 'a:1'}}").Monitoring().PrometheusRule(nil)
		kittest.ExpectAlerts(ctx, rules, slices.Concat(shop.Always(), shop.Backups(), []kittest.AlertTest{behind})...)
	})

	It("with an exporter", func(ctx SpecContext) {
		rules := cluster("{exporter: {enabled: true}}").Monitoring().PrometheusRule(nil)
		own := []kittest.AlertTest{noMasterAlert(), quorumAlert()}
		kittest.ExpectAlerts(ctx, rules, slices.Concat(shop.Always(), shop.Exporters(), own)...)
	})
})
