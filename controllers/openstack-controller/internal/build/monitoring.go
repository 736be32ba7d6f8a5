package build

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// CloudMonitoring returns a cloud's alerts. The services export no metrics, so the alerts read the
// cloud's conditions.
func CloudMonitoring(cloud *v1alpha1.OpenStack) monitoring.Target {
	return monitoring.Target{
		Identity: Identity(cloud, Name, Name),
		Name:     Name,
		Kind:     "OpenStack",
		Alerts: []monitoring.Alert{{
			Name:     "OpenStackServiceDown",
			Expr:     "max by (type) " + hasCondition(`type=~".+Ready",type!="BackupReady",status="False"`),
			For:      15 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "{{ $labels.type }} is false",
		}, {
			Name:     "OpenStackStalled",
			Expr:     "max by (reason) " + hasCondition(`type="Stalled",status="True"`),
			For:      15 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "the cloud waits for a person: {{ $labels.reason }}",
		}, {
			Name:     "OpenStackBackupStale",
			Expr:     "max" + hasCondition(`type="BackupReady",status="False",reason="Stale"`),
			For:      15 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "a database has missed its backups",
		}, {
			Name:     "OpenStackBackupIncomplete",
			Expr:     "max by (reason) " + hasCondition(`type="BackupReady",status="False",reason!="Stale"`),
			For:      30 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "something is not being backed up: {{ $labels.reason }}",
		}},
	}
}

// hasCondition completes an aggregation over the cloud's conditions that match some labels.
func hasCondition(matchers string) string {
	return "(flotilla_resource_condition{$resource," + matchers + "}) == 1"
}

// Monitors returns the PodMonitor and PrometheusRule of a service that has alerts.
func (s Service) Monitors() []client.Object {
	settings := s.Cloud().Spec.Monitoring
	if len(s.Alerts) == 0 || !settings.On() {
		return nil
	}

	target := monitoring.Target{
		Identity: s.ProcessIdentity(s.MainProcess()),
		Name:     s.Name,
		Kind:     "OpenStack",
		Port:     metricsPortName,
		Interval: 30 * time.Second,
		Alerts:   s.Alerts,
	}
	return []client.Object{target.PodMonitor(settings.Labels), target.PrometheusRule(settings.Labels)}
}
