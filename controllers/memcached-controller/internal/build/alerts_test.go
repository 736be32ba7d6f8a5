package build_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	summaryPrefix = "Memcached shop/carts: "

	shardA   = `{job="shop/memcached-carts",pod="a"}`
	shardAUp = "memcached_up" + shardA
	shardBUp = `memcached_up{job="shop/memcached-carts",pod="b"}`
	routerUp = `memcached_up{job="shop/mcrouter-memcached-carts",pod="r"}`
)

var shardALabels = map[string]string{"job": "shop/memcached-carts", "pod": "a"}

// connections gives shard a that many connections, out of 100.
func connections(values string) kittest.Series {
	return kittest.Series{
		"memcached_current_connections" + shardA: values,
		"memcached_max_connections" + shardA:     "100",
	}
}

var alertTests = []kittest.AlertTest{
	{
		Alert: "MemcachedDown",
		Fires: []kittest.Firing{{
			When:    "one shard is down",
			Series:  kittest.Series{shardAUp: "0", shardBUp: "1"},
			After:   2 * time.Minute,
			Labels:  shardALabels,
			Summary: summaryPrefix + "shard a does not answer",
		}},
		DoesNotFire: map[string]kittest.Series{
			"a shard restarts":      {shardAUp: "1 0 0 1"},
			"only a router is down": {shardAUp: "1", routerUp: "0"},
		},
	},
	{
		Alert: "MemcachedShardMissing",
		Fires: []kittest.Firing{
			{
				When:    "a pod is gone",
				Series:  kittest.Series{shardAUp: "1", shardBUp: "1 stale", routerUp: "1"},
				After:   6 * time.Minute,
				Summary: summaryPrefix + "only 1 of 2 shards report metrics",
			},
			{
				When:    "nothing is scraped",
				After:   5 * time.Minute,
				Summary: summaryPrefix + "only 0 of 2 shards report metrics",
			},
		},
		DoesNotFire: map[string]kittest.Series{
			"a pod is replaced": {shardAUp: "1", shardBUp: "1 stale _ _ 1"},
		},
	},
	{
		Alert:    "MemcachedMaxConnections",
		Severity: "critical",
		Fires: []kittest.Firing{{
			When:    "96% are used",
			Series:  connections("96"),
			After:   2 * time.Minute,
			Labels:  shardALabels,
			Summary: summaryPrefix + "shard a uses over 95% of its connections",
		}},
		DoesNotFire: map[string]kittest.Series{
			"95% are used": connections("95"),
		},
	},
	{
		Alert:    "MemcachedMaxConnections",
		Severity: "warning",
		Fires: []kittest.Firing{{
			When:    "91% are used",
			Series:  connections("91"),
			After:   10 * time.Minute,
			Labels:  shardALabels,
			Summary: summaryPrefix + "shard a uses over 90% of its connections",
		}},
		DoesNotFire: map[string]kittest.Series{
			"90% are used":     connections("90"),
			"there is a burst": connections("99x8 10"),
		},
	},
}

var _ = DescribeTable("Each alert fires for its own fault only",
	func(ctx SpecContext, mode v1alpha1.MemcachedMode) {
		cache := newCache(v1alpha1.MemcachedSpec{Shards: 2, Mode: mode})
		kittest.ExpectAlerts(ctx, cache.Monitoring().PrometheusRule(nil), alertTests...)
	},
	Entry("in a Sharded cache", v1alpha1.ModeSharded),
	Entry("in a Replicated cache", v1alpha1.ModeReplicated),
)
