package topology

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// patience is how long gossip gets to fail over by itself. A master that is cut off has stopped taking writes by then.
func (c *cluster) patience() time.Duration {
	return 2 * c.NodeTimeout
}

// replaceAbsentMasters promotes the replicas that gossip cannot.
func (c *cluster) replaceAbsentMasters(plan *Plan) {
	for _, a := range c.absent {
		if !a.matters() {
			continue
		}

		heir, mode, notReady := c.chooseHeir(a)
		plan.explain(notReady)
		if heir == nil || !c.isIntroduced(heir) || mode == Takeover && !c.mayClaim(heir) {
			continue
		}
		plan.add(Failover{Replica: heir.peer(), From: a.id, Mode: mode, Stale: c.staleSlots(heir, a)})
		if !heir.isLive() && (heir.Name == c.Override || !heir.mayHoldData()) {
			plan.LosesData = true
		}
	}

	for _, s := range c.shards {
		if heir := c.heirInCircle(s); heir != nil {
			plan.add(Failover{Replica: heir.peer(), From: heir.self.Follows, Mode: Takeover})
		}
	}
}

// chooseHeir returns the replica to promote now, or nil.
func (c *cluster) chooseHeir(a *absentMaster) (*member, Mode, NotReady) {
	named := a.followers.first(func(m *member) bool { return m.Name == c.Override && !m.Loading })
	if named != nil && c.isBeyondReach(a) {
		return named, Takeover, promoting(named)
	}

	heir := a.bestFollower()
	switch {
	case heir == nil && a.isGone():
		return nil, "", NotReady{} // Its slots count as lost.
	case heir == nil:
		return nil, "", c.awaiting(a, a.suspects[0])
	case heir.Loading:
		return nil, "", loading(heir)
	case !heir.isLive() && !a.isGone():
		return nil, "", c.awaiting(a, a.suspects[0])
	case !heir.isLive():
		if silent := c.shardOf(heir).members.first((*member).isSilent); silent != nil {
			return nil, "", c.awaiting(a, silent)
		}
		return heir, Takeover, promoting(heir)
	}

	mode, notReady := c.failoverMode(a, heir)
	if mode == Planned {
		return nil, "", notReady
	}
	return heir, mode, promoting(heir)
}

func (c *cluster) isBeyondReach(a *absentMaster) bool {
	return a.isGone() || a.isHeld() || c.isMissed(a)
}

// bestFollower returns the replica with the newest data, or nil if none has any.
func (a *absentMaster) bestFollower() *member {
	useful := a.followers.where(func(m *member) bool { return m.isLive() || m.mayHoldData() })
	if len(useful) == 0 {
		return nil
	}
	return slices.MaxFunc(useful, compareData)
}

// compareData puts the replica with newer data last.
func compareData(a, b *member) int {
	order, _ := replication.Compare(a.dataState(), b.dataState())
	return cmp.Or(
		replication.Prefer(a.isLive() && !a.Loading, b.isLive() && !b.Loading),
		replication.Prefer(a.mayHoldData(), b.mayHoldData()),
		order,
		cmp.Compare(a.Offset, b.Offset),
		replication.Prefer(!a.isLeaving(), !b.isLeaving()),
	)
}

func (m *member) dataState() replication.ServerState {
	state := replication.ServerState{HasData: m.Keys > 0, Loading: m.Loading, Live: m.isLive()}
	if !state.Live {
		// The offset of a server that has restarted says nothing, but its agent has a record.
		state.Position = m.Report.Position
	}
	return state
}

// failoverMode says how to promote a live replica. It returns Planned, and the reason, if it is too early.
func (c *cluster) failoverMode(a *absentMaster, heir *member) (Mode, NotReady) {
	master := heir.known[a.id]
	if heir.Linked && master != nil && master.Connected && !master.Suspected && !master.Failed {
		return Planned, c.unreachable(a)
	}

	// Masters do not vote on one that has no slots.
	electable := c.hasMajority() && !a.slots.IsEmpty()
	overdue := heir.LinkDown >= c.patience()
	failingOver := waiting(v1beta1.ReasonFailingOver, "the master of pod %s is down, and a replica is to take over",
		heir.Name)

	switch {
	case (a.isGone() || a.isHeld()) && (!electable || overdue || !heir.WasLinked):
		return Takeover, NotReady{}
	case a.isGone():
		return Force, NotReady{}
	case a.isHeld():
		return Planned, failingOver // Its agent asks for the failover.
	case electable && master != nil && master.NoAddress:
		// Nobody pings a node without an address, so it is never marked as failed.
		return Force, NotReady{}
	}

	silentLong := overdue || a.suspects.every(func(m *member) bool { return m.SilentFor >= c.patience() })
	switch {
	case !silentLong || !c.isMissed(a):
		return Planned, failingOver
	case electable:
		return Force, NotReady{}
	case a.suspects.any(func(m *member) bool { return m.Ready }):
		// The silent masters may be a majority on the other side of a partition, and so not be fenced.
		return Planned, c.unreachable(a)
	default:
		return Takeover, NotReady{}
	}
}

// staleSlots returns the slots that a replica takes for its master's, although another master has them.
func (c *cluster) staleSlots(heir *member, a *absentMaster) gossip.Slots {
	master := heir.known[a.id]
	if master == nil {
		return gossip.Slots{}
	}
	return master.Slots.Without(a.slots)
}

// heirInCircle returns the member to promote in a shard whose members follow each other, or nil. Two failovers that
// cross can leave a shard like that.
func (c *cluster) heirInCircle(s *shard) *member {
	inCircle := func(m *member) bool {
		if !m.isReplica() || m.Loading || m.Linked {
			return false
		}
		followed, seen := c.byID[m.self.Follows], m.known[m.self.Follows]
		return followed != nil && followed.Shard == s.index && seen != nil && !seen.Master
	}
	if len(s.members) == 0 || !s.members.every(inCircle) {
		return nil
	}
	return slices.MaxFunc(s.members, compareData)
}

func promoting(heir *member) NotReady {
	return waiting(v1beta1.ReasonPromoting, "pod %s is taking the place of its master", heir.Name)
}

func (c *cluster) unreachable(a *absentMaster) NotReady {
	message := "a master does not answer the controller, but may be serving " + describeSlots(a.slots)
	if !a.isGone() {
		message += ": " + a.suspects[0].problem()
	}
	return NotReady{Reason: v1beta1.ReasonMasterUnreachable, Message: message}
}

// awaiting says that only a silent member may have the newest data of an absent master.
func (c *cluster) awaiting(a *absentMaster, silent *member) NotReady {
	if a.slots.IsEmpty() {
		return waiting(v1beta1.ReasonAwaitingMembers, "%s", silent.problem())
	}

	notReady := waiting(v1alpha1.ReasonSlotsUnserved, "no master answers for %s, and no replica is in sync: %s",
		describeSlots(a.slots), silent.problem())
	if other := c.shardOf(silent).members.first((*member).answers); other != nil {
		notReady.Reason = v1beta1.ReasonAwaitingMembers
		notReady.Message += fmt.Sprintf("; to go on without that pod's data, set the annotation %s=%s",
			v1beta1.PromoteAnnotation, other.Name)
	}
	return notReady
}
