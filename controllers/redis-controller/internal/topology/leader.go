package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// switchoverPatience is longer than a switchover leaves a cluster without a master.
	switchoverPatience = 3 * time.Second
	// sentinelPatience is what Sentinel gets beyond down-after: a failed vote, and a second one.
	sentinelPatience = 10 * time.Second
	// returnPatience is how long missing members are expected back before a person is asked.
	returnPatience = 5 * time.Minute
	// staleLink, times down-after, is Sentinel's own bound on how far behind a candidate may be.
	staleLink = 10

	overrideHint = "annotate the resource with flotilla.dev/promote=<pod> (remove an earlier one first), which replaces the other members' data"
)

// established returns the master that the Sentinels name, if it is one and may stay so.
func (v *View) established() *Member {
	named := v.named()
	if len(named) != 1 {
		return nil
	}
	leader := v.member(named[0])
	if leader == nil || !leader.Master || leader.Loading {
		return nil
	}
	// Against a majority, a newer history is that of a replica promoted by hand or in vain.
	backed := leader.HasData && v.countSentinels(func(s Sentinel) bool { return s.Master == leader.Address }) >= v.majority()
	if backed || leader.Name == v.Override {
		return leader
	}
	for _, m := range v.Members {
		if m.Name != leader.Name && m.Follows != leader.Address && !MayFollow(m.Redis, leader.Redis) {
			return nil
		}
	}
	return leader
}

// elect picks a member to lead a cluster that has no established master, or says why not.
func (v *View) elect() (*Member, Hold) {
	if v.Leaderless < switchoverPatience && slices.ContainsFunc(v.Members, func(m Member) bool { return m.SteppedDown }) {
		return nil, Hold{Reason: "SwitchingOver", Message: "the master is handing over to a replica"}
	}
	if v.failingOver() && v.sentinelsAble() {
		return nil, Hold{Reason: "FailingOver", Message: "Sentinel is promoting a replica"}
	}
	if chosen := v.member(v.Override); chosen != nil && chosen.Answered && !chosen.Loading {
		return chosen, Hold{}
	}

	best, rival := v.newest()
	if hold := v.leaveToSentinel(best); hold != (Hold{}) {
		return nil, hold
	}
	if hold := v.awaitMembers(best); hold != (Hold{}) {
		return nil, hold
	}
	if rival != nil {
		return nil, Hold{Stalled: true, Reason: "NewestDataUnclear", Message: fmt.Sprintf(
			"it is unclear whether %s or %s has the data to keep; look at both, then %s", best.Name, rival.Name, overrideHint)}
	}
	recorded := slices.ContainsFunc(v.Members, func(m Member) bool { return m.Position.ID() != "" })
	if v.ExpectsData && v.StartsEmpty(best.Name) && !recorded {
		return nil, Hold{Stalled: true, Reason: "DataMissing", Message: "the cluster had keys, and every member's " +
			"volume is empty; restore a volume and delete its pod or, to start with no keys, " + overrideHint}
	}
	return best, Hold{}
}

// StartsEmpty reports whether that member has restarted with no keys, and none recalls that clients deleted them.
func (v *View) StartsEmpty(leader string) bool {
	emptied := slices.ContainsFunc(v.Members, func(m Member) bool { return m.Position.Filled && !m.mayHoldData() })
	m := v.member(leader)
	return m != nil && !m.Live && !m.mayHoldData() && !emptied
}

// newest returns the answering member with the newest data, and one that it is not
// clearly newer than.
func (v *View) newest() (best, rival *Member) {
	for i := range v.Members {
		m := &v.Members[i]
		if !m.Answered {
			continue
		}
		if best == nil {
			best = m
			continue
		}
		order, _ := compare(m.Redis, best.Redis)
		if cmp.Or(order, prefer(m.Master, best.Master), prefer(!m.Leaving, !best.Leaving), prefer(!m.Loading, !best.Loading)) > 0 {
			best = m
		}
	}
	for i := range v.Members {
		m := &v.Members[i]
		if !m.Answered || m == best {
			continue
		}
		// Whether a restarted member was emptied on purpose, nobody is left to say.
		overwrites := m.HasData && !best.mayHoldData() && (!best.Live || !MayFollow(m.Redis, best.Redis))
		if order, certain := compare(best.Redis, m.Redis); !certain || order < 0 || overwrites {
			return best, m
		}
	}
	return best, nil
}

// sentinelsAble reports whether the Sentinels have the votes and a candidate for a failover.
func (v *View) sentinelsAble() bool {
	return v.HasQuorum() && slices.ContainsFunc(v.Members, func(m Member) bool {
		return m.Live && v.countSentinels(func(s Sentinel) bool { return s.wouldPromote(m) }) >= v.majority()
	})
}

// silent returns the last known master if it does not answer us, yet may be serving.
func (v *View) silent() *Member {
	named := v.named()
	for _, address := range named {
		down := v.countSentinels(func(s Sentinel) bool { return s.Master == address && s.MasterDown })
		// A minority may be cut off together with us, while the master serves with the rest.
		if m := v.member(address); m != nil && !m.Answered && m.Running && down < v.majority() {
			return m
		}
	}
	if m := v.member(v.LastMaster); len(named) == 0 && m != nil && !m.Answered && m.Running {
		return m
	}
	return nil
}

// leaveToSentinel holds back while the master may be alive, or Sentinel is about to replace it.
func (v *View) leaveToSentinel(best *Member) Hold {
	if m := v.silent(); m != nil {
		return Hold{Reason: "MasterUnreachable", Message: m.Trouble}
	}
	named := v.named()
	for _, address := range named {
		if m := v.member(address); m != nil && m.Answered {
			// It answers, so Sentinel would be slow to see that it is no master.
			continue
		}
		// A pod that was deleted by force can still be running.
		maybeAlive := v.member(address) == nil && v.countSentinels(func(s Sentinel) bool { return s.Master == address && !s.MasterDown }) > 0
		replaced := best != nil && best.Master
		if (maybeAlive || v.sentinelsAble()) && !replaced && v.Leaderless < v.DownAfter+sentinelPatience {
			return Hold{Reason: "FailingOver", Message: "the master is gone, and Sentinel is about to promote a replica"}
		}
	}
	return Hold{}
}

// fresh reports whether m kept up with the last master until that went, which makes
// it as good as Sentinel's choice. A master that slept through a failover did not.
func (v *View) fresh(m *Member) bool {
	if !m.Live || m.LinkDown > v.Leaderless+staleLink*v.DownAfter {
		return false
	}
	last := v.named()
	if recorded := v.member(v.LastMaster); len(last) == 0 && recorded != nil && m.Master {
		last = []string{recorded.Address}
	}
	return len(last) == 0 || slices.Contains(last, m.Follows) || slices.ContainsFunc(v.Members, func(other Member) bool {
		// That master has shown its data, or m has gone beyond one of its replicas.
		return other.Answered && slices.Contains(last, other.Address) || slices.Contains(last, other.Follows) && m.Position.passed(other.Position)
	})
}

// objector returns a restarted member whose data is newer than that of an established leader.
func (v *View) objector(leader *Member) *Member {
	at := slices.IndexFunc(v.Members, func(m Member) bool {
		return m.Answered && !m.Live && !m.Loading && m.Follows != leader.Address && !MayFollow(m.Redis, leader.Redis)
	})
	if at < 0 || leader.Name == v.Override {
		return nil
	}
	return &v.Members[at]
}

// awaitMembers holds back while a member that has not shown its data may have the newest.
func (v *View) awaitMembers(best *Member) Hold {
	if best == nil {
		return Hold{Reason: "MembersNotReady", Message: v.Members[0].Trouble}
	}
	if best.Leaving && !best.Master {
		return Hold{Reason: "AwaitingMembers", Message: best.Name + " has the newest data, but is terminating"}
	}
	fresh := v.fresh(best)
	var absent []string
	for _, m := range v.Members {
		if m.Loading && (!fresh || m.Name == best.Name) {
			return Hold{Reason: "Loading", Message: m.Name + " is loading its data"}
		}
		if !m.Answered && !m.Unused && (v.Durable || m.Started) {
			absent = append(absent, m.Trouble)
		}
	}
	if fresh || len(absent) == 0 {
		return Hold{}
	}
	return Hold{Stalled: v.Leaderless > returnPatience, Reason: "AwaitingMembers", Message: fmt.Sprintf(
		"a member that does not answer may have the newest data: %s; to go on without it, %s", strings.Join(absent, "; "), overrideHint)}
}
