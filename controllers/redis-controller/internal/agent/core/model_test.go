package core

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// The model is one pod and what it sees of its cluster. The member's decisions are the code under
// test. The server, its volume, the other pods and the rest of the agent are simulated, in steps of
// PollBusy. The model notes each broken invariant, whichever spec is running.

const (
	masterAddress = "10.0.0.1:6379"
	plentyOfSpace = 1 << 30
	dataBytes     = 100 << 20
)

// modelServer is the pod's Redis server.
type modelServer struct {
	// follows is "" for a master.
	follows string
	linked  bool
	id      string
	offset  int64
	hasData bool
	// eligible is true while its priority is above 0.
	eligible bool
	paused   bool
	silent   bool
	// refusals counts its READONLY errors.
	refusals int

	// The ends of the activities that take time. Each is in progress until then.
	loadEnds    time.Time
	syncEnds    time.Time
	rewriteEnds time.Time
}

// modelMaster is the member that the Sentinels name, unless that is this one.
type modelMaster struct {
	replication.ServerState
	fullSyncs int
	// unconfigured is true while a custom command has started it, and its agent has not detached it.
	unconfigured bool
}

type world struct {
	random   *rand.Rand
	now      time.Time
	member   *Member
	settings protocol.Settings

	server modelServer
	master modelMaster
	// replicas follow this server while it is master. syncingReplicas are in their first sync.
	replicas        []Replica
	syncingReplicas int

	record protocol.Record
	// aofID is the replication ID of the data in the append-only file.
	aofID     string
	freeBytes int64
	cleared   bool

	syncsFail       bool
	switchoversFail bool
	deleted         bool
	// everInSync is true once this server process has been master, or in sync.
	everInSync bool

	// scheduled holds what happens to the pod, in order.
	scheduled []happening
	// beforeConfigure, if set, runs between the agent's reading of INFO and its next command.
	beforeConfigure func()
	exited          bool
	// stopRequestedAt and stoppedAt are zero until that happens.
	stopRequestedAt time.Time
	stoppedAt       time.Time
	demotedAt       time.Time
	disconnects     []time.Time

	violations []string
	log        []string
}

type happening struct {
	at time.Time
	do func()
}

// newWorld returns a pod with an empty volume, in a cluster that has a master with data.
func newWorld(seed uint64) *world {
	w := &world{
		random:    rand.New(rand.NewPCG(seed, 0)),
		now:       time.Unix(1_000_000, 0),
		settings:  protocol.Settings{Members: 3},
		server:    modelServer{follows: protocol.DetachedAddress, id: "random"},
		record:    protocol.Record{AOF: true},
		freeBytes: plentyOfSpace,
	}
	w.member = NewMember(w.now, Options{HasUsers: true})
	w.setMaster(true, "a")
	w.server.loadEnds = w.now.Add(w.upTo(time.Second))
	return w
}

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

func (w *world) note(format string, args ...any) {
	w.log = append(w.log, w.now.Format("04:05.0 ")+fmt.Sprintf(format, args...))
}

func (w *world) require(holds bool, violation string) {
	if !holds {
		w.note("VIOLATION: %s", violation)
		w.violations = append(w.violations, violation)
	}
}

// after schedules do for some time after the last thing that was scheduled.
func (w *world) after(delay time.Duration, do func()) {
	last := w.now
	if len(w.scheduled) > 0 {
		last = w.scheduled[len(w.scheduled)-1].at
	}
	w.scheduled = append(w.scheduled, happening{at: last.Add(delay), do: do})
}

// setMaster replaces the cluster's master with one whose data has had those IDs.
func (w *world) setMaster(hasData bool, history ...string) {
	w.master.ServerState = replication.ServerState{
		Answered: true,
		Master:   true,
		Live:     true,
		HasData:  hasData,
		Position: protocol.Position{History: history, Offset: 1, HadKeys: hasData},
	}
	w.server.linked = false
}

// storeData gives the volume data that has had those IDs.
func (w *world) storeData(history ...string) {
	w.record.Position = protocol.Position{History: history, Offset: 1, HadKeys: true}
	w.aofID = w.record.Position.ID()
	w.server.hasData = true
}

func (w *world) promote() {
	w.note("promoted")
	w.server.follows = ""
	w.server.linked = false
	w.server.syncEnds = time.Time{}
	w.server.id = fmt.Sprint("own", w.now.UnixMilli())
	w.aofID = w.server.id
	w.everInSync = true
}

func (w *world) follow(address string) {
	if w.server.follows == "" {
		w.demotedAt = w.now
	}
	w.server.follows = address
	w.server.linked = false
	w.server.syncEnds = time.Time{}
}

func (w *world) addReplica(offset int64, eligible bool) {
	state := replication.ServerState{Linked: true, Eligible: eligible, Position: protocol.Position{Offset: offset}}
	w.replicas = append(w.replicas, Replica{Address: fmt.Sprint("replica", offset), Server: state})
}

func (w *world) requestStop() {
	w.stopRequestedAt = w.now
}

func (w *world) crash() {
	w.exited = true
}

// step lets one PollBusy pass.
func (w *world) step() {
	w.now = w.now.Add(PollBusy)
	for len(w.scheduled) > 0 && !w.now.Before(w.scheduled[0].at) {
		next := w.scheduled[0]
		w.scheduled = w.scheduled[1:]
		next.do()
	}

	s := &w.server
	if !s.rewriteEnds.IsZero() && !w.now.Before(s.rewriteEnds) {
		s.rewriteEnds = time.Time{}
		w.aofID = s.id
	}
	switch {
	case s.follows == "" && !s.paused:
		s.offset++
	case s.linked:
		w.master.Position.Offset++
		s.offset = w.master.Position.Offset
	case s.follows == masterAddress:
		w.stepSync()
	}
}

// stepSync begins or ends a full sync. Like Redis, it retries a failed one at once.
func (w *world) stepSync() {
	s := &w.server
	if s.syncEnds.IsZero() {
		w.master.fullSyncs++
		s.syncEnds = w.now.Add(w.upTo(2 * time.Second))
	}
	if w.now.Before(s.syncEnds) {
		return
	}

	s.syncEnds = time.Time{}
	if w.syncsFail {
		return
	}
	w.note("in sync")
	s.linked = true
	s.id = w.master.Position.ID()
	s.offset = w.master.Position.Offset
	s.hasData = w.master.HasData
	s.rewriteEnds = w.now.Add(PollBusy + w.upTo(8*time.Second))
	w.everInSync = true
}

func (w *world) info() replication.Info {
	s := &w.server
	info := replication.Info{
		"role":               "master",
		"master_replid":      s.id,
		"master_repl_offset": fmt.Sprint(s.offset),
		"aof_enabled":        "1",
		"errorstat_READONLY": fmt.Sprint("count=", s.refusals),
	}
	setIf := func(condition bool, name, value string) {
		if condition {
			info[name] = value
		}
	}
	setIf(s.hasData, "db0", "keys=1")
	setIf(s.linked, "master_link_status", "up")
	setIf(w.now.Before(s.loadEnds), "loading", "1")
	setIf(!s.syncEnds.IsZero(), "master_sync_in_progress", "1")
	setIf(!s.rewriteEnds.IsZero(), "aof_rewrite_in_progress", "1")

	if s.follows != "" {
		info["role"] = "slave"
		info["master_host"], info["master_port"], _ = strings.Cut(s.follows, ":")
		return info
	}
	info["connected_slaves"] = fmt.Sprint(len(w.replicas) + w.syncingReplicas)
	for i := range w.replicas {
		info[fmt.Sprint("slave", i)] = "port=6379,state=online"
	}
	for i := range w.syncingReplicas {
		info[fmt.Sprint("slave", len(w.replicas)+i)] = "port=6379,state=send_bulk"
	}
	return info
}
