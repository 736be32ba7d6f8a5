package agent

import (
	"crypto/sha256"
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// A server refuses an ACL rule that names a command which it lacks, so some rules depend on its version.

// aclRules are the rules of one user, as ACL SETUSER takes them.
type aclRules []string

// loginRules returns the rules of a user who can log in with any of the passwords, and can do
// nothing else yet. An empty password lets anyone in.
func loginRules(passwords ...string) aclRules {
	rules := aclRules{"on"}
	for _, password := range passwords {
		if password == "" {
			rules = append(rules, "nopass")
		} else {
			rules = append(rules, fmt.Sprintf("#%x", sha256.Sum256([]byte(password))))
		}
	}
	return append(rules, "&*", "-@all")
}

// allowAll adds every key and command.
func (r aclRules) allowAll() aclRules {
	return append(r, "~*", "+@all")
}

// allow adds commands. A subcommand is written as in "config|get".
func (r aclRules) allow(commands ...string) aclRules {
	for _, command := range commands {
		r = append(r, "+"+command)
	}
	return r
}

// deny removes commands. Redis 6 cannot deny a subcommand.
func (r aclRules) deny(commands ...string) aclRules {
	for _, command := range commands {
		r = append(r, "-"+command)
	}
	return r
}

// wantedUsers returns the rules of each user of a member.
func (m *member) wantedUsers() map[string]aclRules {
	if !m.program.hasUsers() {
		return nil
	}

	users := m.ownUsers()
	users[protocol.SentinelUser] = m.sentinelRules()
	for _, user := range m.settings.ClientUsers() {
		users[user.Name] = m.clientRules(user, m.core.HasLoaded())
	}
	return users
}

// ownUsers returns the rules of those of our users that every server with data has.
func (d *dataServer) ownUsers() map[string]aclRules {
	return map[string]aclRules{
		protocol.SystemUser:   loginRules(d.settings.SystemPassword).allowAll(),
		protocol.ReplicaUser:  d.replicaRules().allow("psync", "sync"),
		protocol.ExporterUser: loginRules(d.settings.PasswordOf(protocol.ExporterUser)).allow(d.exporterCommands()...),
	}
}

// replicaRules allow what a replica sends before it asks for the data.
func (d *dataServer) replicaRules() aclRules {
	return loginRules(d.settings.AcceptedPasswords(protocol.ReplicaUser)...).allow("ping", "replconf")
}

// sentinelRules allow what a Sentinel sends to a member, and no keys.
func (m *member) sentinelRules() aclRules {
	rules := loginRules(m.settings.AcceptedPasswords(protocol.SentinelUser)...)
	rules = rules.allow("ping", "info", "role", "publish", "subscribe", "psubscribe")
	rules = rules.allow("multi", "exec", "client", "config|rewrite", "script|kill")

	// A priority of 0 is not enough: Sentinel can act on the one that a member had before it restarted empty.
	if m.core.Eligible() {
		// Valkey's Sentinel may send FAILOVER ABORT first.
		rules = rules.allow("slaveof", "replicaof", "failover")
	}
	return rules
}

// wantedUsers returns the rules of each user of a Sentinel.
func (s *sentinel) wantedUsers() map[string]aclRules {
	if !s.program.hasUsers() {
		return nil
	}

	return map[string]aclRules{
		protocol.SystemUser:  loginRules(s.settings.SystemPassword).allowAll(),
		protocol.PeerUser:    loginRules(s.settings.PasswordOf(protocol.PeerUser)).allowAll(),
		protocol.DefaultUser: s.clientRules(),
	}
}

// clientRules let clients, who often need no password here, find the servers and hear of changes.
func (s *sentinel) clientRules() aclRules {
	rules := loginRules(s.settings.SentinelClientUser().Accepts()...).allow(
		"auth", "hello", "ping", "info", "role", "command", "client|getname", "client|id", "client|setname",
		"subscribe", "unsubscribe", "psubscribe", "punsubscribe",
		"sentinel|ckquorum", "sentinel|get-master-addr-by-name", "sentinel|master", "sentinel|masters",
		"sentinel|myid", "sentinel|replicas", "sentinel|sentinels", "sentinel|slaves")

	if s.program.atLeast(7, 2) {
		rules = rules.allow("client|setinfo")
	}
	if s.program.valkey {
		rules = rules.allow("sentinel|get-primary-addr-by-name", "sentinel|primary", "sentinel|primaries")
	}

	if !s.settings.Isolated {
		// The other Sentinels log in as this user, to send hello messages and to vote.
		rules = rules.allow("publish", "sentinel|is-master-down-by-addr")
		if s.program.valkey {
			rules = rules.allow("sentinel|is-primary-down-by-addr")
		}
	}
	return rules
}
