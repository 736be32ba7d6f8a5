package topology

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// This is the part of the model that observes the cluster and carries out a plan, as the reconciler does.

func (n *node) pod(ready bool) Pod {
	return Pod{
		Name:     n.name,
		Address:  n.address,
		Started:  true,
		Running:  n.up,
		Ready:    ready,
		Outdated: n.outdated,
		Problem:  n.name + " has a problem",
	}
}

func (w *world) view() View {
	view := View{
		Size:       w.size,
		Quorum:     2,
		DownAfter:  downAfterTicks * time.Second,
		Durable:    w.durable,
		LastMaster: w.lastMaster,
		Leaderless: time.Duration(w.leaderless) * time.Second,
		Switchover: w.switchover,
		Override:   w.override,
	}

	for _, m := range w.members {
		member := Member{Pod: m.pod(m.Live)}
		if m.reachable() {
			member.ServerState = m.observed()
		}
		view.Members = append(view.Members, member)
	}
	for _, s := range w.sentinels {
		sentinel := Sentinel{Pod: s.pod(s.Master != "")}
		if s.reachable() {
			sentinel.SentinelState = s.SentinelState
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

	w.leaderless++
	if plan.IsServing() {
		w.leaderless = 0
		w.lastMaster = plan.Leader
		if len(plan.Steps) == 0 {
			w.override = ""
		}
	}

	steps := plan.Steps
	if crash {
		steps = steps[:w.random.IntN(len(steps)+1)]
		w.leaderless = 0
	}
	_, epoch := replication.NamedMasters(view.Sentinels)
	for _, step := range steps {
		w.note("%s %s", step.Action, step.Pod)
		w.takeStep(step, w.at(plan.Leader), epoch, crash)
	}

	if plan.MayShrink && !crash {
		w.members = w.members[:w.size]
	}
	return plan
}

func (w *world) takeStep(step Step, leader *modelMember, epoch int64, crash bool) {
	nextEpoch := max(epoch+1, int64(w.clock)*100)
	member := w.memberNamed(step.Pod)
	sentinel := w.sentinelNamed(step.Pod)

	switch step.Action {
	case Promote:
		w.promote(member)
	case Follow:
		w.follow(member, leader, "the controller")
	case Overrule:
		w.announce(sentinel, leader, nextEpoch)
	case Tell:
		w.announce(sentinel, leader, epoch)
	case Reset:
		sentinel.reset()
		w.announce(sentinel, leader, epoch)
	case Replace:
		if sentinel != nil {
			w.replaceSentinel(sentinel)
		} else {
			w.replace(member)
		}
	case SwitchTo:
		w.switchOver(leader, member, nextEpoch, crash)
	}
}

func (w *world) memberNamed(name string) *modelMember {
	for _, m := range w.members {
		if m.name == name {
			return m
		}
	}
	return nil
}

func (w *world) sentinelNamed(name string) *modelSentinel {
	for _, s := range w.sentinels {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (w *world) announce(s *modelSentinel, master *modelMember, epoch int64) {
	if !s.reachable() {
		return
	}

	for _, peer := range w.sentinels {
		if peer != s && peer.reachable() {
			s.hear(master.address, epoch, peer)
		}
	}
	s.hear(master.address, epoch, nil)
}

// switchOver can crash after the demotion, or after the promotion.
func (w *world) switchOver(leader, target *modelMember, epoch int64, crash bool) {
	w.tickMember(target)
	leader.Master = false
	leader.SteppedDown = true
	leader.Position.WasMaster = false
	w.switchover = ""
	if crash && w.oneIn(2) {
		return
	}

	w.promote(target)
	if crash {
		return
	}

	for _, s := range w.sentinels {
		w.announce(s, target, epoch)
	}
	w.follow(leader, target, "the controller")
}
