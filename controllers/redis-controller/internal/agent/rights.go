package agent

import "github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"

// atLeast compares the server's version. A server refuses a rule that names a command which it lacks.
func (p program) atLeast(major, minor int) bool {
	return p.major > major || p.major == major && p.minor >= minor
}

// wantedUsers returns the ACL rules of each user of a member.
func (m *member) wantedUsers() map[string][]string {
	if !m.program.users {
		return nil
	}
	replica := loginRules(m.settings.AcceptedPasswords(settings.ReplicaUser)...)
	exporter := loginRules(m.settings.PasswordOf(settings.ExporterUser))
	return map[string][]string{
		settings.SystemUser:   allowAll(loginRules(m.settings.SystemPassword)),
		settings.ReplicaUser:  allow(replica, "ping", "replconf", "psync", "sync"),
		settings.ExporterUser: allow(exporter, m.program.exporterCommands()...),
		settings.SentinelUser: m.sentinelRules(),
		defaultUser:           m.clientRules(),
	}
}

// sentinelRules allow what a Sentinel sends to a member, and no key.
func (m *member) sentinelRules() []string {
	rules := allow(loginRules(m.settings.AcceptedPasswords(settings.SentinelUser)...),
		"ping", "info", "role", "publish", "subscribe", "psubscribe",
		"multi", "exec", "client", "config|rewrite", "script|kill")
	// Sentinel can act on the priority that a member had before it restarted empty.
	if m.eligible() {
		// Valkey's may send FAILOVER ABORT first.
		rules = allow(rules, "slaveof", "replicaof", "failover")
	}
	return rules
}

// clientRules allow everything but gaining the rights of another user, and changing who is master.
func (m *member) clientRules() []string {
	rules := allowAll(loginRules(m.settings.Password))
	// Redis 6 can allow a subcommand, but not deny one.
	rules = append(rules, "-acl")
	rules = allow(rules,
		"acl|cat", "acl|genpass", "acl|getuser", "acl|help", "acl|list", "acl|log", "acl|users", "acl|whoami")
	if !m.program.atLeast(7, 0) {
		// A module could read the settings file. Later versions refuse to load one by themselves.
		rules = append(rules, "-module", "+module|list")
	}
	if m.settings.Isolated {
		// Another cluster's Sentinel that fails to log in carries on as this user.
		rules = append(rules, "-slaveof", "-replicaof", "-failover")
	}
	return rules
}

// wantedUsers returns the ACL rules of each user of a Sentinel.
func (s *sentinel) wantedUsers() map[string][]string {
	if !s.program.users {
		return nil
	}
	return map[string][]string{
		settings.SystemUser: allowAll(loginRules(s.settings.SystemPassword)),
		settings.PeerUser:   allowAll(loginRules(s.settings.PasswordOf(settings.PeerUser))),
		defaultUser:         s.clientRules(),
	}
}

// clientRules let clients, who often need no password here, find the servers and hear of changes.
func (s *sentinel) clientRules() []string {
	rules := allow(loginRules(s.settings.SentinelPassword),
		"auth", "hello", "ping", "info", "role", "command", "client|getname", "client|id", "client|setname",
		"subscribe", "unsubscribe", "psubscribe", "punsubscribe",
		"sentinel|ckquorum", "sentinel|get-master-addr-by-name", "sentinel|master", "sentinel|masters",
		"sentinel|myid", "sentinel|replicas", "sentinel|sentinels", "sentinel|slaves")
	if s.program.atLeast(7, 2) {
		rules = allow(rules, "client|setinfo")
	}
	if s.program.valkey {
		rules = allow(rules, "sentinel|get-primary-addr-by-name", "sentinel|primary", "sentinel|primaries")
	}
	if !s.settings.Isolated {
		// Peers log in as this user, to greet and to vote.
		rules = allow(rules, "publish", "sentinel|is-master-down-by-addr")
		if s.program.valkey {
			rules = allow(rules, "sentinel|is-primary-down-by-addr")
		}
	}
	return rules
}
