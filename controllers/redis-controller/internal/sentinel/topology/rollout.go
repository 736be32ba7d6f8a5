package topology

import (
	"slices"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

var rollingUpdate = waiting(v1beta1.ReasonRollingUpdate, "pods are being replaced one at a time, the master last")

// nextPlannedChange returns the next step of a switchover, a scale-down or a rolling update, and
// what that change is waiting for.
func (v *View) nextPlannedChange(leader *Member) ([]Step, NotReady) {
	if steps := v.replaceBrokenPods(leader); len(steps) > 0 {
		return steps, rollingUpdate
	}
	if v.Switchover != "" && !v.SwitchedOver(leader.Name) {
		return v.switchOver(leader, v.Switchover), waiting(v1beta1.ReasonSwitchingOver,
			"a switchover was asked for, and needs its target in sync and a majority of Sentinels")
	}
	if !v.isWanted(leader) {
		return v.switchOver(leader, AnyReplica), waiting(v1beta1.ReasonScalingDown,
			"the master is to go, and first needs a replica in sync to take over")
	}
	if steps := v.rollMembers(leader); len(steps) > 0 {
		return steps, rollingUpdate
	}
	if steps := v.rollSentinels(leader); len(steps) > 0 {
		return steps, rollingUpdate
	}
	return nil, NotReady{}
}

// SwitchedOver reports whether the requested switchover is over, given the current leader.
func (v *View) SwitchedOver(leader string) bool {
	leaderChanged := v.SwitchoverFrom != "" && v.SwitchoverFrom != leader
	return v.Switchover == leader || leaderChanged
}

// rollMembers replaces one replica at a time, and then moves the master.
func (v *View) rollMembers(leader *Member) []Step {
	if len(v.Members) == 1 {
		return v.restartAlone(leader)
	}
	if !v.everyReplicaCanTakeOver(leader) {
		return nil
	}

	if replica := v.nextReplicaToReplace(leader); replica != nil {
		return []Step{{Action: Replace, Pod: replica.Name}}
	}
	if leader.Outdated {
		return v.switchOver(leader, AnyReplica)
	}
	return nil
}

// restartAlone replaces the only member, if its data outlives the pod. If not, the controller adds a second member
// for the time of the update.
func (v *View) restartAlone(leader *Member) []Step {
	if !leader.Outdated || leader.Terminating || !v.MayRestartAlone {
		return nil
	}
	return []Step{{Action: Replace, Pod: leader.Name}}
}

func (v *View) everyReplicaCanTakeOver(leader *Member) bool {
	if len(v.Members) > v.Size || !v.checkMembers(leader).IsZero() || !v.HasQuorum() {
		return false
	}
	return !v.anyMember(func(m Member) bool { return m.Name != leader.Name && !v.isCandidate(m) })
}

// nextReplicaToReplace returns nil when no replica is outdated, or when the leader has to go first.
func (v *View) nextReplicaToReplace(leader *Member) *Member {
	// Kubernetes fails on a pod that lacks its claim, and then creates no pod with a higher ordinal.
	// So those are replaced from the lowest ordinal up.
	for i, m := range v.Members {
		if !m.LacksClaim {
			continue
		}
		if m.Name == leader.Name {
			return nil
		}
		return &v.Members[i]
	}

	for i, m := range slices.Backward(v.Members) {
		if m.Outdated && m.Name != leader.Name {
			return &v.Members[i]
		}
	}
	return nil
}

// rollSentinels replaces one Sentinel at a time, and only while all could do their part in a failover.
func (v *View) rollSentinels(leader *Member) []Step {
	outdated := slices.IndexFunc(v.Sentinels, func(s Sentinel) bool { return s.Outdated })
	if outdated < 0 || leader.Terminating {
		return nil
	}
	if slices.ContainsFunc(v.Sentinels, func(s Sentinel) bool { return v.sentinelProblem(s, leader) != "" }) {
		return nil
	}
	return []Step{{Action: Replace, Pod: v.Sentinels[outdated].Name}}
}

// switchOver returns the step that moves the master to target, or none if that is not possible yet. For
// AnyReplica, it prefers a replica that is not about to be replaced itself.
func (v *View) switchOver(leader *Member, target string) []Step {
	// The agent of a terminating leader hands over by itself.
	if leader.Terminating || !v.mostSentinels(func(s Sentinel) bool { return s.reaches(leader.Address) }) {
		return nil
	}

	var steps []Step
	for _, m := range v.wantedMembers() {
		requested := target == AnyReplica || target == m.Name
		if !requested || !m.SyncedTo(leader) || !m.Eligible || !m.Ready {
			continue
		}

		steps = []Step{{Action: SwitchTo, Pod: m.Name}}
		if !m.Outdated {
			break
		}
	}
	return steps
}

// replaceBrokenPods replaces the outdated pods that serve nobody. It does not wait for the rest to
// be healthy, because the change may be what repairs them. leader may be nil.
func (v *View) replaceBrokenPods(leader *Member) []Step {
	var steps []Step
	for _, m := range v.Members {
		if m.Outdated && !m.Terminating && v.isExpendable(m, leader) {
			steps = append(steps, Step{Action: Replace, Pod: m.Name})
		}
	}
	for _, s := range v.Sentinels {
		if s.Outdated && !s.Terminating && !s.Answered && !s.Ready {
			steps = append(steps, Step{Action: Replace, Pod: s.Name})
		}
	}
	return steps
}

// isExpendable reports whether m serves nobody, and deleting its pod loses no data. leader may be nil.
func (v *View) isExpendable(m Member, leader *Member) bool {
	// The emptyDir of a pod that has run may hold the only copy.
	onVolume := v.Durable && !m.LacksClaim
	safelyDown := !m.Running && (!m.Started || onVolume)
	if !m.Answered && (safelyDown || v.New) {
		return true
	}

	if leader == nil || m.Name == leader.Name {
		return false
	}
	return !m.Ready && !m.SyncedTo(leader) && m.mayFollow(leader)
}

// mayShrink keeps the surplus members while one of them is the leader, or while only they are in sync with it and
// a replica is wanted.
func (v *View) mayShrink(leader *Member) bool {
	if !v.isWanted(leader) {
		return false
	}

	if v.Size == 1 {
		return true
	}

	isSynced := func(m Member) bool { return m.SyncedTo(leader) }
	return slices.ContainsFunc(v.wantedMembers(), isSynced) || !v.anyMember(isSynced)
}
