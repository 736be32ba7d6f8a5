package topology

import (
	"fmt"
	"slices"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// Plan is what to do about a View.
type Plan struct {
	// Leader is the member that is master, or will be once the steps are done.
	Leader string
	// ServiceTarget is the member that the master Service should point at now, if any. It is empty while the
	// leader is still to be promoted. With no leader, it is a master that only the controller cannot reach.
	ServiceTarget string
	// Steps are carried out in order.
	Steps []Step
	// NotReady says why the cluster is not Ready. It is zero when it is.
	NotReady NotReady
	// MayShrink is true when the members beyond the wanted size can be removed.
	MayShrink bool
}

// IsServing reports whether the leader already has the master's role.
func (p Plan) IsServing() bool {
	return p.Leader != "" && p.ServiceTarget == p.Leader
}

// NotReady is a reason why a cluster is not Ready.
type NotReady struct {
	Reason  string
	Message string
	// Stalled is true when a person has to act.
	Stalled bool
}

// IsZero reports whether there is no such reason.
func (n NotReady) IsZero() bool {
	return n == NotReady{}
}

func waiting(reason, message string) NotReady {
	return NotReady{Reason: reason, Message: message}
}

func stalled(reason, message string) NotReady {
	return NotReady{Reason: reason, Message: message, Stalled: true}
}

var failingOver = waiting(v1beta1.ReasonFailingOver, "Sentinel is promoting a replica")

func loading(m Member) NotReady {
	return waiting(v1beta1.ReasonLoading, m.Name+" is loading its data")
}

// Action is a kind of step. Its value appears in the log and in conditions.
type Action string

// What can be done to a member or a Sentinel.
const (
	// Promote makes a member master.
	Promote Action = "Promote"
	// Follow makes a member a replica of the leader.
	Follow Action = "Follow"
	// Tell gives a Sentinel the addresses of the leader and of the other Sentinels. It uses the configuration
	// epoch that the Sentinels already have, so it only brings that one up to date.
	Tell Action = "Tell"
	// Overrule is Tell with a higher epoch, which makes a Sentinel give up the master that it names. It is
	// used when the controller, and not Sentinel, has chosen the leader.
	Overrule Action = "Overrule"
	// Reset makes a Sentinel forget the addresses of pods that are gone.
	Reset Action = "Reset"
	// SwitchTo moves the master's role to a member, without losing a write.
	SwitchTo Action = "SwitchTo"
	// Replace deletes a pod, so that a current one takes its place.
	Replace Action = "Replace"
)

// Step is an action on the pod with a name.
type Step struct {
	Action Action
	Pod    string
}

// MovesMaster reports whether the step gives the master's role to its pod. Later steps depend on such a step.
func (s Step) MovesMaster() bool {
	return s.Action == Promote || s.Action == SwitchTo
}

// Decide returns the plan for a view.
func Decide(v View) Plan {
	if leader := v.establishedLeader(); leader != nil {
		return v.planWithLeader(leader)
	}

	leader, notReady := v.elect()
	if leader == nil {
		return v.planWithoutLeader(notReady)
	}
	return v.planPromotion(leader)
}

// planWithLeader repairs first. It goes on with a planned change only when there is nothing to repair.
func (v *View) planWithLeader(leader *Member) Plan {
	plan := Plan{Leader: leader.Name, ServiceTarget: leader.Name, MayShrink: v.mayShrink(leader)}
	if v.isFailingOver() {
		plan.NotReady = failingOver
		return plan
	}

	plan.Steps = v.attachAll(leader, Tell)
	if newer := v.memberWithNewerData(leader); newer != nil {
		plan.Steps = v.withoutOverwriting(plan.Steps, leader)
		plan.NotReady = stalled(v1beta1.ReasonNewestDataUnclear, fmt.Sprintf(
			"%s is back with data of a later master than %s, which is serving; "+
				"copy what you need from it, then annotate the resource with %s=%s",
			newer.Name, leader.Name, v1beta1.PromoteAnnotation, leader.Name))
		return plan
	}
	if len(plan.Steps) > 0 {
		plan.NotReady = waiting(v1beta1.ReasonAttaching,
			"members and Sentinels are learning that the master is "+leader.Name)
		return plan
	}

	plan.Steps, plan.NotReady = v.nextPlannedChange(leader)
	if len(plan.Steps) == 0 {
		plan.Steps = v.resetStaleSentinel(leader)
	}
	if plan.NotReady.IsZero() {
		plan.NotReady = v.checkHealth(leader)
	}
	return plan
}

func (v *View) planWithoutLeader(notReady NotReady) Plan {
	surplusStarted := slices.ContainsFunc(v.Members[v.Size:], func(m Member) bool { return m.Started })
	plan := Plan{
		Steps:     v.replaceBrokenPods(nil),
		NotReady:  notReady,
		MayShrink: v.New && !surplusStarted,
	}

	// A master that only the controller cannot reach keeps its clients.
	if master := v.silentMaster(); master != nil {
		plan.ServiceTarget = master.Name
	}
	return plan
}

func (v *View) planPromotion(leader *Member) Plan {
	plan := Plan{
		Leader:   leader.Name,
		NotReady: waiting(v1beta1.ReasonPromoting, leader.Name+" has been chosen as master"),
	}
	if leader.Master {
		plan.ServiceTarget = leader.Name
	} else {
		plan.Steps = []Step{{Action: Promote, Pod: leader.Name}}
	}

	plan.Steps = append(plan.Steps, v.attachAll(leader, Overrule)...)
	return plan
}

// attachAll returns the steps that point every member and Sentinel at leader. announce is Tell or
// Overrule. Other masters come first, because they acknowledge writes that will be lost.
func (v *View) attachAll(leader *Member, announce Action) []Step {
	var masters, sentinels, replicas []Step

	for _, m := range v.Members {
		if !m.Answered || m.Loading || m.BackingOff || m.Name == leader.Name {
			continue
		}
		if m.Master {
			masters = append(masters, Step{Action: Follow, Pod: m.Name})
		} else if m.Follows != leader.Address {
			replicas = append(replicas, Step{Action: Follow, Pod: m.Name})
		}
	}

	for _, s := range v.Sentinels {
		if s.Answered && (announce == Overrule || s.Master != leader.Address || v.lacksPeer(s)) {
			sentinels = append(sentinels, Step{Action: announce, Pod: s.Name})
		}
	}
	return slices.Concat(masters, sentinels, replicas)
}

// lacksPeer reports whether s lacks a peer that can be announced to it. One without an ID
// cannot be, and is discovered through the master.
func (v *View) lacksPeer(s Sentinel) bool {
	return !s.Terminating && v.anySentinel(func(peer Sentinel) bool {
		return peer.Name != s.Name && peer.ID != "" && !peer.Terminating && !s.knows(peer)
	})
}

// withoutOverwriting drops the steps by which a restarted member would lose data that leader never had.
func (v *View) withoutOverwriting(steps []Step, leader *Member) []Step {
	return slices.DeleteFunc(steps, func(step Step) bool {
		m := v.member(step.Pod)
		return m != nil && !m.Live && !m.mayFollow(leader)
	})
}

// checkHealth says what keeps a cluster that has a leader, and nothing planned, from being Ready.
func (v *View) checkHealth(leader *Member) NotReady {
	if notReady := v.checkMembers(leader); !notReady.IsZero() {
		return notReady
	}
	if surplus := len(v.Members) - v.Size; surplus > 0 {
		return waiting(v1beta1.ReasonScalingDown, fmt.Sprintf("%d members are to go", surplus))
	}

	for _, s := range v.Sentinels {
		if problem := v.sentinelProblem(s, leader); problem != "" {
			return waiting(v1beta1.ReasonSentinelsNotReady, problem)
		}
		if v.hasStaleAddress(s) {
			return waiting(v1beta1.ReasonSentinelsNotReady, "a Sentinel still lists a pod that is gone")
		}
	}
	return NotReady{}
}

func (v *View) checkMembers(leader *Member) NotReady {
	for _, m := range v.wantedMembers() {
		shouldBeInSync := m.Answered && !m.Terminating && m.Name != leader.Name
		switch {
		case m.Loading:
			return loading(m)
		case shouldBeInSync && (!m.SyncedTo(leader) || !m.Eligible):
			return waiting(v1beta1.ReasonReplicaNotSynced,
				m.Name+" is not in sync with the master; if that lasts, see its log")
		case !m.Answered || !m.Ready:
			return waiting(v1beta1.ReasonMembersNotReady, m.Problem)
		}
	}
	return NotReady{}
}
