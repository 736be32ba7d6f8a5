package fence

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
)

// This is the part of the model that replaces masters: the Sentinels and the controller.

func (w *world) silence(s *modelSentinel) time.Duration {
	if s.waiting.IsZero() {
		return 0
	}
	return w.now.Sub(s.waiting)
}

func (w *world) seesDown(s *modelSentinel) bool {
	return w.silence(s) > downAfter
}

// peersOf returns the other Sentinels that s reaches.
func (w *world) peersOf(s *modelSentinel) (peers []*modelSentinel) {
	for _, name := range sentinelNames {
		if name != s.name && w.reaches(s.name, name) {
			peers = append(peers, w.sentinels[name])
		}
	}
	return peers
}

func (w *world) hasQuorum(s *modelSentinel) bool {
	for _, peer := range w.peersOf(s) {
		if w.seesDown(s) && peer.master == s.master && w.seesDown(peer) {
			return true
		}
	}
	return false
}

// tell is a hello message, which counts only with a later epoch.
func (w *world) tell(s *modelSentinel, master string, epoch int64) {
	if epoch <= s.epoch {
		return
	}
	if s.master != master {
		w.note("%s names %s", s.name, master)
		s.waiting = w.now
		s.promotesAt = time.Time{}
	}
	s.master = master
	s.epoch = epoch
}

func (w *world) runSentinel(s *modelSentinel) {
	if s.waiting.IsZero() && w.now.Sub(s.lastPong) >= pingPeriod {
		s.waiting = w.now
	}
	// A Sentinel takes a member that stays a replica for one that is down.
	if !s.waiting.IsZero() && w.reaches(s.name, s.master) && w.members[s.master].follows == "" {
		s.waiting = time.Time{}
		s.lastPong = w.now
	}
	for _, peer := range w.peersOf(s) {
		if w.random.IntN(4) == 0 {
			w.tell(peer, s.master, s.epoch)
		}
	}

	switch {
	case !s.promotesAt.IsZero() && !w.now.Before(s.promotesAt):
		s.promotesAt = time.Time{}
		w.failOver(s)
	case s.promotesAt.IsZero() && w.hasQuorum(s) && w.now.After(s.nextElection):
		w.elect(s)
	}
	w.repointMembers(s)
}

func (w *world) elect(s *modelSentinel) {
	w.note("%s leads a failover", s.name)
	for _, voter := range append(w.peersOf(s), s) {
		voter.nextElection = w.now.Add(6 * time.Second)
	}
	w.lastEpoch++
	s.failoverEpoch = w.lastEpoch
	s.promotesAt = w.now.Add(time.Duration(1+w.random.IntN(10)) * Tick)
}

// failOver goes through even if the master has come back since the election.
func (w *world) failOver(s *modelSentinel) {
	var best *modelMember
	for _, name := range memberNames {
		m := w.members[name]
		if name != s.master && w.reaches(s.name, name) && (best == nil || m.position.Offset > best.position.Offset) {
			best = m
		}
	}
	if best == nil {
		return
	}
	old := s.master
	w.promote(best, s.name)
	s.epoch = s.failoverEpoch - 1
	w.tell(s, best.name, s.failoverEpoch)
	for _, name := range memberNames {
		if name != old && name != best.name && w.reaches(s.name, name) {
			w.follow(w.members[name], best.name)
		}
	}
}

// repointMembers repoints a member that the Sentinel has seen follow another for 8 s, while its own master is well.
func (w *world) repointMembers(s *modelSentinel) {
	for _, name := range memberNames {
		m := w.members[name]
		switch {
		case name == s.master || m.follows == s.master || !w.reaches(s.name, name):
			delete(s.straying, name)
		case s.straying[name].IsZero():
			s.straying[name] = w.now
		case w.now.Sub(s.straying[name]) >= 8*time.Second && w.silence(s) == 0 && s.promotesAt.IsZero():
			w.follow(m, s.master)
		}
	}
}

// view shows the controller what it reaches. A pod that it does not reach is on a node that is not Ready.
func (w *world) view() topology.View {
	view := topology.View{Size: len(memberNames), Quorum: 2, DownAfter: downAfter, Durable: true}
	view.LastMaster = w.lastMaster
	view.Leaderless = w.leaderless
	pod := func(name string) topology.Pod {
		return topology.Pod{Name: name, Address: name, Started: true, Running: true, Ready: w.reaches(controller, name)}
	}
	for _, name := range memberNames {
		member := topology.Member{Pod: pod(name)}
		if m := w.members[name]; member.Ready {
			member.ServerState = replication.ServerState{
				Answered: true, RunID: name, HasData: true, Master: m.follows == "", Follows: m.follows,
				Linked: m.linked, Eligible: true, Live: true, Position: m.position,
			}
		}
		view.Members = append(view.Members, member)
	}
	for _, name := range sentinelNames {
		sentinel := topology.Sentinel{Pod: pod(name)}
		if sentinel.Ready {
			sentinel.SentinelState = w.watch(w.sentinels[name])
		}
		view.Sentinels = append(view.Sentinels, sentinel)
	}
	return view
}

func (w *world) watch(s *modelSentinel) replication.SentinelState {
	watch := replication.SentinelState{
		Answered: true, ID: s.name, Master: s.master, Epoch: s.epoch, MasterDown: w.seesDown(s),
		FailingOver: !s.promotesAt.IsZero(), Replicas: map[string]string{}, Peers: map[string]string{},
	}
	for _, name := range memberNames {
		if name != s.master && w.reaches(s.name, name) {
			watch.Replicas[name] = name
		}
	}
	for _, name := range sentinelNames {
		if name != s.name {
			watch.Peers[name] = name
		}
	}
	return watch
}

func (w *world) runController() {
	view := w.view()
	plan := topology.Decide(view)
	w.leaderless += 500 * time.Millisecond
	if plan.IsServing() {
		w.leaderless = 0
		w.lastMaster = plan.Leader
	}
	_, known := replication.NamedMasters(view.Sentinels)
	for _, step := range plan.Steps {
		switch step.Action {
		case topology.Promote:
			w.promote(w.members[step.Pod], controller)
		case topology.Follow:
			w.follow(w.members[step.Pod], plan.Leader)
		case topology.Tell:
			w.tell(w.sentinels[step.Pod], plan.Leader, known)
		case topology.Overrule:
			w.tell(w.sentinels[step.Pod], plan.Leader, w.newEpoch())
		default:
		}
	}
}
