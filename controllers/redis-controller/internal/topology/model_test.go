package topology

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// The model is a cluster in which a tick is a second. It follows what servers, agents
// and Sentinels do by themselves; only the controller's part is the code under test.

const downAfterTicks = 5

type node struct {
	name, address string
	// up is false while the process is gone, and cut true while nothing reaches it.
	up, cut, outdated bool
}

func (n *node) reachable() bool { return n.up && !n.cut }

type modelMember struct {
	node
	Redis
	// data lists the writes that it holds.
	data []int
}

type modelSentinel struct {
	node
	Watch
	silent int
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
	lastMaster, switchover, override string
	leaderless                       int

	// faults are the broken invariants, and log how it came to that.
	faults, log []string
}

func newWorld(seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), size: 3}
	w.durable = w.random.IntN(2) == 0
	w.grow()
	for i := range 3 {
		s := &modelSentinel{node: node{name: fmt.Sprint("s", i)}}
		w.replaceSentinel(s)
		w.sentinels = append(w.sentinels, s)
	}
	return w
}

func (w *world) unique(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, w.serial)
}

func (w *world) note(format string, args ...any) {
	w.log = append(w.log, fmt.Sprint(w.clock, ": ", fmt.Sprintf(format, args...)))
}

func (w *world) grow() {
	for len(w.members) < w.size {
		w.members = append(w.members, &modelMember{node: node{name: fmt.Sprint("m", len(w.members)), address: w.unique("ip")}})
	}
}

// at returns the reachable member with that address or name, or nil.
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
	if m.up, m.Redis = false, (Redis{}); w.durable {
		m.Position = position
	} else {
		m.data = nil
	}
}

func (w *world) replace(m *modelMember) {
	w.kill(m)
	m.address, m.cut, m.outdated = w.unique("ip"), false, false
}

func (w *world) replaceSentinel(s *modelSentinel) {
	s.node, s.Watch = node{name: s.name, address: w.unique("ip")}, Watch{}
}

func (m *modelMember) seen() Redis {
	seen := m.Redis
	seen.Answered, seen.HasData, seen.Eligible = true, len(m.data) > 0, m.Live
	return seen
}

func (w *world) promote(m *modelMember) {
	m.Master, m.Live, m.Follows, m.Linked, m.LinkDown, m.SteppedDown = true, true, "", false, 0, false
	m.Position = m.Position.Through(w.unique("id"))
	m.Position.Led = true
}

// follow is the one way in which data gets overwritten. by is who asks for it.
func (w *world) follow(m, master *modelMember, by string) {
	if len(m.data) > 0 && len(master.data) == 0 && by != "Sentinel" && w.override != master.name {
		w.faults = append(w.faults, fmt.Sprintf("%s had %s follow the empty %s", by, m.name, master.name))
	}
	m.Master, m.Follows, m.Linked, m.SteppedDown = false, master.address, false, false
}

// tick lets everything but the controller do its work.
func (w *world) tick() {
	w.clock++
	for _, m := range w.members {
		if !m.up && w.random.IntN(3) == 0 {
			m.up, m.RunID, m.Loading = true, w.unique("run"), len(m.data) > 0
		} else if m.up {
			w.tickMember(m)
		}
	}
	for _, s := range w.sentinels {
		if !s.up && w.random.IntN(3) == 0 {
			s.up, s.Watch = true, Watch{ID: s.name, Replicas: map[string]string{}, Peers: map[string]string{}}
		} else if s.up {
			w.tickSentinel(s)
		}
	}
}

func (w *world) tickMember(m *modelMember) {
	if m.Loading {
		m.Loading = w.random.IntN(2) == 0
		return
	}
	master := w.at(m.Follows)
	switch m.Linked = master != nil && master.Master && !m.cut; {
	case m.Linked:
		m.data, m.Live, m.LinkDown = slices.Clone(master.data), true, 0
		m.Position = m.Position.Through(master.Position.History...)
		m.Position.Offset, m.Position.Led, m.Position.Filled = master.Position.Offset, false, master.Position.Filled
	case m.Live && !m.Master:
		m.LinkDown += time.Second
	case !m.Master && m.Follows == "" && !m.cut:
		if named, _ := Named(w.view().Sentinels); len(named) == 1 {
			if master := w.at(named[0]); master != nil && master.Master && MayFollow(m.seen(), master.seen()) {
				w.follow(m, master, "its agent")
			}
		}
	}
}

func (w *world) tickSentinel(s *modelSentinel) {
	var peers []*modelSentinel
	for _, peer := range w.sentinels {
		if peer != s && peer.reachable() && !s.cut && peer.Master != "" {
			peers = append(peers, peer)
			if s.Master == "" || peer.Peers[s.address] != "" {
				s.hear(peer.Master, peer.Epoch, peer)
			}
		}
	}
	master := w.at(s.Master)
	if s.silent++; master != nil && !s.cut && master.Master {
		s.silent = 0
		for _, m := range w.members {
			_, listed := s.Replicas[m.address]
			if m.Linked && m.Follows == master.address {
				s.Replicas[m.address] = ""
			} else if listed && m != master && m.reachable() && m.Live && m.Follows != master.address && w.random.IntN(8) == 0 {
				w.follow(m, master, "Sentinel")
			}
		}
	}
	for address := range s.Replicas {
		s.Replicas[address] = ""
		if m := w.at(address); m != nil && m.Live && !s.cut {
			s.Replicas[address] = m.RunID
		}
	}
	s.MasterDown = s.Master != "" && s.silent >= downAfterTicks
	agreed := slices.ContainsFunc(peers, func(peer *modelSentinel) bool {
		return peer.MasterDown && peer.Master == s.Master && s.Peers[peer.address] != ""
	})
	if s.FailingOver && s.MasterDown {
		w.failOver(s)
	}
	s.FailingOver = s.MasterDown && agreed && !s.FailingOver && w.random.IntN(3) == 0
}

func (w *world) failOver(s *modelSentinel) {
	var candidates []*modelMember
	for _, m := range w.members {
		if s.Replicas[m.address] != "" && m.LinkDown <= time.Duration(s.silent+staleLink*downAfterTicks)*time.Second {
			candidates = append(candidates, m)
		}
	}
	if len(candidates) == 0 {
		return
	}
	best := slices.MaxFunc(candidates, func(a, b *modelMember) int { return int(a.Position.Offset - b.Position.Offset) })
	w.note("%s promotes %s", s.name, best.name)
	w.promote(best)
	s.hear(best.address, s.Epoch+1, nil)
	for _, m := range candidates {
		if m != best {
			w.follow(m, best, "Sentinel")
		}
	}
}

// hear is a greeting from peer, which may be nil.
func (s *modelSentinel) hear(master string, epoch int64, peer *modelSentinel) {
	if peer != nil {
		maps.DeleteFunc(s.Peers, func(_, id string) bool { return id == peer.ID })
		s.Peers[peer.address] = peer.ID
	}
	if s.Master != "" && s.Master != master && epoch > s.Epoch {
		delete(s.Replicas, master)
		s.Replicas[s.Master] = ""
	}
	if s.Master == "" || epoch > s.Epoch {
		s.Master, s.Epoch, s.silent, s.MasterDown, s.FailingOver = master, epoch, 0, false, false
	}
}

// write has a client write to the master that the Sentinels name, and returns what it wrote.
func (w *world) write() (written []int) {
	if named, _ := Named(w.view().Sentinels); len(named) > 0 {
		if m := w.at(named[0]); m != nil && m.Master {
			m.data, m.Position.Filled = append(m.data, w.clock), true
			m.Position.Offset++
			return []int{w.clock}
		}
	}
	return nil
}

func (w *world) view() View {
	view := View{
		Size: w.size, Quorum: 2, DownAfter: downAfterTicks * time.Second, Durable: w.durable,
		LastMaster: w.lastMaster, Leaderless: time.Duration(w.leaderless) * time.Second, Switchover: w.switchover, Override: w.override,
	}
	pod := func(n node) Pod {
		return Pod{Name: n.name, Address: n.address, Started: true, Running: n.up, Outdated: n.outdated, Trouble: n.name + " is in trouble"}
	}
	for _, m := range w.members {
		member := Member{Pod: pod(m.node)}
		if member.Ready = m.Live; m.reachable() {
			member.Redis = m.seen()
		}
		view.Members = append(view.Members, member)
	}
	for _, s := range w.sentinels {
		sentinel := Sentinel{Pod: pod(s.node)}
		if sentinel.Ready = s.Master != ""; s.reachable() {
			sentinel.Watch = s.Watch
			sentinel.Answered = true
		}
		view.Sentinels = append(view.Sentinels, sentinel)
	}
	return view
}

// pass runs the controller once. If it is to crash, it does so at a random step.
func (w *world) pass(crash bool) Plan {
	view := w.view()
	plan := Decide(view)
	if w.leaderless++; plan.Route != "" && plan.Route == plan.Leader {
		w.leaderless, w.lastMaster = 0, plan.Leader
		if len(plan.Steps) == 0 {
			w.override = ""
		}
	}
	steps := plan.Steps
	if crash {
		steps, w.leaderless = steps[:w.random.IntN(len(steps)+1)], 0
	}
	_, epoch := Named(view.Sentinels)
	for _, step := range steps {
		w.note("%s %s", step.Action, step.Pod)
		w.act(step, w.at(plan.Leader), epoch, crash)
	}
	if plan.MayShrink && !crash {
		w.members = w.members[:w.size]
	}
	return plan
}

func (w *world) act(step Step, leader *modelMember, epoch int64, crash bool) {
	tell := func(s *modelSentinel, master *modelMember, epoch int64) {
		for _, peer := range w.sentinels {
			if peer != s && peer.reachable() && s.reachable() {
				s.hear(master.address, epoch, peer)
			}
		}
		if s.reachable() {
			s.hear(master.address, epoch, nil)
		}
	}
	later := max(epoch+1, int64(w.clock)*100)
	m := w.at(step.Pod)
	var s *modelSentinel
	if at := slices.IndexFunc(w.sentinels, func(s *modelSentinel) bool { return s.name == step.Pod }); at >= 0 {
		s = w.sentinels[at]
	}
	switch step.Action {
	case Promote:
		w.promote(m)
	case Follow:
		w.follow(m, leader, "the controller")
	case Overrule:
		tell(s, leader, later)
	case Tell:
		tell(s, leader, epoch)
	case Reset:
		s.Replicas, s.Peers = map[string]string{}, map[string]string{}
		tell(s, leader, epoch)
	case Replace:
		if s != nil {
			w.replaceSentinel(s)
		} else {
			w.replace(w.members[slices.IndexFunc(w.members, func(m *modelMember) bool { return m.name == step.Pod })])
		}
	case SwitchTo:
		w.tickMember(m)
		leader.Master, leader.SteppedDown, leader.Position.Led, w.switchover = false, true, false, ""
		if crash && w.random.IntN(2) == 0 {
			return
		}
		if w.promote(m); crash {
			return
		}
		for _, s := range w.sentinels {
			tell(s, m, later)
		}
		w.follow(leader, m, "the controller")
	}
}
