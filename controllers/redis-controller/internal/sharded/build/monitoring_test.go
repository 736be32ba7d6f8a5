package build

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/alerts/alertstest"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

var alerted = alertstest.Resource{Kind: "DistributedRedisCluster", Job: "ns/drc-shop"}

func monitoringOf(spec v1alpha1.DistributedRedisClusterSpec) monitoring.Target {
	resource := &v1alpha1.DistributedRedisCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop"}, Spec: spec}
	return Cluster{DistributedRedisCluster: resource}.Monitoring()
}

func reshardingAlert() kittest.AlertTest {
	moving := alerted.ConditionSeries("Ready", "False", `reason="Resharding"`)
	waiting := alerted.ConditionSeries("Ready", "False", `reason="MembersNotReady"`)
	firing := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{
			When:    when,
			Series:  series,
			After:   time.Hour,
			Labels:  map[string]string{"kind": alerted.Kind, "type": "Ready", "status": "False"},
			Summary: alerted.Summary("slots have been moving between shards for an hour"),
		}
	}

	return kittest.AlertTest{
		Alert: "RedisReshardingStuck",
		Fires: []kittest.Firing{
			firing("it lasts", kittest.Series{moving: "1x70"}),
			firing("a pod restarts meanwhile", kittest.Series{moving: "1x20 stale _ 1x50", waiting: "_x21 1 1 stale"}),
		},
		DoesNotFire: map[string]kittest.Series{"it ends": {moving: "1x40 stale"}},
	}
}

func clusterStateAlert() kittest.AlertTest {
	seen := func(state, failedSlots string) kittest.Series {
		return kittest.Series{
			alerted.MemberSeries("redis_cluster_state"):      state,
			alerted.MemberSeries("redis_cluster_slots_fail"): failedSlots,
		}
	}
	firing := func(when string, series kittest.Series) kittest.Firing {
		return alerted.MemberFiring(when, series, 2*time.Minute, "a takes the cluster, or a shard's master, to be down")
	}

	return kittest.AlertTest{
		Alert: "RedisClusterStateNotOK",
		Fires: []kittest.Firing{
			firing("it is cut off", seen("0", "0")),
			firing("a shard is down", seen("1", "5461")),
			firing("both", seen("0", "5461")),
		},
		DoesNotFire: map[string]kittest.Series{"a failover": seen("0 1", "5461 0")},
	}
}

var _ = Describe("The alerts fire for their faults alone", func() {
	unserved := alerted.ConditionAlert("RedisSlotsUnserved", "SlotsServed", "False", "True", time.Minute,
		"some slots have no master that answers")
	always := append(alerted.Always(), unserved, reshardingAlert())

	It("by default", func(ctx SpecContext) {
		target := monitoringOf(v1alpha1.DistributedRedisClusterSpec{})
		Expect(target.Port).To(BeEmpty())
		kittest.ExpectAlerts(ctx, target.PrometheusRule(nil), always...)
	})

	It("with backups and exporters", func(ctx SpecContext) {
		target := monitoringOf(v1alpha1.DistributedRedisClusterSpec{Backup: &v1beta1.Backup{}, Monitor: &v1alpha1.Monitor{}})
		Expect(target.Port).To(Equal("prom-http"))
		tests := slices.Concat(always, alerted.Backups(), alerted.Exporters())
		kittest.ExpectAlerts(ctx, target.PrometheusRule(nil), append(tests, clusterStateAlert())...)
	})
})
