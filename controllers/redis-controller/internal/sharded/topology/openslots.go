package topology

import (
	"maps"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// findOpenSlots lists the slots that some master is migrating or importing key by key.
func (c *cluster) findOpenSlots() {
	for _, m := range c.masters() {
		c.open = slices.AppendSeq(c.open, maps.Keys(m.self.Migrating))
		c.open = slices.AppendSeq(c.open, maps.Keys(m.self.Importing))
	}
	slices.Sort(c.open)
	c.open = slices.Compact(c.open)
}

// maxRepairs bounds the time that one pass spends on open slots.
const maxRepairs = 16

// closeOpenSlots finishes the moves that were interrupted. It never undoes one, since clients have been writing to
// its target.
func (c *cluster) closeOpenSlots(plan *Plan) {
	for _, slot := range c.open[:min(maxRepairs, len(c.open))] {
		owner := c.owners.first(func(m *member) bool { return m.slots.Has(slot) })
		if owner != nil && !c.isReplaced(owner) {
			plan.add(c.closeSlot(slot, owner)...)
		}
	}
}

func (c *cluster) closeSlot(slot int, owner *member) []Step {
	others := c.masters().without(owner)
	if source := others.first(func(m *member) bool { return m.self.Migrating[slot] != "" }); source != nil {
		return c.finishMove(slot, source, owner)
	}
	// The owner may have taken over from the source, and then does not know of the move.
	if target := others.first(func(m *member) bool { return m.self.Importing[slot] != "" }); target != nil {
		return c.finishMove(slot, owner, target)
	}

	// The target has failed over or restarted. Whoever has its data now has some of the slot's keys.
	target := c.byID[owner.self.Migrating[slot]]
	if target != nil && target.isReplica() {
		target = c.masterOf(target)
	}
	if target != nil && target != owner && (target.owner || target.Keys > 0) {
		return c.finishMove(slot, owner, target)
	}

	holders := others.where(func(m *member) bool { return m.owner || m.Keys > 0 })
	if !c.allServed() || c.mayHideKeys() || owner.isLeaving() || holders.any((*member).isLeaving) {
		return nil
	}
	return []Step{CloseSlot{Master: owner.peer(), Others: holders.peers(), Slot: slot}}
}

// mayHideKeys reports whether a shard without slots has a member that cannot be asked for its keys.
func (c *cluster) mayHideKeys() bool {
	return c.all.any(func(m *member) bool { return len(c.shardOf(m).owners) == 0 && (m.isSilent() || m.Loading) })
}

func (c *cluster) finishMove(slot int, source, target *member) []Step {
	isBusy := func(m *member) bool {
		outdatedClaims := m.self.Slots.Without(m.slots).Without(gossip.SlotsOf(slot))
		// The agent of a pod that is being stopped finishes the move itself.
		return m.isLeaving() || m.Loading || m.Down || c.isReplaced(m) || !outdatedClaims.IsEmpty()
	}
	if isBusy(source) || isBusy(target) || !source.seesAsMaster(target) || !target.seesAsMaster(source) {
		return nil
	}
	return []Step{FinishMove{Source: source.peer(), Target: target.peer(), Slot: slot}}
}

// renewClaims repairs a server that gives a slot to a master which has passed it on. It ignores the real owner for as
// long as that has the lower epoch.
func (c *cluster) renewClaims(plan *Plan) {
	if !c.atRest() || c.contested {
		return
	}
	for _, viewer := range c.answering.where(canBeMet) {
		for _, former := range c.masters() {
			if owner := c.ignoredOwner(viewer, former); owner != nil {
				plan.add(BumpEpoch{Master: owner.peer()})
				return
			}
		}
	}
}

func (c *cluster) ignoredOwner(viewer, former *member) *member {
	// A higher epoch than the master's own means that the viewer was asked later, and knows better.
	seen := viewer.known[former.self.ID]
	if seen == nil || seen.Epoch > former.self.Epoch || seen.Slots == former.slots {
		return nil
	}

	passedOn := seen.Slots.Without(former.slots)
	return c.owners.first(func(owner *member) bool {
		return owner.self.Epoch < seen.Epoch && !owner.slots.SharedWith(passedOn).IsEmpty() && c.mayClaim(owner)
	})
}
