package main

import (
	"strings"
)

const (
	noBroker = "No broker"
	// hypervisors selects the series of the cloud's libvirtd exporters.
	hypervisors = `{job="$namespace/libvirtd-exporter"}`
)

func openstackBoard() board {
	const (
		alarms = "sum(rabbitmq_alarms_memory_used_watermark{$pods} + rabbitmq_alarms_free_disk_space_watermark{$pods})"
		memory = "rabbitmq_process_resident_memory_bytes{$pods} / rabbitmq_resident_memory_limit_bytes{$pods}"
		cores  = "sum by (pod) (rate(libvirtd_domain_cpu_time" + hypervisors + "[$__rate_interval])) / 1e9"
	)
	failing := "count(max by (type) (" + serviceConditions(`status="False"`) + "))"
	notReady := "max by (type) (" + serviceConditions(`status!="True"`) + ")"

	return board{
		folder: "openstack-controller",
		title:  "OpenStack",
		kind:   "OpenStack",
		pods:   `job=~"$namespace/rabbitmq-.+"`,
		rows: [][]panel{{
			conditionPanel("Ready", "Ready"),
			stat("Services not ready", "none", orZero(failing, serviceConditions())).redFrom(1),
			conditionPanel("Backed up", "BackupReady").whenEmpty("No backups"),
			stat("Broker alarms", "none", alarms).
				redFrom(1).whenEmpty(noBroker).withHelp("A broker with an alarm blocks publishers."),
		}, {
			conditionsTable(),
			graph("Services that are not ready", "none", line(notReady, "{{type}}")).whenEmpty("None"),
		}, {
			perBroker("Messages waiting", "short", "rabbitmq_queue_messages_ready{$pods}").
				withHelp("These pile up when a service stops consuming."),
			perBroker("Broker connections", "none", "rabbitmq_connections{$pods}"),
			perBroker("Broker memory, of its alarm level", "percentunit", memory),
		}, {
			table("Hypervisors", "max by (pod, version, driver, driver_version) (libvirtd_info"+hypervisors+")").
				whenEmpty("No libvirtd_exporter"),
			perPod("Running servers", "none", "count by (pod) (libvirtd_domain_domain_state"+hypervisors+" == 1)").
				whenEmpty("None"),
			perPod("CPU cores that servers use", "none", cores).whenEmpty("None"),
		}},
	}
}

// serviceConditions selects the readiness condition of each service, with any further matchers.
func serviceConditions(matchers ...string) string {
	all := append([]string{"$resource", `type=~".+Ready"`, `type!="BackupReady"`}, matchers...)
	return "flotilla_resource_condition{" + strings.Join(all, ",") + "}"
}

func perBroker(title, unit, expr string) panel {
	return graph(title, unit, line(expr, "{{job}}")).whenEmpty(noBroker)
}
