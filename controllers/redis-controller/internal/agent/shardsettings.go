package agent

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// reservedForShards are the beginnings of the names of the settings that the agent decides in cluster mode.
var reservedForShards = []string{
	"cluster-allow-replica-migration", "cluster-announce-", "cluster-config-file", "cluster-port",
	"cluster-preferred-endpoint-type", "cluster-replica-no-failover", "cluster-replica-validity-factor",
	"cluster-slave-no-failover", "cluster-slave-validity-factor", "tls-client-", "tls-cluster", "tls-port",
}

// refuseReserved moves the settings that the agent decides from config to refused, which holds reasons.
func refuseReserved(config, refused map[string]string) (map[string]string, map[string]string) {
	allowed := map[string]string{}
	reasons := map[string]string{}
	maps.Copy(reasons, refused)

	for name, value := range config {
		switch {
		case slices.ContainsFunc(reservedForShards, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
			reasons[name] = "a sharded cluster decides this setting itself"
		case name != "databases":
			// Cluster mode overrides the number of databases, so the server would never show the spec's.
			allowed[name] = value
		}
	}
	return allowed, reasons
}

// agentSettings returns the settings in which the spec has no say, except those of the ports.
func (m *shardMember) agentSettings() map[string]string {
	settings := map[string]string{
		"cluster-announce-ip": m.ip,
		"slave-announce-ip":   m.ip,
		"slave-announce-port": m.port(),
		// This has an effect only while persistence is off.
		"rdb-del-sync-files": "yes",

		// A shard is its StatefulSet.
		"cluster-allow-replica-migration": "no",
		// With 0, a replica would stand for election however old its data is.
		"cluster-replica-validity-factor": "10",
		"cluster-replica-no-failover":     yesOrNo(!m.state.Live || m.leaving),

		"masteruser": "",
		"masterauth": m.settings.Password,
	}
	if m.settings.Isolated {
		settings["masteruser"] = protocol.ShardUser(m.shard)
		settings["masterauth"] = m.settings.PasswordOf(protocol.ReplicaUser)
	}

	if m.program.atLeast(7, 0) {
		settings["cluster-announce-hostname"] = ""
		settings["cluster-preferred-endpoint-type"] = "ip"

		// The names are announced one stage early, so that every server knows them when it begins to give them out.
		stage := m.settings.TLS.Stage
		if stage >= protocol.TLSAccepted {
			settings["cluster-announce-hostname"] = m.settings.TLS.HostNameOf(m.ip)
		}
		if stage >= protocol.TLSUsed && shardcore.AllHaveHostNames(m.state.Nodes) {
			settings["cluster-preferred-endpoint-type"] = "hostname"
		}
	}
	return settings
}

func (m *shardMember) nodeTimeout() time.Duration {
	const serverDefault = "15000"
	shown := cmp.Or(m.config.wanted.shown[protocol.NodeTimeoutSetting], serverDefault)
	milliseconds, _ := strconv.Atoi(shown) // A trial server has shown it.
	return time.Duration(milliseconds) * time.Millisecond
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
