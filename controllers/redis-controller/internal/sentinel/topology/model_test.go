package topology

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// The model is a cluster in which a tick is a second. It simulates what servers, agents and
// Sentinels do by themselves. Only the controller's decisions are the code under test.

const downAfterTicks = 5

// node is a pod.
type node struct {
	name    string
	address string
	// up is false while the process is not running.
	up bool
	// cut is true while nothing reaches it.
	cut      bool
	outdated bool
}

func (n *node) reachable() bool { return n.up && !n.cut }

type modelMember struct {
	node
	replication.ServerState
	// data lists the writes that it holds.
	data []int
}

type world struct {
	random    *rand.Rand
	members   []*modelMember
	sentinels []*modelSentinel
	durable   bool
	size      int
	clock     int
	serial    int

	// What the controller keeps.
	lastMaster string
	switchover string
	override   string
	leaderless int

	// violations are the broken invariants, and log says how it came to them.
	violations []string
	log        []string
}

func newWorld(seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), size: 3}
	w.durable = w.oneIn(2)
	w.grow()

	for i := range 3 {
		s := &modelSentinel{node: node{name: fmt.Sprint("s", i)}}
		w.replaceSentinel(s)
		w.sentinels = append(w.sentinels, s)
	}
	return w
}

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func (w *world) unique(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, w.serial)
}

func (w *world) note(format string, args ...any) {
	w.log = append(w.log, fmt.Sprint(w.clock, ": ", fmt.Sprintf(format, args...)))
}

func (w *world) violate(format string, args ...any) {
	w.violations = append(w.violations, fmt.Sprintf(format, args...))
}

func (w *world) grow() {
	for len(w.members) < w.size {
		name := fmt.Sprint("m", len(w.members))
		w.members = append(w.members, &modelMember{node: node{name: name, address: w.unique("ip")}})
	}
}

// at returns the reachable member with an address or a name, or nil.
func (w *world) at(key string) *modelMember {
	for _, m := range w.members {
		if (m.address == key || m.name == key) && m.reachable() {
			return m
		}
	}
	return nil
}

func (w *world) kill(m *modelMember) {
	position := m.Position
	m.up = false
	m.ServerState = replication.ServerState{}

	if w.durable {
		m.Position = position
	} else {
		m.data = nil
	}
}

func (w *world) replace(m *modelMember) {
	w.kill(m)
	m.node = node{name: m.name, address: w.unique("ip")}
}

// observed returns what the member says when it is asked.
func (m *modelMember) observed() replication.ServerState {
	state := m.ServerState
	state.Answered = true
	state.HasData = len(m.data) > 0
	state.Eligible = m.Live
	return state
}

func (w *world) promote(m *modelMember) {
	m.Master = true
	m.Live = true
	m.Follows = ""
	m.Linked = false
	m.LinkDown = 0
	m.SteppedDown = false
	m.Position = m.Position.Extend(w.unique("id"))
	m.Position.WasMaster = true
}

// follow is the only way in which data is overwritten. by is who asks for it.
func (w *world) follow(m, master *modelMember, by string) {
	if len(m.data) > 0 && len(master.data) == 0 && by != "Sentinel" && w.override != master.name {
		w.violate("%s had %s follow the empty %s", by, m.name, master.name)
	}

	m.Master = false
	m.Follows = master.address
	m.Linked = false
	m.SteppedDown = false
}

// tick lets everything except the controller do its work.
func (w *world) tick() {
	w.clock++

	for _, m := range w.members {
		if m.up {
			w.tickMember(m)
		} else if w.oneIn(3) {
			m.up = true
			m.RunID = w.unique("run")
			m.Loading = len(m.data) > 0
		}
	}

	for _, s := range w.sentinels {
		if s.up {
			w.tickSentinel(s)
		} else if w.oneIn(3) {
			s.up = true
			s.SentinelState = replication.SentinelState{ID: s.name}
			s.reset()
		}
	}
}

func (w *world) tickMember(m *modelMember) {
	if m.Loading {
		m.Loading = w.oneIn(2)
		return
	}

	master := w.at(m.Follows)
	m.Linked = master != nil && master.Master && !m.cut
	switch {
	case m.Linked:
		m.copyFrom(master)
	case m.Live && !m.Master:
		m.LinkDown += time.Second
	case !m.Master && m.Follows == "" && !m.cut:
		w.join(m)
	}
}

func (m *modelMember) copyFrom(master *modelMember) {
	m.data = slices.Clone(master.data)
	m.Live = true
	m.LinkDown = 0
	m.Position = m.Position.Extend(master.Position.History...)
	m.Position.Offset = master.Position.Offset
	m.Position.WasMaster = false
	m.Position.HadKeys = master.Position.HadKeys
}

// join is what the agent of a detached member does.
func (w *world) join(m *modelMember) {
	named, _ := replication.NamedMasters(w.view().Sentinels)
	if len(named) != 1 {
		return
	}

	master := w.at(named[0])
	if master != nil && master.Master && replication.MayFollow(m.observed(), master.observed()) {
		w.follow(m, master, "its agent")
	}
}

// write has a client write to the master that the Sentinels name, and returns what was acknowledged.
func (w *world) write() []int {
	named, _ := replication.NamedMasters(w.view().Sentinels)
	if len(named) == 0 {
		return nil
	}
	m := w.at(named[0])
	if m == nil || !m.Master {
		return nil
	}

	m.data = append(m.data, w.clock)
	m.Position.HadKeys = true
	m.Position.Offset++
	return []int{w.clock}
}
