package topology

import (
	"fmt"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// isBlank reports whether no server that answers has heard of any slot.
func (c *cluster) isBlank() bool {
	return len(c.owners) == 0 && len(c.absent) == 0
}

// assignSlots finds a master for the slots that nobody claims, and that no replica can inherit.
func (c *cluster) assignSlots(plan *Plan) {
	free := c.unclaimed
	for _, a := range c.absent {
		switch {
		case a.isGone() && a.bestFollower() == nil:
		case c.overrideReplaces(a):
			plan.LosesData = c.assign(plan, c.shardOf(c.named()), a.slots.SharedWith(free))
			return
		default:
			free = free.Without(a.slots)
		}
	}
	if free.IsEmpty() {
		return
	}

	if notReady := c.awaitHolders(free); notReady.Reason != "" {
		plan.explain(notReady)
		return
	}
	if dropped := c.droppedSlots(free); !dropped.IsEmpty() {
		plan.explain(unserved(dropped))
		c.assignDropped(plan, dropped)
		return
	}
	c.assignEmpty(plan, free)
}

func (c *cluster) named() *member {
	return c.answering.first(func(m *member) bool { return m.Name == c.Override })
}

// overrideReplaces reports whether the user has named an empty master to take the place of an absent one.
func (c *cluster) overrideReplaces(a *absentMaster) bool {
	named := c.named()
	if named == nil || named.owner || named != c.shardOf(named).master || !c.isBeyondReach(a) {
		return false
	}
	if a.slots.SharedWith(c.unclaimed).IsEmpty() {
		return false
	}

	inShard := func(m *member) bool { return m.Shard == named.Shard }
	if len(a.followers) > 0 {
		return a.followers.any(inShard)
	}
	// The user has given up on one shard's data, and not on that of another whose master is missing too.
	return a.suspects.any(inShard) && a.suspects.every(func(m *member) bool {
		return inShard(m) || len(c.shardOf(m).owners) > 0
	})
}

// awaitHolders waits for the members that may have the data of free slots, or may be about to claim them.
func (c *cluster) awaitHolders(free gossip.Slots) NotReady {
	for _, s := range c.shards {
		if len(s.owners) > 0 {
			continue
		}
		if m := s.members.first(func(m *member) bool { return m.Loading }); m != nil {
			return loading(m)
		}

		silent := s.members.first(func(m *member) bool { return c.isAwaited(s, m) })
		switch {
		case silent != nil && (c.Formed || !c.isBlank()):
			return c.awaiting(&absentMaster{slots: free}, silent)
		case silent != nil:
			return waiting(v1alpha1.ReasonForming, "%s", silent.problem())
		case s.members.any(c.mayInherit):
			return unserved(free)
		}
	}
	return NotReady{}
}

func (c *cluster) isAwaited(s *shard, m *member) bool {
	switch {
	case m.answers():
		return false
	case c.hasFormed() || !c.isBlank() && s.index < c.Shards:
		// Even in a new cluster, it may have been given its slots just before it fell silent.
		return c.named() == nil || c.named().Shard != s.index
	case s.master == nil:
		return s.index < c.Shards
	default:
		// A new cluster waits a little for all its pods, to have the choice of where its masters are.
		return m.Exists && m.SilentFor < c.patience()
	}
}

// mayInherit reports whether a replica seems to be in the middle of a failover. The members are not asked at the same
// instant, so both ends of one can answer as replicas.
func (c *cluster) mayInherit(m *member) bool {
	if !m.isReplica() {
		return false
	}
	followed := c.byID[m.self.Follows]
	return followed != nil && followed.isReplica() && followed.follows(m)
}

// droppedSlots returns the free slots whose keys some master may still have. A failover at the end of a move leaves
// such a slot: the source has given it up, and the target's replica never heard that it had arrived.
func (c *cluster) droppedSlots(free gossip.Slots) gossip.Slots {
	var dropped, ofAbsent gossip.Slots
	for _, viewer := range c.masters().where(func(m *member) bool { return m.owner || m.Keys > 0 }) {
		for id, node := range viewer.known {
			if c.byID[id] != nil {
				dropped = dropped.With(node.Slots)
			}
		}
	}
	for _, a := range c.absent {
		ofAbsent = ofAbsent.With(a.slots)
	}

	// Slots that were merely deleted leave no shard without a master, or leave that master its keys.
	lacksData := func(s *shard) bool { return len(s.owners) == 0 && (s.master == nil || s.master.Keys == 0) }
	if !slices.ContainsFunc(c.shards, lacksData) {
		dropped = dropped.With(free.Without(ofAbsent))
	}
	return dropped.SharedWith(free)
}

func (c *cluster) assignDropped(plan *Plan, dropped gossip.Slots) {
	// An heir that is yet to be promoted may be the one with the keys.
	if slices.ContainsFunc(c.absent, func(a *absentMaster) bool { return a.matters() && a.bestFollower() != nil }) {
		return
	}
	if c.masters().every(c.mayClaim) {
		c.assign(plan, c.smallestShard(), dropped)
	}
}

// smallestShard returns the wanted shard whose master has the fewest slots, or nil if none has a master.
func (c *cluster) smallestShard() *shard {
	var smallest *shard
	for _, s := range c.wantedShards() {
		if s.master != nil && (smallest == nil || s.master.slots.Count() < smallest.master.slots.Count()) {
			smallest = s
		}
	}
	return smallest
}

// assignEmpty starts slots without data: those of a new cluster, or those whose data is gone.
func (c *cluster) assignEmpty(plan *Plan, free gossip.Slots) {
	vacant := slices.DeleteFunc(slices.Clone(c.shards), func(s *shard) bool { return len(s.owners) > 0 })
	isLoss := c.hasFormed()
	if isLoss && c.ExpectsData && !c.acceptsLoss(vacant) {
		plan.explain(c.dataMissing(free, vacant))
		return
	}

	if isLoss {
		plan.explain(unserved(free))
	} else {
		plan.explain(waiting(v1alpha1.ReasonForming, "the masters are being given their slots"))
	}

	// A shard whose members all follow a master that is gone needs a master of its own first.
	vacant = slices.DeleteFunc(vacant, func(s *shard) bool { return s.index >= c.Shards })
	for _, s := range vacant {
		if empty := s.members.first(c.isEmptyReplicaOfNobody); s.master == nil && empty != nil {
			plan.add(Reset{Server: empty.peer()})
			return
		}
	}

	vacant = slices.DeleteFunc(vacant, func(s *shard) bool { return s.master == nil })
	if len(vacant) == 0 {
		vacant = []*shard{c.smallestShard()}
	}
	for i, share := range c.divide(free, len(vacant)) {
		if c.assign(plan, vacant[i], share) && isLoss {
			plan.LosesData = true
		}
	}
}

func (c *cluster) isEmptyReplicaOfNobody(m *member) bool {
	return m.isReplica() && c.masterOf(m) == nil && (!m.mayHoldData() || m.Name == c.Override)
}

func (c *cluster) acceptsLoss(vacant []*shard) bool {
	named := c.named()
	return named != nil && (len(vacant) == 0 || slices.Contains(vacant, c.shardOf(named)))
}

// divide splits slots into even shares. It makes no more shares than the slots would fill.
func (c *cluster) divide(slots gossip.Slots, atMost int) []gossip.Slots {
	fill := (slots.Count()*c.Shards + gossip.SlotCount/2) / gossip.SlotCount
	shares := make([]gossip.Slots, max(1, min(atMost, fill)))
	for i := range shares {
		shares[i] = slots.Lowest(slots.Count() / (len(shares) - i))
		slots = slots.Without(shares[i])
	}
	return shares
}

// assign adds the step that gives slots to a shard's master, and reports whether that is possible yet.
func (c *cluster) assign(plan *Plan, s *shard, slots gossip.Slots) bool {
	if s == nil || s.master == nil || s.master.isLeaving() || c.contested {
		return false
	}

	if c.hasFormed() && !c.isBlank() && !c.mayClaim(s.master) {
		return false
	}

	others := c.masters().without(s.master).where(func(m *member) bool { return m.owner || m.Keys > 0 })
	plan.add(Assign{Master: s.master.peer(), Slots: slots, Epoch: int64(s.index + 1), Others: others.peers()})
	return true
}

func unserved(slots gossip.Slots) NotReady {
	return waiting(v1alpha1.ReasonSlotsUnserved, "no master serves %s", describeSlots(slots))
}

func (c *cluster) dataMissing(slots gossip.Slots, vacant []*shard) NotReady {
	choices := c.answering
	if len(vacant) > 0 {
		choices = vacant[0].members
	}
	pod := "<pod>"
	if len(choices) > 0 {
		pod = choices[0].Name
	}

	return NotReady{Reason: v1alpha1.ReasonShardDataMissing, Stalled: true, Message: fmt.Sprintf(
		"no pod has the data of %s; bring back a volume that has it, or set the annotation %s=%s to go on without it",
		describeSlots(slots), v1beta1.PromoteAnnotation, pod)}
}
