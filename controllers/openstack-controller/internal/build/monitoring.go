package build

import (
	"time"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// CloudMonitoring returns a cloud's alerts. The services export no metrics, so they read its conditions.
func CloudMonitoring(cloud *v1alpha1.OpenStack) monitoring.Target {
	return monitoring.Target{
		Identity: identity(cloud, Name, Name), Name: Name, Kind: "OpenStack",
		Alerts: []monitoring.Alert{{
			Name:     "OpenStackServiceDown",
			Expr:     `max by (type) (flotilla_resource_condition{$resource,type=~".+Ready",status="False",reason!="NotAvailable"}) == 1`,
			For:      15 * time.Minute,
			Severity: monitoring.Critical,
			Summary:  "{{ $labels.type }} is false",
		}, {
			Name:     "OpenStackStalled",
			Expr:     `max by (reason) (flotilla_resource_condition{$resource,type="Stalled",status="True",reason!="NotAvailable"}) == 1`,
			For:      15 * time.Minute,
			Severity: monitoring.Warning,
			Summary:  "the cloud waits for a person: {{ $labels.reason }}",
		}},
	}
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
