package build

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// CloudMonitoring returns a cloud's alerts. The services export no metrics, so they read its conditions.
func CloudMonitoring(cloud *v1alpha1.OpenStack) monitoring.Target {
	return monitoring.Target{
		Identity: identity(cloud, Name, Name), Name: Name, Kind: "OpenStack",
		Alerts: []monitoring.Alert{{
			Name:     "OpenStackServiceDown",
			Expr:     `max by (type) (flotilla_resource_condition{$resource,type=~".+Ready",type!="BackupReady",status="False"}) == 1`,
			For:      15 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "{{ $labels.type }} is false",
		}, {
			Name:     "OpenStackStalled",
			Expr:     `max by (reason) (flotilla_resource_condition{$resource,type="Stalled",status="True"}) == 1`,
			For:      15 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "the cloud waits for a person: {{ $labels.reason }}",
		}, {
			Name:     "OpenStackBackupStale",
			Expr:     `max(flotilla_resource_condition{$resource,type="BackupReady",status="False",reason="Stale"}) == 1`,
			For:      15 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "a database has missed its backups",
		}, {
			Name:     "OpenStackBackupIncomplete",
			Expr:     `max by (reason) (flotilla_resource_condition{$resource,type="BackupReady",status="False",reason!="Stale"}) == 1`,
			For:      30 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "something is not being backed up: {{ $labels.reason }}",
		}},
	}
}

// Monitors returns the PodMonitor and PrometheusRule of the one service that exports metrics.
func (s Service) Monitors() []client.Object {
	settings := s.Context.Cloud.Spec.Monitoring
	if s.Service != service.LibvirtdExporter || !settings.On() {
		return nil
	}
	target := monitoring.Target{
		Identity: s.Identity(s.Name), Name: s.Name, Kind: "OpenStack", Port: metricsPort, Interval: 30 * time.Second,
		Alerts: []monitoring.Alert{{
			Name: "VirtualizationDriverMismatch",
			Expr: "count(count by (version, driver, driver_version) (libvirtd_info{$pods})) > 1",
			For:  15 * time.Minute,
			// The predecessor's, which existing routes match on.
			Severity: "P4",
			Summary:  "the hypervisors run different versions of libvirt or QEMU",
		}},
	}
	return []client.Object{target.PodMonitor(settings.Labels), target.PrometheusRule(settings.Labels)}
}

// Monitoring returns what to scrape and alert on.
func (b Broker) Monitoring() monitoring.Target {
	return monitoring.Target{
		Identity: b.Identity(), Name: b.ChildName(), Kind: "Rabbitmq", Port: "metrics", Interval: 30 * time.Second,
		Alerts: []monitoring.Alert{{
			Name:     "RabbitmqDown",
			Expr:     "(sum(up{$pods}) or vector(0)) == 0",
			For:      5 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the server does not answer",
		}, {
			Name:     "RabbitmqBlocked",
			Expr:     "rabbitmq_alarms_memory_used_watermark{$pods} + rabbitmq_alarms_free_disk_space_watermark{$pods} > 0",
			For:      2 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "the server is short of memory or disk, and blocks publishers",
		}},
	}
}
