package core

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

const (
	// joinInterval is how often a detached member looks for the master.
	joinInterval = time.Second
	// lookUpInterval is how often any other member refreshes the Sentinels' addresses, so that it
	// can still hand over if DNS is down by then.
	lookUpInterval = time.Minute
	// stuckTimeout is how long a master that has been replaced may stay silent before it is restarted.
	stuckTimeout = 30 * time.Second
)

// NamedMaster is the other member that the Sentinels name as master. It is zero if there is none.
type NamedMaster struct {
	Address string
	Server  replication.ServerState
	// Report is its agent's. It is zero for a master of the predecessor's, which has no agent.
	Report protocol.Report
}

// OtherMaster returns the one master that the Sentinels name, or "" if there is none or it is self.
func OtherMaster(sentinels []replication.Sentinel, self string) string {
	named, _ := replication.NamedMasters(sentinels)
	if len(named) != 1 || named[0] == self {
		return ""
	}
	return named[0]
}

// MayReplace reports whether it is a serving master, whose data may replace ours.
func (n NamedMaster) MayReplace(ours replication.ServerState) bool {
	// A server that a custom command has just started is a master, until its agent detaches it.
	unconfigured := n.Report.Users && n.Report.RunID == ""
	return n.Server.Master && !unconfigured && replication.MayFollow(ours, n.Server)
}

// IsStuck reports whether a silent server is to be restarted once another master has replaced it.
// A server in an endless script, for example, can never be made a replica, and passes every probe.
func IsStuck(silence time.Duration, wasMaster bool) bool {
	return wasMaster && silence >= stuckTimeout
}

// join attaches a detached server to the master, so that a cluster regains its replicas without the controller.
func (m *Member) join(now time.Time) []Action {
	sinceLookUp := now.Sub(m.sentinelsLookedUp)
	wantsMaster := m.wantsMaster()

	switch {
	case wantsMaster && sinceLookUp >= joinInterval:
		m.sentinelsLookedUp = now
		return []Action{FindMaster{}}
	case !wantsMaster && sinceLookUp > lookUpInterval:
		m.sentinelsLookedUp = now
		return []Action{LookUpSentinels{}}
	default:
		return nil
	}
}

func (m *Member) wantsMaster() bool {
	detached := !m.server.Master && m.server.Follows == ""
	onPurpose := m.server.SteppedDown || m.server.BackingOff
	return detached && !onPurpose && !m.server.Loading && !m.Leaving()
}

func (m *Member) useMaster(master NamedMaster) []Action {
	if m.stage == stageRepairing {
		return m.clearIfReplaceable(master)
	}
	if !master.MayReplace(m.server) {
		return nil
	}
	return []Action{logf("Following %s", master.Address), Follow{Address: master.Address}}
}
