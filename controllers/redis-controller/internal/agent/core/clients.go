package core

import "time"

const (
	// serviceDelay is how long the master Service usually takes to leave a member that is no longer master.
	serviceDelay = 3 * time.Second
	// misdirectedWindow is how long it may take at worst, after a demotion or a restart.
	misdirectedWindow = 30 * time.Second
)

// misdirectedClients is what a replica knows about clients that take it for the master.
type misdirectedClients struct {
	// disconnectAt is when all clients are next disconnected, or zero.
	disconnectAt time.Time
	// forwardUntil is when a former master stops forwarding its clients to the new one.
	forwardUntil time.Time
	// expectedUntil is when the master Service has surely left this member.
	expectedUntil time.Time
	// refusals is the server's count of refused writes at the last poll, and refusedAt is when that last grew.
	refusals  int64
	refusedAt time.Time
	// noPassword is true if clients needed no password at the last poll.
	noPassword bool
}

// arriving is true while it is worth polling for them often.
func (c *misdirectedClients) arriving(now time.Time) bool {
	if !c.disconnectAt.IsZero() {
		return true
	}
	return now.Before(c.expectedUntil) && now.Sub(c.refusedAt) < serviceDelay
}

// Forwards reports whether the agent is to pass new clients on to the master that this member follows. A former
// master does that while the master Service still selects it, so that clients need not wait for Kubernetes.
func (m *Member) Forwards(now time.Time) bool {
	return !m.server.Master && now.Before(m.clients.forwardUntil)
}

// noteDemotion runs as soon as a poll has the server's role.
func (m *Member) noteDemotion(now time.Time) {
	if !m.previous.Master || m.server.Master {
		return
	}

	c := &m.clients
	c.disconnectAt = now.Add(serviceDelay)
	c.expectedUntil = now.Add(misdirectedWindow)
	// The agent tells clients from the cluster's own connections by their users, and needs control of the port.
	if m.settings.Isolated && m.options.HasUsers && !m.options.CustomCommand {
		c.forwardUntil = now.Add(serviceDelay)
	}
}

// disconnectMisdirected closes the connections that would otherwise get errors for ever. Many
// clients treat READONLY like any other error, and reconnect only when they are disconnected.
func (m *Member) disconnectMisdirected(now time.Time) []Action {
	c := &m.clients

	// A server without users logs everyone out when it gets its first password, and a Sentinel of
	// that age keeps its useless connection.
	if !m.options.HasUsers && c.noPassword && m.settings.Password != "" {
		c.disconnectAt = now.Add(serviceDelay)
	}
	c.noPassword = m.settings.Password == ""

	refusals := m.info.ErrorCount("READONLY")
	refusedWrite := refusals > c.refusals && !m.server.Master
	c.refusals = refusals

	switch {
	case refusedWrite && now.Before(c.expectedUntil):
		c.refusedAt = now
		return []Action{DisconnectClients{}}
	case !c.disconnectAt.IsZero() && now.After(c.disconnectAt):
		c.disconnectAt = time.Time{}
		return []Action{DisconnectClients{}}
	case refusedWrite:
		// The other clients are presumably here to read.
		return []Action{DisconnectWriters{}}
	default:
		return nil
	}
}
