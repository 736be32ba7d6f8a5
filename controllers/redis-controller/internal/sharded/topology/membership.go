package topology

import (
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// canBeMet leaves out a pod that is being stopped, because its address may soon be a stranger's.
func canBeMet(m *member) bool {
	return !m.outcast && !m.Terminating
}

// isIntroduced reports whether a member and the owners have each other's addresses.
func (c *cluster) isIntroduced(m *member) bool {
	return c.owners.where(canBeMet).every(func(owner *member) bool {
		return m.hasAddressOf(owner) && owner.hasAddressOf(m)
	})
}

// mayClaim reports whether a member has heard from every owner since they met. Only then would it give itself an epoch
// above all others. With a lower one, it would be told to give its slots up again, and delete their keys.
func (c *cluster) mayClaim(m *member) bool {
	return c.isIntroduced(m) && c.owners.where(canBeMet).every(func(owner *member) bool {
		return m.known[owner.self.ID].Epoch >= owner.self.Epoch
	})
}

// introduce gives each server the addresses that it lacks. Gossip would spread most of them in time, but not when
// all have changed at once.
func (c *cluster) introduce(plan *Plan) {
	// The owners go first. A newcomer that knew the cluster before they knew it would look like an outcast.
	all := c.answering.where(canBeMet)
	slices.SortStableFunc(all, func(a, b *member) int { return replication.Prefer(b.owner, a.owner) })

	for i, m := range all {
		var others members
		for j, other := range all {
			if m.hasAddressOf(other) || m.meeting[other.busAddress()] {
				continue
			}
			// Two servers that are new to each other need only one introduction.
			if j > i || m.known[other.self.ID] != nil || other.known[m.self.ID] != nil {
				others = append(others, other)
			}
		}
		if len(others) > 0 {
			plan.add(Meet{Server: m.peer(), Others: others.peers()})
		}
	}
}

// resetOutcasts gives a new ID to the servers that the cluster has forgotten. Their old one is banned for a minute,
// and what they remember is out of date.
func (c *cluster) resetOutcasts(plan *Plan) {
	for _, m := range c.answering {
		if m.outcast && !m.Loading && !m.isLeaving() {
			plan.add(Reset{Server: m.peer(), Stale: m.self.Slots})
		}
	}
}

// forgetGhosts drops the nodes that no pod has any more. It waits until every pod answers: a silent one might be that
// node, and would in any case tell the others of it again once their ban of a minute is over.
func (c *cluster) forgetGhosts(plan *Plan) {
	if len(c.answering) < len(c.all) || !c.atRest() {
		return
	}

	// A replica cannot forget its master.
	followed := map[string]bool{}
	for _, m := range c.answering {
		followed[m.self.Follows] = true
	}

	for _, m := range c.answering.where(canBeMet) {
		var ghosts []string
		for id := range m.known {
			if c.byID[id] == nil && !followed[id] {
				ghosts = append(ghosts, id)
			}
		}
		if len(ghosts) > 0 {
			slices.Sort(ghosts)
			plan.add(Forget{Server: m.peer(), IDs: ghosts})
		}
	}
}
