package main

func controllersBoard() board {
	const notReady = `max by (kind, namespace, name, reason) ` +
		`(flotilla_resource_condition{$pods,type="Ready",status!="True"})`

	return board{
		folder: "common",
		title:  "Controllers",
		pods:   `job=~"$namespace/$name-controller"`,
		rows: [][]panel{{
			stat("Controllers with a leader", "none", "sum(max by (job) (leader_election_master_status{$pods})) or vector(0)").
				redAtZero(),
			countResources("Resources", `type="Ready"`),
			countResources("Not Ready", `type="Ready",status="False"`).redFrom(1),
			countResources("Stalled", `type="Stalled",status="True"`).redFrom(1).withHelp("These wait for a person."),
		}, {
			table("Resources that are not Ready", notReady).whenEmpty("None").withHelp(describeHelp),
			table("Versions", "max by (controller, pod, version, goversion) (flotilla_build_info{$pods})"),
		}, {
			perPod("Leader", "none", "max by (pod) (leader_election_master_status{$pods})").
				withHelp("One pod of each controller should be at 1."),
			perController("Passes", "ops", sumBy("controller", rate("controller_runtime_reconcile_total"))),
			perController("Failed passes", "ops", sumBy("controller", rate("controller_runtime_reconcile_errors_total"))),
		}, {
			percentile99("Time of a pass, 99th percentile", "controller_runtime_reconcile_time_seconds_bucket"),
			percentile99("Wait in the queue, 99th percentile", "workqueue_queue_duration_seconds_bucket"),
			perController("Queue", "none", sumBy("controller", "workqueue_depth{$pods}")).whenEmpty("Nothing was queued yet"),
		}, {
			graph("API requests", "reqps",
				line(sumBy("job, method, code", rate("rest_client_requests_total")), "{{job}} {{method}} {{code}}")).
				withHelp("Once all is settled, the only write is the leader's PUT of its Lease."),
			perPod("Memory", "bytes", "process_resident_memory_bytes{$pods}"),
			perPod("CPU cores", "none", rate("process_cpu_seconds_total")),
		}},
	}
}

// countResources counts the resources that have a matching condition.
func countResources(title, matchers string) panel {
	count := "count(max by (kind, namespace, name) (flotilla_resource_condition{$pods," + matchers + "}))"
	return stat(title, "none", orZero(count, "leader_election_master_status{$pods}"))
}

func perController(title, unit, expr string) panel {
	return graph(title, unit, line(expr, "{{controller}}"))
}

func percentile99(title, histogram string) panel {
	return perController(title, "s", "histogram_quantile(0.99, "+sumBy("controller, le", rate(histogram))+")")
}
