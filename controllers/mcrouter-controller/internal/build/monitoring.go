package build

import (
	"fmt"
	"time"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// The reasons of a false BackendsReachable condition, which alerts match on.
const (
	SomeDown = "SomeDown"
	AllDown  = "AllDown"
)

// Monitoring returns what to scrape and alert on.
func (r Router) Monitoring(engine v1alpha1.Engine) monitoring.Target {
	up := "memcached_up{$pods}"
	if engine == v1alpha1.EngineMcrouter {
		up = "mcrouter_up{$pods}"
	}
	// The proxy's exporter counts failures, but cannot say what is down right now.
	backends := func(reason string) string {
		return fmt.Sprintf("flotilla_resource_condition{$resource,type=%q,reason=%q} == 1", v1alpha1.BackendsReachable, reason)
	}
	target := monitoring.Target{
		Identity: r.Identity(),
		Name:     r.ChildName(),
		Kind:     "Mcrouter",
		Port:     memcached.MetricsPort,
		Interval: 30 * time.Second,
		Alerts: []monitoring.Alert{{
			Name:     "McrouterDown",
			Expr:     up + " == 0",
			For:      2 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P2",
			Summary:  "router {{ $labels.pod }} does not answer",
		}, {
			Name:     "McrouterUnavailable",
			Expr:     fmt.Sprintf("(sum(%s) or vector(0)) == 0", up),
			For:      5 * time.Minute,
			Severity: monitoring.Critical,
			Priority: "P2",
			Summary:  "no router answers",
		}, {
			Name:     "McrouterAllBackendsDown",
			Expr:     backends(AllDown),
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Priority: "P2",
			Summary:  "no server can be reached",
		}, {
			Name:     "McrouterBackendDown",
			Expr:     backends(SomeDown),
			For:      5 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P3",
			Summary:  "some servers cannot be reached",
		}},
	}
	if engine != v1alpha1.EngineMcrouter {
		target.Alerts = append(target.Alerts, monitoring.Alert{
			Name: "McrouterWritesDropped",
			// The script counts each in the proxy's own cache, where nothing else is ever deleted.
			Expr:     `sum(increase(memcached_commands_total{$pods,command="delete",status="miss"}[10m])) > 0`,
			For:      time.Minute,
			Severity: monitoring.Warning,
			Priority: "P3",
			Summary:  "writes sent with noreply have failed, so old values may be served",
		})
	}
	return target
}
