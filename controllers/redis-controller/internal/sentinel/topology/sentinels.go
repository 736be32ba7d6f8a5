package topology

import (
	"fmt"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// HasQuorum reports whether the Sentinels could agree to replace the master that they name.
func (v *View) HasQuorum() bool {
	named := v.namedMasters()
	return len(named) == 1 && v.votesOn(named[0]) >= max(v.Quorum, v.majority())
}

// votesOn counts the Sentinels that name a master, and know enough answering peers to win an election.
func (v *View) votesOn(master string) int {
	return v.countSentinels(func(s Sentinel) bool {
		voters := 1 + v.countSentinels(s.knows)
		listed := 1 + len(s.Peers)
		return s.Master == master && voters >= v.Quorum && voters > listed/2
	})
}

func (v *View) namedMasters() []string {
	masters, _ := replication.NamedMasters(v.Sentinels)
	return masters
}

func (v *View) majority() int {
	return len(v.Sentinels)/2 + 1
}

// countSentinels counts the Sentinels that answered and match.
func (v *View) countSentinels(matches func(Sentinel) bool) int {
	count := 0
	for _, s := range v.Sentinels {
		if s.Answered && matches(s) {
			count++
		}
	}
	return count
}

func (v *View) anySentinel(matches func(Sentinel) bool) bool {
	return v.countSentinels(matches) > 0
}

func (v *View) mostSentinels(matches func(Sentinel) bool) bool {
	return v.countSentinels(matches) >= v.majority()
}

func (v *View) isFailingOver() bool {
	return v.anySentinel(func(s Sentinel) bool { return s.FailingOver })
}

// isCandidate reports whether a majority of the Sentinels would promote m.
func (v *View) isCandidate(m Member) bool {
	return v.mostSentinels(func(s Sentinel) bool { return s.wouldPromote(m) })
}

// canFailOver reports whether the Sentinels have the votes and a candidate for a failover.
func (v *View) canFailOver() bool {
	return v.HasQuorum() && v.anyMember(func(m Member) bool { return m.Live && v.isCandidate(m) })
}

// sentinelProblem says what a Sentinel lacks to do its part in a failover, or returns "".
func (v *View) sentinelProblem(s Sentinel, leader *Member) string {
	if !s.Answered || !s.Ready {
		return s.Problem
	}
	if !s.reaches(leader.Address) {
		return s.Name + " does not reach the master"
	}
	if v.anySentinel(func(peer Sentinel) bool { return peer.Name != s.Name && !s.knows(peer) }) {
		return s.Name + " does not know every other Sentinel yet"
	}

	for _, m := range v.Members {
		if m.SyncedTo(leader) && m.Eligible && !s.wouldPromote(m) {
			return fmt.Sprintf("%s does not list %s as a candidate yet", s.Name, m.Name)
		}
	}
	return ""
}

// hasStaleAddress reports whether s lists an address that is no longer the cluster's. A Sentinel
// keeps dialling such an address, and counts a dead peer in every vote.
func (v *View) hasStaleAddress(s Sentinel) bool {
	for address := range s.Replicas {
		if v.member(address) == nil {
			return true
		}
	}

	for address := range s.Peers {
		isPeer := func(peer Sentinel) bool { return peer.Address == address && peer.Name != s.Name }
		if !slices.ContainsFunc(v.Sentinels, isPeer) {
			return true
		}
	}
	return false
}

// resetStaleSentinel resets one Sentinel that has a stale address. That Sentinel knows no replicas
// until the master has listed them again, so the others must be able to fail over meanwhile.
func (v *View) resetStaleSentinel(leader *Member) []Step {
	stale := slices.IndexFunc(v.Sentinels, v.hasStaleAddress)
	if stale < 0 || leader.Terminating {
		return nil
	}

	answering := v.countSentinels(func(Sentinel) bool { return true })
	healthy := v.countSentinels(func(s Sentinel) bool { return v.sentinelProblem(s, leader) == "" })
	if healthy < answering || healthy < v.majority() {
		return nil
	}
	return []Step{{Action: Reset, Pod: v.Sentinels[stale].Name}}
}
