package main

func mcrouterBoard() board {
	return board{
		folder: "mcrouter-controller",
		title:  "Mcrouter",
		kind:   "Mcrouter",
		pods:   `job="$namespace/mcrouter-$name"`,
		rows: [][]panel{{
			conditionPanel("Ready", "Ready"),
			conditionPanel("All servers reachable", "BackendsReachable"),
			stat("Routers scraped", "none", "sum(up{$pods}) or vector(0)").redAtZero(),
		}, {
			conditionsTable(),
			perPod("Answers", "none", "memcached_up{$pods}").
				withHelp("This graph and those below need the engine memcached-proxy."),
		}, {
			perPod("Requests", "reqps", rate("memcached_proxy_conn_requests_total")),
			perPod("Requests under way", "none", "memcached_proxy_req_active{$pods}").
				withHelp("These pile up when a server is slow."),
			memcachedTraffic(),
		}, {
			graph("Failures", "ops",
				line(sum(rate("memcached_proxy_conn_errors_total")), "errors"),
				line(sum(rate("memcached_proxy_backend_marked_bad_total")), "servers marked bad")),
			graph("Configuration reloads since start", "none",
				line("memcached_proxy_config_reloads_total{$pods}", "{{pod}}"),
				line("memcached_proxy_config_reload_fails_total{$pods}", "{{pod}} failed")),
			memcachedConnections(),
		}},
	}
}
