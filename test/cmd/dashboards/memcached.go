package main

func memcachedBoard() board {
	hits := sum(rate("memcached_commands_total", `command="get"`, `status="hit"`))
	gets := sum(rate("memcached_commands_total", `command="get"`))

	return board{
		folder: "memcached-controller",
		title:  "Memcached",
		kind:   "Memcached",
		pods:   `job="$namespace/memcached-$name"`,
		rows: [][]panel{{
			conditionPanel("Ready", "Ready"),
			stat("Shards that answer", "none", "sum(memcached_up{$pods}) or vector(0)").redAtZero(),
			stat("Items", "short", "sum(memcached_current_items{$pods})"),
			stat("Youngest shard", "s", "min(memcached_uptime_seconds{$pods})").withHelp("A shard starts empty."),
		}, {
			conditionsTable(),
			perPod("Answers", "none", "memcached_up{$pods}"),
		}, {
			graph("Hit ratio", "percentunit", line(hits+" / "+gets, "gets that hit")),
			graph("Commands", "ops", line(sumBy("command", rate("memcached_commands_total")), "{{command}}")),
			memcachedTraffic(),
		}, {
			perPod("Memory in use", "percentunit", "memcached_current_bytes{$pods} / memcached_limit_bytes{$pods}"),
			perPod("Evictions", "ops", rate("memcached_items_evicted_total")).
				withHelp("If the hit ratio falls as these rise, the cache is too small."),
			memcachedConnections(),
		}},
	}
}
