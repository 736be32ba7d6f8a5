// Package core makes the decisions of the agent, and does no I/O. A [Member] takes an [Event] and
// the time, and returns the [Action]s to perform. Package agent performs them, and answers those
// that are questions with further events. [Run] is that loop.
//
// Start at [Member.Handle]. A member polls its server until it is told to stop. After each poll it
// tracks the data's history (history.go), disconnects misdirected clients (clients.go), backs off
// from failing syncs (resync.go) and joins the master (join.go). Stopping is in leave.go.
package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// How often the server is polled.
const (
	PollSettled = time.Second
	PollBusy    = 100 * time.Millisecond
)

// stage is where a member is in its life.
type stage int

const (
	stageServing stage = iota
	// stageRepairing follows when the server exits before it has loaded its data.
	stageRepairing
	// The remaining stages are those of stopping, in order. See leave.go.
	stageResigning
	stageHandingOver
	stageLingering
	stageFlushing
)

// Options are the facts about a member that never change.
type Options struct {
	// CustomCommand is true when the spec gives the server's command line.
	CustomCommand bool
	// HasUsers is true for a server that has ACL users.
	HasUsers bool
}

// Member is what the agent of a Redis server knows.
type Member struct {
	options  Options
	settings protocol.Settings
	stage    stage

	// info and server are from the last poll, and previous is server as it was before that.
	info     replication.Info
	server   replication.ServerState
	previous replication.ServerState

	// loaded is true once the server has read its data, and the position of that is known.
	loaded bool
	// purged is true once the files have been removed that were saved before persistence was turned off.
	purged bool
	// sentinelsLookedUp is when DNS was last asked for the Sentinels.
	sentinelsLookedUp time.Time

	history   history
	clients   misdirectedClients
	resync    resync
	departure departure
}

// NewMember returns a member whose server is about to start.
func NewMember(now time.Time, options Options) *Member {
	m := &Member{options: options}
	// The master Service may still select this pod from before a restart.
	m.clients.expectedUntil = now.Add(misdirectedWindow)
	return m
}

// Run gives the member an event and performs the resulting actions, until none is left. perform
// returns the event that answers an action, or nil. The actions that follow from an answer come
// before those that were already waiting.
func Run(m *Member, event Event, now func() time.Time, perform func(Action) Event) {
	pending := m.Handle(now(), event)
	for len(pending) > 0 {
		answer := perform(pending[0])
		pending = pending[1:]
		if answer != nil {
			pending = slices.Concat(m.Handle(now(), answer), pending)
		}
	}
}

// Handle updates the member's state, and returns what to do, in order.
func (m *Member) Handle(now time.Time, event Event) []Action {
	switch event := event.(type) {
	// The life of the server process.
	case Started:
		m.history.record = event.Record
		m.server.Position = event.Record.Position
		return []Action{Poll{}}
	case StartFailed:
		m.history.record = event.Record
		return m.beginRepair()
	case Polled:
		return m.afterPoll(now)
	case Waited:
		return m.afterWait(now)
	case StopRequested:
		return m.beginLeaving()
	case Exited:
		return m.afterExit()

	// The course of one poll.
	case SettingsRead:
		m.settings = event.Settings
	case Unanswered:
		m.server.Answered = false
	case Observed:
		return m.observe(now, event.Info)
	case MasterReported:
		m.inheritHistory(event.Report)
		return m.saveAndConfigure()
	case RecordWritten:
		m.history.record = event.Record
	case Configured:
		return m.maintain(now, event.FreeBytes)
	case MasterInspected:
		return m.checkFullSyncs(now, event)
	case MasterFound:
		return m.useMaster(event.Master)

	// The hand-over.
	case DeletionChecked:
		return m.afterDeletionCheck(now, event.Deleted)
	case ReplicasListed:
		return m.chooseSuccessor(now, event.Replicas)
	case SwitchoverEnded:
		return m.afterSwitchover(now, event.Succeeded)
	}
	return nil
}

// Server returns the state of the server at the last poll.
func (m *Member) Server() replication.ServerState {
	return m.server
}

// Ready reports whether the pod should pass its readiness probe.
func (m *Member) Ready() bool {
	return m.server.Answered && m.server.Live && !m.server.Loading
}

// Loaded reports whether the server has read its data, and is not reading it again after a full sync.
func (m *Member) Loaded() bool {
	return m.loaded && !m.server.Loading
}

// HasLoaded reports whether the server has read the data on its volume.
func (m *Member) HasLoaded() bool {
	return m.loaded
}

// Leaving reports whether the member has been told to stop.
func (m *Member) Leaving() bool {
	return m.stage >= stageResigning
}

// Eligible reports whether the member may be promoted: it has been in sync, and is staying. After
// backing off it has to be in sync again first, which the master's fence relies on.
func (m *Member) Eligible() bool {
	return m.server.Live && !m.Leaving() && m.resync.delay == 0
}

// Unsaved reports whether the files on the volume are still those from before a full sync.
func (m *Member) Unsaved() bool {
	return m.history.aofStale
}

// LacksRoom reports whether full syncs are failing, probably because the volume is too small.
func (m *Member) LacksRoom() bool {
	return m.resync.lacksRoom()
}

func (m *Member) afterPoll(now time.Time) []Action {
	if m.Leaving() {
		return m.continueLeaving(now)
	}

	inSync := m.server.Linked && !m.clients.arriving(now)
	interval := PollBusy
	if m.loaded && (m.server.Master || inSync || m.server.BackingOff) {
		interval = PollSettled
	}
	return []Action{Wait{Duration: interval, Interruptible: true}}
}

func (m *Member) afterWait(now time.Time) []Action {
	if m.stage == stageHandingOver {
		return m.awaitSuccessor(now)
	}
	return []Action{Poll{}}
}

func (m *Member) afterExit() []Action {
	switch {
	case m.stage == stageServing && !m.loaded:
		return m.beginRepair()
	case m.stage >= stageLingering:
		// It was about to be stopped anyway, so its own exit status is the result.
		return []Action{StopServer{}}
	default:
		return nil
	}
}

// observe begins the work of a poll that the server answered.
func (m *Member) observe(now time.Time, info replication.Info) []Action {
	if !m.loaded && info.IsMaster() && m.options.CustomCommand {
		// A custom command starts a master, which may be empty. It is detached before it gets our
		// users, and until then no replica can log in and copy it.
		if info.IsLoading() {
			return nil
		}
		return []Action{Detach{}}
	}

	m.info = info
	m.previous = m.server
	m.server = replication.NewServerState(info, protocol.Report{Live: m.previous.Live, Position: m.previous.Position})
	m.departure.observe(info, m.server)
	m.noteDemotion(now)
	return m.trackHistory()
}

// maintain ends the work of a poll, once the server has its settings.
func (m *Member) maintain(now time.Time, freeBytes int64) []Action {
	var actions []Action
	actions = append(actions, m.purge()...)
	actions = append(actions, m.disconnectMisdirected(now)...)
	actions = append(actions, m.watchFullSyncs(now, freeBytes)...)
	actions = append(actions, m.join(now)...)
	return actions
}

// purge removes the files that were saved before persistence was turned off.
func (m *Member) purge() []Action {
	if !m.settings.Ephemeral {
		m.purged = false
		return nil
	}

	filesInUse := m.info.Int("aof_enabled") > 0 ||
		m.info.Int("rdb_bgsave_in_progress") > 0 ||
		m.info.Int("master_sync_in_progress") > 0
	if m.purged || filesInUse || m.server.Loading {
		return nil
	}

	m.purged = true
	return []Action{RemoveDataFiles{}}
}

func logf(format string, args ...any) Log {
	return Log{Message: fmt.Sprintf(format, args...)}
}
