package build

import (
	"fmt"
	"time"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Monitoring returns what Prometheus should scrape and alert on, for routers of that engine.
func (r Router) Monitoring(engineName v1alpha1.Engine) monitoring.Target {
	return monitoring.Target{
		Identity: r.Identity(),
		Name:     r.ChildName(),
		Kind:     "Mcrouter",
		Port:     memcached.MetricsPort,
		Interval: 30 * time.Second,
		Alerts:   alerts(engineName),
	}
}

// alerts returns the rules. The library replaces $pods and $resource with the label matchers of one Mcrouter.
func alerts(engineName v1alpha1.Engine) []monitoring.Alert {
	up := "memcached_up{$pods}"
	if engineName == v1alpha1.EngineMcrouter {
		up = "mcrouter_up{$pods}"
	}

	rules := []monitoring.Alert{
		{
			Name:     "McrouterDown",
			Expr:     up + " == 0",
			For:      2 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P2",
			Summary:  "router {{ $labels.pod }} does not answer",
		},
		{
			Name:     "McrouterUnavailable",
			Expr:     fmt.Sprintf("(sum(%s) or vector(0)) == 0", up),
			For:      5 * time.Minute,
			Severity: monitoring.Critical,
			Priority: "P2",
			Summary:  "no router answers",
		},
		{
			Name:     "McrouterAllBackendsDown",
			Expr:     backendsReasonIs(v1alpha1.ReasonAllDown),
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Priority: "P2",
			Summary:  "no server can be reached",
		},
		{
			Name:     "McrouterBackendDown",
			Expr:     backendsReasonIs(v1alpha1.ReasonSomeDown),
			For:      5 * time.Minute,
			Severity: monitoring.Warning,
			Priority: "P3",
			Summary:  "some servers cannot be reached",
		},
	}
	if engineName == v1alpha1.EngineMcrouter {
		return rules
	}

	return append(rules, monitoring.Alert{
		Name: "McrouterWritesDropped",
		// The script counts a dropped write as a delete in the proxy's internal cache, which gets no other deletes.
		Expr:     `sum(increase(memcached_commands_total{$pods,command="delete",status="miss"}[10m])) > 0`,
		For:      time.Minute,
		Severity: monitoring.Warning,
		Priority: "P3",
		Summary:  "writes sent with noreply have failed, so old values may be served",
	})
}

// backendsReasonIs returns an expression on the condition BackendsReachable. The alerts use the condition because
// the proxy's exporter counts failures, but cannot say which servers are down at the moment.
func backendsReasonIs(reason string) string {
	const format = "flotilla_resource_condition{$resource,type=%q,reason=%q} == 1"
	return fmt.Sprintf(format, v1alpha1.BackendsReachable, reason)
}
