package topology

import (
	"cmp"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// cluster is a view, with what follows from it.
type cluster struct {
	*View
	all       members
	answering members
	byID      map[string]*member
	// shards has the wanted shards, and then those that are to go.
	shards []*shard

	// owners are the masters that serve slots. Nobody who answers claims the unclaimed slots.
	owners    members
	unclaimed gossip.Slots
	// contested is true while two members claim a slot. Gossip settles that by their epochs, once they have met.
	contested bool
	// absent has the masters that do not answer, and that have slots or replicas.
	absent []*absentMaster
	open   []int
}

// shard is one StatefulSet.
type shard struct {
	index   int
	members members
	// owners has one member at most, except in a cluster that the predecessor laid out.
	owners members
	// master is the one that its members are to follow. It is nil if none can be chosen yet.
	master *member
}

func newCluster(view *View) *cluster {
	c := &cluster{View: view, byID: map[string]*member{}}
	count := view.Shards
	for i := range view.Members {
		c.all = append(c.all, newMember(&view.Members[i]))
		count = max(count, view.Members[i].Shard+1)
	}
	for index := range count {
		c.shards = append(c.shards, &shard{index: index})
	}
	for _, m := range c.all {
		c.shardOf(m).members = append(c.shardOf(m).members, m)
	}

	c.indexMembers()
	c.findOwners()
	c.findAbsentMasters()
	c.findOutcasts()
	c.findOpenSlots()
	c.chooseMasters()
	return c
}

func (c *cluster) shardOf(m *member) *shard {
	return c.shards[m.Shard]
}

func (c *cluster) wantedShards() []*shard {
	return c.shards[:c.Shards]
}

// indexMembers also sets aside the answers that came from another server than the pod's own. A pod's address can be
// given to another pod before its status says so.
func (c *cluster) indexMembers() {
	for _, m := range c.all.where((*member).answers) {
		id := m.self.ID
		loser := c.byID[id]
		if loser == nil || loser.Terminating || !loser.Ready && m.Ready {
			c.byID[id] = m
		} else {
			loser = m
		}
		if loser != nil {
			loser.disbelieve("pod " + loser.Name + " answers with the node ID of pod " + c.byID[id].Name)
		}
	}

	for _, m := range c.all.where(c.isStranger) {
		delete(c.byID, m.self.ID)
		m.disbelieve("the server at the address of pod " + m.Name + " belongs to another cluster")
	}
	c.answering = c.all.where((*member).answers)
}

// isStranger reports whether a server is part of one cluster, while other members form another. Meeting it would
// merge the two. An agent proves by itself where it belongs.
func (c *cluster) isStranger(m *member) bool {
	if m.HasAgent || len(m.known) < 2 || c.knowsAnotherMember(m) {
		return false
	}
	others := c.all.without(m)
	return others.any(c.knowsAnotherMember) && !others.any(func(o *member) bool { return o.known[m.self.ID] != nil })
}

func (c *cluster) knowsAnotherMember(m *member) bool {
	for id := range m.known {
		if id != m.self.ID && c.byID[id] != nil {
			return true
		}
	}
	return false
}

func (c *cluster) findOwners() {
	masters := c.answering.where((*member).isMaster)
	slices.SortStableFunc(masters, func(a, b *member) int { return cmp.Compare(b.self.Epoch, a.self.Epoch) })

	c.unclaimed = gossip.AllSlots()
	for _, m := range masters {
		m.slots = m.self.Slots.SharedWith(c.unclaimed)
		m.owner = !m.slots.IsEmpty()
		c.unclaimed = c.unclaimed.Without(m.slots)
		c.contested = c.contested || m.slots != m.self.Slots
	}

	c.owners = c.answering.where((*member).isOwner)
	for _, m := range c.owners {
		c.shardOf(m).owners = append(c.shardOf(m).owners, m)
	}
}

// findOutcasts marks the servers that remember a cluster which does not remember them.
func (c *cluster) findOutcasts() {
	if !c.unclaimed.IsEmpty() {
		return
	}
	for _, m := range c.answering {
		remembered := c.owners.any(func(o *member) bool { return o.known[m.self.ID] != nil || o.meeting[m.busAddress()] })
		m.outcast = !remembered && knowsOfSlots(m)
	}
}

func knowsOfSlots(m *member) bool {
	for _, node := range m.known {
		if !node.Slots.IsEmpty() {
			return true
		}
	}
	return false
}

// masters returns the masters that are part of the cluster, with or without slots.
func (c *cluster) masters() members {
	return c.answering.where(func(m *member) bool { return m.isMaster() && !m.outcast })
}

func (c *cluster) served() gossip.Slots {
	var served gossip.Slots
	for _, m := range c.owners {
		if !m.Loading {
			served = served.With(m.slots)
		}
	}
	return served
}

// hasFormed also holds for a cluster that is being taken over, and so has no status yet.
func (c *cluster) hasFormed() bool {
	return c.Formed || len(c.absent) > 0
}

// allServed reports whether every slot has a master that answers, and no absent master has a newer claim.
// Only then is the data on a replica, or on a master without slots, certain to be a spare copy.
func (c *cluster) allServed() bool {
	return c.unclaimed.IsEmpty() && !slices.ContainsFunc(c.absent, (*absentMaster).matters)
}

// atRest reports whether all slots are served, and none is on its way to another master.
func (c *cluster) atRest() bool {
	return c.allServed() && len(c.open) == 0 && !c.answering.any(func(m *member) bool { return m.Moving })
}

// slotsAgreed reports whether every server that answers gives each slot to its owner.
func (c *cluster) slotsAgreed() bool {
	return !c.contested && c.answering.every(func(viewer *member) bool {
		return c.owners.every(func(owner *member) bool {
			return viewer.seesAsMaster(owner) && viewer.known[owner.self.ID].Slots == owner.slots
		})
	})
}

// masterOf returns the master that a replica follows, or nil if that does not answer as one.
func (c *cluster) masterOf(m *member) *member {
	if !m.isReplica() {
		return nil
	}
	if master := c.byID[m.self.Follows]; master != nil && master.isMaster() {
		return master
	}
	return nil
}

// podsWanted returns the number of pods that a shard needs.
func (c *cluster) podsWanted(s *shard) int {
	// Without a volume, the only pod's data survives an update only on a second pod.
	if c.Replicas == 0 && !c.Durable && s.owners.any((*member).isOutdated) {
		return 2
	}
	return c.Replicas + 1
}

func (c *cluster) wantedMembers(s *shard) members {
	count := c.podsWanted(s)
	return s.members.where(func(m *member) bool { return m.Ordinal < count })
}

// isInPlace reports whether a member is its shard's master, or in sync with a master in its shard.
func (c *cluster) isInPlace(m *member) bool {
	if m.owner || m == c.shardOf(m).master {
		return true
	}
	master := c.masterOf(m)
	return master != nil && master.Shard == m.Shard && m.inSyncWith(master) &&
		(master.owner || master == c.shardOf(m).master)
}

// isHealthy reports whether a shard has its master and its replicas in sync, and none is about to stop.
func (c *cluster) isHealthy(s *shard) bool {
	return s.master != nil && s.master.Shard == s.index && !s.master.Loading &&
		c.wantedMembers(s).every(c.isInPlace) && !s.members.any((*member).isLeaving)
}
