package core

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// A member stops without losing an acknowledged write, in these stages:
//
//  1. Resigning: one poll lowers its priority, so that nobody promotes it any more.
//  2. Handing over: while it is master, it tries to switch over to a replica.
//  3. Lingering: a former master stays until the master Service has moved on.
//  4. Flushing: a master pauses writes. The member waits until the record on its volume is current,
//     and then stops the server.

const (
	// successorTimeout is how long a master keeps serving while it has no replica to hand over to.
	// Replicas that were deleted with it can be back within that time.
	successorTimeout = 30 * time.Second
	// leaveTimeout bounds all waiting. It leaves some of the pod's grace period for saving the data.
	leaveTimeout = 100 * time.Second
	// handOverInterval is the pause between attempts to hand over.
	handOverInterval = 2 * PollBusy
	// drainTimeout is how long a master with no successor waits for its replicas to get its last writes.
	drainTimeout = 5 * time.Second
	// resignDelay is how long a replica stays after lowering its priority. A master whose fence has
	// seen that does not need this replica in order to go on accepting writes.
	resignDelay = 3 * fence.Poll
)

// Replica is the state of the replica at an address.
type Replica struct {
	Address string
	Server  replication.ServerState
}

// departure is what decides how long a member waits before it stops.
type departure struct {
	// feeding is true while a replica is in its first sync from this server.
	feeding bool
	// replicated is true once this server has had a replica, or been one.
	replicated bool

	began time.Time
	// wasMaster is true if the server has been master since began.
	wasMaster bool
	// loggedWait keeps the wait for a replica to one line in the log.
	loggedWait  bool
	lingerUntil time.Time
	// drained is true once a master with no successor has been told to pause writes.
	drained bool
}

func (d *departure) observe(info replication.Info, server replication.ServerState) {
	connected := len(info.ConnectedReplicas())
	d.feeding = connected > len(info.OnlineReplicas())
	if server.Linked || connected > 0 {
		d.replicated = true
	}
}

func (m *Member) beginLeaving() []Action {
	m.stage = stageResigning
	return []Action{Poll{}}
}

// continueLeaving decides what follows a poll.
func (m *Member) continueLeaving(now time.Time) []Action {
	switch m.stage {
	case stageResigning:
		// That poll read the role before it lowered the priority, so a switchover may have promoted
		// this member in between. Only the role from the next poll counts.
		m.stage = stageHandingOver
		m.departure.began = now
		m.departure.wasMaster = m.server.Master
		return m.awaitSuccessor(now)
	case stageHandingOver:
		return m.handOver(now)
	case stageLingering:
		return m.linger(now)
	default:
		return m.flush(now)
	}
}

// awaitSuccessor decides whether to try another hand-over. A master waits longer while a replica
// is copying its data, or while only the return of a replica can save that data.
func (m *Member) awaitSuccessor(now time.Time) []Action {
	waited := now.Sub(m.departure.began)
	holdsOnlyCopy := m.settings.Volatile && m.departure.replicated

	switch {
	case m.settings.Members == 1:
		// No replica will come.
		return m.endHandOver(now)
	case waited < successorTimeout:
		return []Action{Poll{}}
	case waited >= leaveTimeout:
		return m.endHandOver(now)
	case m.departure.feeding:
		return []Action{Poll{}}
	case holdsOnlyCopy:
		return []Action{CheckDeletion{}}
	default:
		return m.endHandOver(now)
	}
}

func (m *Member) afterDeletionCheck(now time.Time, deleted bool) []Action {
	if deleted {
		return m.endHandOver(now)
	}
	return []Action{Poll{}}
}

func (m *Member) handOver(now time.Time) []Action {
	// A server that does not answer may well be master, and one that has stepped down may resume.
	isReplica := m.server.Answered && !m.server.Master && !m.server.SteppedDown
	if isReplica || !m.server.Live {
		return m.endHandOver(now)
	}

	if m.server.Answered && m.server.Master {
		m.departure.wasMaster = true
		return []Action{ListReplicas{}}
	}
	return []Action{Wait{Duration: handOverInterval}}
}

// chooseSuccessor switches over to the eligible replica that is furthest ahead.
func (m *Member) chooseSuccessor(now time.Time, replicas []Replica) []Action {
	var best *Replica
	for i, replica := range replicas {
		if !replica.Server.Linked || !replica.Server.Eligible {
			continue
		}
		if best == nil || replica.Server.Position.Offset > best.Server.Position.Offset {
			best = &replicas[i]
		}
	}

	if best != nil {
		// A switchover looks the Sentinels up.
		m.sentinelsLookedUp = now
		return []Action{SwitchOver{Target: best.Address}}
	}

	retry := Wait{Duration: handOverInterval}
	if m.departure.loggedWait {
		return []Action{retry}
	}
	m.departure.loggedWait = true
	return []Action{logf("Waiting for a replica to hand over to"), retry}
}

func (m *Member) afterSwitchover(now time.Time, succeeded bool) []Action {
	if succeeded {
		return m.awaitSuccessor(now)
	}
	return []Action{Wait{Duration: handOverInterval}}
}

func (m *Member) endHandOver(now time.Time) []Action {
	m.stage = stageFlushing

	switch {
	case m.server.Master:
		return []Action{logf("Stopping with no successor"), Poll{}}
	case m.departure.wasMaster:
		m.stage = stageLingering
		m.departure.lingerUntil = now.Add(serviceDelay)
		return m.linger(now)
	case m.Forwards(now):
		// It handed over just before it was told to stop, as in a rolling update.
		m.stage = stageLingering
		m.departure.lingerUntil = m.clients.forwardUntil
		return m.linger(now)
	case m.server.Linked:
		return []Action{Wait{Duration: resignDelay}}
	default:
		return []Action{Poll{}}
	}
}

// linger keeps a former master running while the master Service still sends clients to it. It forwards
// or disconnects them, and either is quicker than an address that no longer answers.
func (m *Member) linger(now time.Time) []Action {
	if now.Before(m.departure.lingerUntil) {
		return []Action{Wait{Duration: PollBusy}}
	}
	m.stage = stageFlushing
	return []Action{Poll{}}
}

// flush ends a master's writes. It then waits for a rewrite of the append-only file, because the
// record is written only after that.
func (m *Member) flush(now time.Time) []Action {
	if m.server.Master && m.server.Answered && !m.departure.drained {
		m.departure.drained = true
		return []Action{Drain{Timeout: drainTimeout}, Poll{}}
	}
	// An append-only file that has just been turned on may be all that the server saves.
	aofNotRecorded := m.info.Int("aof_enabled") == 1 && !m.history.record.AOF
	if (m.history.aofStale || aofNotRecorded) && m.server.Live && now.Sub(m.departure.began) < leaveTimeout {
		return []Action{Wait{Duration: PollBusy}}
	}
	return []Action{StopServer{}}
}
