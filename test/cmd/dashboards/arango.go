package main

func arangoBoard() board {
	const sinceContact = "time() - max(flotilla_arango_replication_last_contact_timestamp_seconds{$pods})"

	return board{
		folder: "arango-replication-controller",
		title:  "ArangoDB replication",
		kind:   "ArangoDeploymentReplication",
		// A replication has no pods, so these series come from the controller.
		pods: `namespace="$namespace",name="$name"`,
		rows: [][]panel{{
			conditionPanel("Ready", "Ready"),
			yesNo("Destination answers", "max(flotilla_arango_replication_destination_up{$pods})"),
			yesNo("Replicating", "max(arangodb_operator_resources_arangodeploymentreplication_active{$pods})"),
			stat("Since the last contact", "s", sinceContact).redFrom(300),
		}, {
			conditionsTable(),
			graph("Lag", "s", line("max(flotilla_arango_replication_lag_seconds{$pods})", "slowest shard")).
				withHelp("A disaster would lose this much."),
		}, {
			graph("Shards", "none", line("max by (state) (flotilla_arango_replication_shards{$pods})", "{{state}}")),
			graph("Progress", "percentunit", line("max(flotilla_arango_replication_progress_ratio{$pods})", "shards that run")),
		}},
	}
}
