package agent

import (
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// wantedUsers returns the rules of each user of a server in cluster mode.
func (m *shardMember) wantedUsers() map[string]aclRules {
	users := m.ownUsers()
	users[protocol.MoverUser] = m.moverRules()

	if m.program.valkey && m.program.atLeast(9, 0) {
		// To move slots atomically, the source logs in as it would to its master, and sends ordinary commands.
		for shard := range m.highestShard + 1 {
			rules := m.replicaRules().allowAll().deny("@admin")
			users[protocol.ShardUser(shard)] = rules.allow("replconf", "cluster|syncslots")
		}
	}

	// A replica that is refused PSYNC forgets its offset and tries SYNC, which gives a link that no hand-over can use.
	// So it is refused at its login where that is possible, and never gets SYNC.
	users[protocol.ShardUser(m.shard)] = aclRules{"off", "-@all"}
	if m.state.MayFeed() {
		users[protocol.ShardUser(m.shard)] = m.replicaRules().allow("psync")
	}
	for _, user := range m.clientUsers() {
		users[user.Name] = m.clientRules(user, m.state.Loaded)
	}

	// Replicas log in as the default user until the cluster is isolated.
	if !m.state.MayFeed() {
		users[protocol.DefaultUser] = users[protocol.DefaultUser].deny("psync", "sync")
	} else if !m.settings.Isolated {
		users[protocol.DefaultUser] = users[protocol.DefaultUser].deny("sync")
	}
	return users
}

func (m *shardMember) moverRules() aclRules {
	if m.leaving {
		return aclRules{"off", "-@all"}
	}

	rules := loginRules(m.settings.PasswordOf(protocol.MoverUser)).allowAll().deny("acl")
	if m.program.atLeast(7, 0) {
		rules = rules.allow("acl|dryrun")
	}
	return rules
}

// clusterClientCommands are what client libraries send to find the server of a key.
func (p program) clusterClientCommands() []string {
	commands := []string{
		"asking", "command", "readonly", "readwrite", "cluster|info", "cluster|keyslot", "cluster|nodes", "cluster|slots",
	}
	if p.atLeast(7, 0) {
		commands = append(commands, "cluster|shards")
	}
	return commands
}

// clusterReadCommands add the other subcommands of CLUSTER that change nothing.
func (p program) clusterReadCommands() []string {
	commands := append(p.clusterClientCommands(),
		"cluster|count-failure-reports", "cluster|countkeysinslot", "cluster|getkeysinslot", "cluster|help",
		"cluster|myid", "cluster|replicas", "cluster|slaves")

	if p.atLeast(7, 0) {
		commands = append(commands, "cluster|links")
	}
	if p.atLeast(7, 2) {
		commands = append(commands, "cluster|myshardid")
	}
	if p.valkey || p.atLeast(8, 2) {
		commands = append(commands, "cluster|slot-stats")
	}
	return commands
}
