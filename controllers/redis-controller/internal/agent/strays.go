package agent

import (
	"context"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// reroute is how long the master Service usually takes to leave a member that is no longer master.
	reroute = 3 * time.Second
	// strayWindow is how long clients are still expected to come astray, after a demotion or a restart.
	strayWindow = 30 * time.Second
)

// strays is what a member knows of the clients that came to it for the master.
type strays struct {
	// dropAt is when all clients are next disconnected, or zero.
	dropAt time.Time
	// expectedUntil is when the master Service can be taken to have left this member.
	expectedUntil time.Time
	// refusals is the server's count of refused writes at the last look, and refusedAt when that grew.
	refusals  int64
	refusedAt time.Time
	// open is true while clients need no password.
	open bool
}

// expected is true while the master Service may still send clients here.
func (s *strays) expected() bool { return time.Now().Before(s.expectedUntil) }

// arriving is true while it pays to look for them often.
func (s *strays) arriving() bool {
	return !s.dropAt.IsZero() || s.expected() && time.Since(s.refusedAt) < reroute
}

// dropStrays closes the connections that would otherwise get errors for ever: many clients
// take READONLY for an error like any other, and reconnect only when they are cut off.
func (m *member) dropStrays(ctx context.Context, info server.Info, wasMaster bool) error {
	s := &m.strays
	if wasMaster && !m.state.Master {
		s.dropAt = time.Now().Add(reroute)
		s.expectedUntil = time.Now().Add(strayWindow)
	}
	// An old server logs everyone out at its first password, and an old Sentinel stays on.
	if !m.program.users && s.open && m.settings.Password != "" {
		s.dropAt = time.Now().Add(reroute)
	}
	s.open = m.settings.Password == ""
	refused := info.Refusals() > s.refusals && !m.state.Master
	s.refusals = info.Refusals()

	switch {
	case refused && s.expected():
		s.refusedAt = time.Now()
		return m.conn.DropClients(ctx)
	case !s.dropAt.IsZero() && time.Now().After(s.dropAt):
		s.dropAt = time.Time{}
		return m.conn.DropClients(ctx)
	case refused:
		// The other clients are taken to be here to read.
		return m.conn.DropWriters(ctx)
	}
	return nil
}
