package topology

import (
	"fmt"
	"slices"
)

// advance returns the next step of a planned change, or what that change waits for.
func (v *View) advance(leader *Member) ([]Step, Hold) {
	if steps := v.replaceBroken(leader); len(steps) > 0 {
		return steps, rolling
	}
	if v.Switchover != "" && !v.SwitchedOver(leader.Name) {
		hold := Hold{Reason: "SwitchingOver", Message: "a switchover was asked for, and needs its target in sync and a majority of Sentinels"}
		return v.switchOver(leader, v.Switchover), hold
	}
	if !v.stays(leader) {
		return v.switchOver(leader, AnyReplica), Hold{Reason: "ScalingDown", Message: "the master is to go, and first needs a replica in sync to take over"}
	}
	if steps := v.rollMembers(leader); len(steps) > 0 {
		return steps, rolling
	}
	at := slices.IndexFunc(v.Sentinels, func(s Sentinel) bool { return s.Outdated })
	if at >= 0 && !leader.Leaving && !slices.ContainsFunc(v.Sentinels, func(s Sentinel) bool { return v.gap(s, leader) != "" }) {
		return []Step{{Replace, v.Sentinels[at].Name}}, rolling
	}
	return nil, Hold{}
}

// SwitchedOver reports whether the requested switchover is over, now that leader leads.
func (v *View) SwitchedOver(leader string) bool {
	return v.Switchover == leader || v.SwitchoverFrom != "" && v.SwitchoverFrom != leader
}

var rolling = Hold{Reason: "RollingUpdate", Message: "pods are being replaced one at a time, the master last"}

func (v *View) stays(m *Member) bool {
	return slices.ContainsFunc(v.staying(), func(other Member) bool { return other.Name == m.Name })
}

// rollMembers replaces one replica at a time, and only while every other could take over.
func (v *View) rollMembers(leader *Member) []Step {
	if len(v.Members) > v.Size || v.memberTrouble(leader) != (Hold{}) || !v.HasQuorum() {
		return nil
	}
	var next []Step
	for _, m := range v.Members {
		if m.Name == leader.Name {
			continue
		}
		if v.countSentinels(func(s Sentinel) bool { return s.wouldPromote(m) }) < v.majority() {
			return nil
		}
		if m.Outdated {
			next = []Step{{Replace, m.Name}}
		}
	}
	// Kubernetes fails on such a pod, and then makes none with a higher ordinal.
	if at := slices.IndexFunc(v.Members, func(m Member) bool { return m.Misfit }); at >= 0 {
		if next = []Step{{Replace, v.Members[at].Name}}; v.Members[at].Name == leader.Name {
			next = nil
		}
	}
	if next == nil && leader.Outdated {
		return v.switchOver(leader, AnyReplica)
	}
	return next
}

// switchOver picks a target, preferring one that is not to be replaced itself. A
// leader that is terminating hands over by itself.
func (v *View) switchOver(leader *Member, target string) (steps []Step) {
	if leader.Leaving || v.countSentinels(func(s Sentinel) bool { return s.Master == leader.Address && !s.MasterDown }) < v.majority() {
		return nil
	}
	for _, m := range v.staying() {
		if (target == AnyReplica || target == m.Name) && m.SyncedTo(leader) && m.Eligible && m.Ready {
			if steps = []Step{{SwitchTo, m.Name}}; !m.Outdated {
				break
			}
		}
	}
	return steps
}

// replaceBroken replaces the outdated pods that serve nobody, without waiting for the
// rest to be well: the change may be their cure. leader may be nil.
func (v *View) replaceBroken(leader *Member) (steps []Step) {
	for _, m := range v.Members {
		// Without a leader, an emptyDir may hold the only copy.
		down := !m.Answered && (!m.Running && (!m.Started || v.Durable) || v.New)
		useless := leader != nil && m.Name != leader.Name && !m.Ready && !m.SyncedTo(leader) && MayFollow(m.Redis, leader.Redis)
		if m.Outdated && !m.Leaving && (down || useless) {
			steps = append(steps, Step{Replace, m.Name})
		}
	}
	for _, s := range v.Sentinels {
		if s.Outdated && !s.Leaving && !s.Answered && !s.Ready {
			steps = append(steps, Step{Replace, s.Name})
		}
	}
	return steps
}

// mayShrink keeps the members that are to go until the others can do without them.
func (v *View) mayShrink(leader *Member) bool {
	synced := func(m Member) bool { return m.SyncedTo(leader) }
	return v.stays(leader) && (slices.ContainsFunc(v.staying(), synced) || !slices.ContainsFunc(v.Members, synced))
}

// gap says what a Sentinel lacks to do its part in a failover, or "".
func (v *View) gap(s Sentinel, leader *Member) string {
	switch {
	case !s.Answered || !s.Ready:
		return s.Trouble
	case s.Master != leader.Address || s.MasterDown:
		return s.Name + " does not reach the master"
	case v.countSentinels(func(peer Sentinel) bool { return peer.Name != s.Name && !s.knows(peer) }) > 0:
		return s.Name + " does not know every other Sentinel yet"
	}
	for _, m := range v.Members {
		if m.SyncedTo(leader) && m.Eligible && !s.wouldPromote(m) {
			return fmt.Sprintf("%s does not list %s as a candidate yet", s.Name, m.Name)
		}
	}
	return ""
}

// haunted reports whether s lists an address that is no longer the cluster's. It keeps
// dialling it, and counts a dead peer in every vote.
func (v *View) haunted(s Sentinel) bool {
	for address := range s.Replicas {
		if v.member(address) == nil {
			return true
		}
	}
	for address := range s.Peers {
		if !slices.ContainsFunc(v.Sentinels, func(peer Sentinel) bool { return peer.Address == address && peer.Name != s.Name }) {
			return true
		}
	}
	return false
}

// forget resets one haunted Sentinel. That blinds it until the master has listed its
// replicas again, so the others must be able to fail over meanwhile.
func (v *View) forget(leader *Member) []Step {
	at := slices.IndexFunc(v.Sentinels, v.haunted)
	whole := v.countSentinels(func(s Sentinel) bool { return v.gap(s, leader) == "" })
	if at < 0 || leader.Leaving || whole < v.countSentinels(func(Sentinel) bool { return true }) || whole < v.majority() {
		return nil
	}
	return []Step{{Reset, v.Sentinels[at].Name}}
}
