package topology

import (
	"cmp"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// chooseMasters says which master the members of each shard are to follow.
func (c *cluster) chooseMasters() {
	if c.allServed() {
		c.lendMasters()
	}

	var undecided []*shard
	for _, s := range c.shards {
		switch {
		case s.master != nil:
		case len(s.owners) > 0:
			s.master = slices.MaxFunc(s.owners.where(c.isNotLent), func(a, b *member) int {
				return cmp.Compare(a.slots.Count(), b.slots.Count())
			})
		default:
			s.master = c.emptyMasterInUse(s)
			if s.master == nil && s.index < c.Shards {
				undecided = append(undecided, s)
			}
		}
	}
	c.placeMasters(undecided)
}

// lendMasters finds a master for each shard without one, among the shards that have two. The predecessor leaves such
// shards behind. A member of the first then copies that master, and takes its place.
func (c *cluster) lendMasters() {
	isSpare := func(m *member) bool {
		// An agent lets only its own shard copy its server. Such a master's slots are moved instead.
		return !m.HasAgent && c.isNotLent(m) && len(c.shardOf(m).owners.where(c.isNotLent)) > 1
	}
	lend := func(suits func(*shard, *member) bool) {
		for _, s := range c.wantedShards() {
			if len(s.owners) == 0 && s.master == nil {
				s.master = c.owners.first(func(m *member) bool { return suits(s, m) && isSpare(m) })
			}
		}
	}

	lend(func(s *shard, m *member) bool { return len(s.followersOf(m)) > 0 })
	lend(func(*shard, *member) bool { return true })
}

func (c *cluster) isNotLent(m *member) bool {
	return !slices.ContainsFunc(c.shards, func(s *shard) bool { return s.master == m && s.index != m.Shard })
}

func (s *shard) followersOf(master *member) members {
	return s.members.where(func(m *member) bool { return m.follows(master) })
}

// emptyMasters returns the members of a shard without slots that could be given some.
func (c *cluster) emptyMasters(s *shard) members {
	return s.members.where(func(m *member) bool {
		return m.isMaster() && m.self.Slots.IsEmpty() && !m.outcast && !m.Loading
	})
}

// emptyMasterInUse returns the master without slots that the user has named, or that has keys or replicas, or nil.
func (c *cluster) emptyMasterInUse(s *shard) *member {
	isNamed := func(m *member) bool { return m.Name == c.Override && !c.unclaimed.IsEmpty() }
	inUse := c.emptyMasters(s).where(func(m *member) bool {
		return isNamed(m) || m.Keys > 0 || len(m.self.Importing) > 0 || m.Moving || len(s.followersOf(m)) > 0
	})
	if len(inUse) == 0 {
		return nil
	}

	return slices.MaxFunc(inUse, func(a, b *member) int {
		return cmp.Or(
			replication.Prefer(isNamed(a), isNamed(b)),
			cmp.Compare(a.Keys, b.Keys),
			cmp.Compare(len(s.followersOf(a)), len(s.followersOf(b))),
		)
	})
}

// placeMasters chooses the masters of new shards, as far from each other and from the present ones as it can.
func (c *cluster) placeMasters(undecided []*shard) {
	if len(undecided) == 0 {
		return
	}

	choices := map[*shard]members{}
	for _, s := range undecided {
		count := c.podsWanted(s)
		choices[s] = c.emptyMasters(s).where(func(m *member) bool { return m.Ordinal < count && !m.isLeaving() })
		if len(choices[s]) > 0 {
			s.master = slices.MinFunc(choices[s], c.countMasters().compare)
		}
	}

	for {
		better := c.betterMaster(func(s *shard) members { return choices[s] })
		if better == nil {
			return
		}
		c.shardOf(better).master = better
	}
}
