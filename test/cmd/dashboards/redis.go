package main

import (
	"fmt"
)

func redisBoard() board {
	const persisted = "min(redis_rdb_last_bgsave_status{$pods} * redis_aof_last_write_status{$pods} * " +
		"redis_aof_last_bgrewrite_status{$pods})"
	const masters = `redis_instance_info{$pods,role="master"}`
	const notSharded = "Not sharded"
	hits := sum(rate("redis_keyspace_hits_total"))
	misses := sum(rate("redis_keyspace_misses_total"))
	commandTime := sumBy("cmd", rate("redis_commands_duration_seconds_total"))
	commandCalls := sumBy("cmd", rate("redis_commands_total"))

	return board{
		folder: "redis-controller",
		title:  "Redis",
		kind:   "RedisCluster|DistributedRedisCluster",
		pods:   `job=~"$namespace/(redis-cluster|drc)-$name"`,
		rows: [][]panel{{
			conditionPanel("Ready", "Ready"),
			conditionPanel("Sentinels have a quorum", "Quorum").whenEmpty("No Sentinels"),
			stat("Members that answer", "none", "sum(redis_up{$pods}) or vector(0)").redAtZero(),
			yesNo("Writes reach the volumes", persisted),
		}, {
			conditionPanel("Every slot is served", "SlotsServed").whenEmpty(notSharded),
			yesNo("Every member takes the cluster to be up", "min(redis_cluster_state{$pods})").whenEmpty(notSharded),
			stat("Shards with slots", "none", "max(redis_cluster_size{$pods})").whenEmpty(notSharded),
			stat("Slots of failed masters", "none", "max(redis_cluster_slots_fail{$pods})").
				redFrom(1).whenEmpty(notSharded),
		}, {
			conditionsTable(),
			perPod("Master", "none", "max by (pod) ("+masters+")").
				withHelp("A change of line is a failover."),
		}, {
			graph("Replica lag", "s", line("redis_connected_slave_lag_seconds{$pods}", "{{slave_ip}}")),
			perPod("Link to the master", "none", "max by (pod) (redis_master_link_up{$pods})"),
			perPod("Full syncs served since start", "none", "redis_replica_resyncs_full{$pods}").
				withHelp("If this keeps rising, raise repl-backlog-size."),
		}, {
			perPod("Commands", "ops", rate("redis_commands_processed_total")),
			graph("Slowest commands, mean", "s",
				line(fmt.Sprintf("topk(5, %s / (%s > 0))", commandTime, commandCalls), "{{cmd}}")),
			graph("Hit ratio", "percentunit", line(fmt.Sprintf("%s / (%s + %s)", hits, hits, misses), "reads that hit")),
		}, {
			graph("Memory", "bytes",
				line("redis_memory_used_bytes{$pods}", "{{pod}}"),
				line("max(redis_memory_max_bytes{$pods})", "maxmemory")),
			perPod("Evictions", "ops", rate("redis_evicted_keys_total")),
			perPod("Clients", "none", "redis_connected_clients{$pods}"),
		}, {
			perPod("Keys on each master", "none", "sum by (pod) (redis_db_keys{$pods}) and on (pod) "+masters).
				withHelp("A shard far above the others has large slots, as from a common hash tag."),
			perPod("Slots that each member sees served", "none", "redis_cluster_slots_ok{$pods}").
				withHelp("All 16,384 should be.").whenEmpty(notSharded),
			perPod("Nodes that each member knows", "none", "redis_cluster_known_nodes{$pods}").
				withHelp("Lines that stay apart mean that the members disagree.").whenEmpty(notSharded),
		}},
	}
}
