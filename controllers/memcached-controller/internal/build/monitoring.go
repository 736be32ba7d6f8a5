package build

import (
	"fmt"
	"time"

	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Monitoring describes the PodMonitor and the PrometheusRule of the shards.
func (c Cache) Monitoring() monitoring.Target {
	return monitoring.Target{
		Identity: c.Identity(),
		Name:     c.ChildName(),
		Kind:     "Memcached",
		Port:     memcached.MetricsPort,
		Interval: 15 * time.Second,
		Alerts:   c.alerts(),
	}
}

// alerts each have a runbook in docs/memcached.md.
func (c Cache) alerts() []monitoring.Alert {
	const connectionUsage = "memcached_current_connections{$pods} / memcached_max_connections{$pods}"

	return []monitoring.Alert{
		{
			Name:     "MemcachedDown",
			Expr:     "memcached_up{$pods} == 0",
			For:      2 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P3",
			Summary:  "shard {{ $labels.pod }} does not answer",
		},
		{
			// A pod that is gone has no series, so MemcachedDown does not fire for it.
			Name:     "MemcachedShardMissing",
			Expr:     fmt.Sprintf("(count(memcached_up{$pods}) or vector(0)) < %d", c.Spec.Shards),
			For:      5 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P3",
			Summary:  fmt.Sprintf("only {{ $value }} of %d shards report metrics", c.Spec.Shards),
		},
		{
			Name:     "MemcachedMaxConnections",
			Expr:     connectionUsage + " > 0.95",
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Priority: "P3",
			Summary:  "shard {{ $labels.pod }} uses over 95% of its connections",
		},
		{
			Name:     "MemcachedMaxConnections",
			Expr:     connectionUsage + " > 0.9",
			For:      10 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P4",
			Summary:  "shard {{ $labels.pod }} uses over 90% of its connections",
		},
	}
}
