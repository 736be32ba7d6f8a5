package topology

import (
	"fmt"
	"slices"
)

// Plan is what to do about a View.
type Plan struct {
	// Leader is the member that is master, or is once the steps are done.
	Leader string
	// Route is the member that the master Service should point at now, if any.
	Route string
	// Steps are carried out in order.
	Steps []Step
	// Hold says why the cluster is not Ready. It is zero when it is.
	Hold Hold
	// MayShrink is true when the members beyond the wanted size can go.
	MayShrink bool
}

// Hold is a reason why a cluster is not Ready.
type Hold struct {
	Reason, Message string
	// Stalled is true when a person has to act.
	Stalled bool
}

// Action is a kind of step.
type Action string

// What can be done to a member or Sentinel.
const (
	// Promote makes a member master.
	Promote Action = "Promote"
	// Follow makes a member a replica of the leader.
	Follow Action = "Follow"
	// Tell has a Sentinel learn the leader and its peers, as of the epoch that the others have.
	Tell Action = "Tell"
	// Overrule is Tell with a new epoch.
	Overrule Action = "Overrule"
	// Reset has a Sentinel forget the addresses that are gone.
	Reset Action = "Reset"
	// SwitchTo moves the leader's role to a member, with no loss.
	SwitchTo Action = "SwitchTo"
	// Replace deletes a pod, so that a current one takes its place.
	Replace Action = "Replace"
)

// Step is an action on the pod with that name.
type Step struct {
	Action Action
	Pod    string
}

// Decide returns the plan for a view.
func Decide(v View) Plan {
	leader := v.established()
	if leader == nil {
		return v.withoutLeader()
	}
	plan := Plan{Leader: leader.Name, Route: leader.Name, MayShrink: v.mayShrink(leader)}
	if v.failingOver() {
		plan.Hold = Hold{Reason: "FailingOver", Message: "Sentinel is promoting a replica"}
		return plan
	}
	plan.Steps = v.gather(leader, Tell)
	if newer := v.objector(leader); newer != nil {
		plan.Steps = slices.DeleteFunc(plan.Steps, func(step Step) bool {
			m := v.member(step.Pod)
			return m != nil && !m.Live && !MayFollow(m.Redis, leader.Redis)
		})
		plan.Hold = Hold{Stalled: true, Reason: "NewestDataUnclear", Message: fmt.Sprintf(
			"%s is back with data of a later master than %s, which is serving; copy what you need from it, then annotate the resource with flotilla.dev/promote=%[2]s",
			newer.Name, leader.Name)}
		return plan
	}
	if len(plan.Steps) > 0 {
		plan.Hold = Hold{Reason: "Attaching", Message: "members and Sentinels are learning that the master is " + leader.Name}
		return plan
	}

	plan.Steps, plan.Hold = v.advance(leader)
	if len(plan.Steps) == 0 {
		plan.Steps = v.forget(leader)
	}
	if plan.Hold == (Hold{}) {
		plan.Hold = v.trouble(leader)
	}
	return plan
}

func (v *View) withoutLeader() Plan {
	leader, hold := v.elect()
	if leader == nil {
		plan := Plan{Hold: hold, Steps: v.replaceBroken(nil)}
		plan.MayShrink = v.New && !slices.ContainsFunc(v.Members[v.Size:], func(m Member) bool { return m.Started })
		if m := v.silent(); m != nil {
			plan.Route = m.Name
		}
		return plan
	}
	plan := Plan{Leader: leader.Name, Hold: Hold{Reason: "Promoting", Message: leader.Name + " has been chosen as master"}}
	if leader.Master {
		plan.Route = leader.Name
	} else {
		plan.Steps = []Step{{Promote, leader.Name}}
	}
	plan.Steps = append(plan.Steps, v.gather(leader, Overrule)...)
	return plan
}

// gather returns the steps that attach every member and Sentinel to leader. Other
// masters come first, since they acknowledge writes that will be lost.
func (v *View) gather(leader *Member, tell Action) (steps []Step) {
	var replicas []Step
	for _, m := range v.Members {
		switch {
		case !m.Answered || m.Loading || m.Resting || m.Name == leader.Name:
		case m.Master:
			steps = append(steps, Step{Follow, m.Name})
		case m.Follows != leader.Address:
			replicas = append(replicas, Step{Follow, m.Name})
		}
	}
	for _, s := range v.Sentinels {
		// Sentinels without an ID cannot be introduced, and meet through the master.
		strangers := v.countSentinels(func(peer Sentinel) bool {
			return peer.Name != s.Name && peer.ID != "" && !peer.Leaving && !s.knows(peer)
		})
		if s.Answered && (tell == Overrule || s.Master != leader.Address || strangers > 0 && !s.Leaving) {
			steps = append(steps, Step{tell, s.Name})
		}
	}
	return append(steps, replicas...)
}

// trouble says what keeps a cluster that has a leader and nothing planned from being Ready.
func (v *View) trouble(leader *Member) Hold {
	if hold := v.memberTrouble(leader); hold != (Hold{}) {
		return hold
	}
	if len(v.Members) > v.Size {
		return Hold{Reason: "ScalingDown", Message: fmt.Sprintf("%d members are to go", len(v.Members)-v.Size)}
	}
	for _, s := range v.Sentinels {
		if gap := v.gap(s, leader); gap != "" {
			return Hold{Reason: "SentinelsNotReady", Message: gap}
		}
		if v.haunted(s) {
			return Hold{Reason: "SentinelsNotReady", Message: "a Sentinel still lists a pod that is gone"}
		}
	}
	return Hold{}
}

func (v *View) memberTrouble(leader *Member) Hold {
	for _, m := range v.staying() {
		switch {
		case m.Loading:
			return Hold{Reason: "Loading", Message: m.Name + " is loading its data"}
		case m.Answered && !m.Leaving && m.Name != leader.Name && (!m.SyncedTo(leader) || !m.Eligible):
			return Hold{Reason: "ReplicaNotSynced", Message: m.Name + " is not in sync with the master; if that lasts, see its log"}
		case !m.Answered || !m.Ready:
			return Hold{Reason: "MembersNotReady", Message: m.Trouble}
		}
	}
	return Hold{}
}
