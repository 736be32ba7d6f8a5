package build_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = DescribeTable("The alerts fire for their faults alone", func(ctx SpecContext, mode v1alpha1.MemcachedMode) {
	const (
		of     = "Memcached shop/carts: "
		shard  = `{job="shop/memcached-carts",pod="a"}`
		first  = "memcached_up" + shard
		second = `memcached_up{job="shop/memcached-carts",pod="b"}`
		router = `memcached_up{job="shop/mcrouter-memcached-carts",pod="r"}`
	)
	pod := map[string]string{"job": "shop/memcached-carts", "pod": "a"}
	connections := func(percent string) kittest.Series {
		return kittest.Series{"memcached_current_connections" + shard: percent, "memcached_max_connections" + shard: "100"}
	}

	kittest.ExpectAlerts(ctx, cache(spec{Shards: 2, Mode: mode}).Monitoring().PrometheusRule(nil), kittest.AlertTest{
		Alert: "MemcachedDown",
		Fires: []kittest.Firing{{
			When: "one shard is down", Series: kittest.Series{first: "0", second: "1"}, After: 2 * time.Minute, Labels: pod, Summary: of + "shard a does not answer",
		}},
		DoesNotFire: map[string]kittest.Series{"a restart": {first: "1 0 0 1"}, "only a router is down": {first: "1", router: "0"}},
	}, kittest.AlertTest{
		Alert: "MemcachedShardMissing",
		Fires: []kittest.Firing{
			{
				When: "a pod is gone", Series: kittest.Series{first: "1", second: "1 stale", router: "1"},
				After: 6 * time.Minute, Summary: of + "only 1 of 2 shards report metrics",
			},
			{When: "nothing is scraped", After: 5 * time.Minute, Summary: of + "only 0 of 2 shards report metrics"},
		},
		DoesNotFire: map[string]kittest.Series{"a pod is replaced": {first: "1", second: "1 stale _ _ 1"}},
	}, kittest.AlertTest{
		Alert: "MemcachedMaxConnections", Severity: "critical",
		Fires: []kittest.Firing{{
			When: "96% are used", Series: connections("96"), After: 2 * time.Minute, Labels: pod, Summary: of + "shard a uses over 95% of its connections",
		}},
		DoesNotFire: map[string]kittest.Series{"95% are used": connections("95")},
	}, kittest.AlertTest{
		Alert: "MemcachedMaxConnections", Severity: "warning",
		Fires: []kittest.Firing{{
			When: "91% are used", Series: connections("91"), After: 10 * time.Minute, Labels: pod, Summary: of + "shard a uses over 90% of its connections",
		}},
		DoesNotFire: map[string]kittest.Series{"90% are used": connections("90"), "a burst": connections("99x8 10")},
	})
}, Entry(nil, v1alpha1.ModeSharded), Entry(nil, v1alpha1.ModeReplicated))
