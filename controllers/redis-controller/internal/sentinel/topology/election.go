package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

const (
	// switchoverTimeout is longer than a switchover leaves a cluster without a master.
	switchoverTimeout = 3 * time.Second
	// failoverTimeout is what Sentinel gets beyond down-after: time for a failed vote, and a second one.
	failoverTimeout = 10 * time.Second
	// returnTimeout is how long missing members are waited for before a person is asked.
	returnTimeout = 5 * time.Minute
	// maxLinkDownFactor, times down-after, is Sentinel's own bound on how far behind a candidate may be.
	maxLinkDownFactor = 10

	overrideHint = "annotate the resource with " + v1beta1.PromoteAnnotation + "=<pod> " +
		"(remove an earlier one first), which replaces the other members' data"
)

// establishedLeader returns the member that the Sentinels name, if it is a master and may stay one.
func (v *View) establishedLeader() *Member {
	named := v.namedMasters()
	if len(named) == 0 && len(v.Members) == 1 {
		// A cluster of one needs no Sentinel to name its master.
		named = []string{v.Members[0].Address}
	}
	if len(named) != 1 {
		return nil
	}
	leader := v.member(named[0])
	if leader == nil || !leader.Master || leader.Loading {
		return nil
	}

	// If a majority names a master that has data, any newer history is that of a replica which was
	// promoted by hand, or by a failover that did not finish.
	backed := leader.HasData && v.mostSentinels(func(s Sentinel) bool { return s.Master == leader.Address })
	if backed || leader.Name == v.Override {
		return leader
	}

	wouldOverwrite := v.anyMember(func(m Member) bool {
		return m.Name != leader.Name && m.Follows != leader.Address && !m.mayFollow(leader)
	})
	if wouldOverwrite {
		return nil
	}
	return leader
}

// memberWithNewerData returns a restarted member that has data which an established leader never had.
func (v *View) memberWithNewerData(leader *Member) *Member {
	if leader.Name == v.Override {
		return nil
	}

	for i, m := range v.Members {
		restarted := m.Answered && !m.Live && !m.Loading
		if restarted && m.Follows != leader.Address && !m.mayFollow(leader) {
			return &v.Members[i]
		}
	}
	return nil
}

// elect chooses a leader for a cluster that has no established one, or says why it does not.
func (v *View) elect() (*Member, NotReady) {
	if v.Leaderless < switchoverTimeout && v.anyMember(func(m Member) bool { return m.SteppedDown }) {
		return nil, waiting(v1beta1.ReasonSwitchingOver, "the master is handing over to a replica")
	}
	if v.isFailingOver() && v.canFailOver() {
		return nil, failingOver
	}
	if chosen := v.member(v.Override); chosen != nil && chosen.Answered && !chosen.Loading {
		return chosen, NotReady{}
	}

	best := v.newestMember()
	if notReady := v.awaitSentinels(best); !notReady.IsZero() {
		return nil, notReady
	}
	if best == nil {
		return nil, waiting(v1beta1.ReasonMembersNotReady, v.Members[0].Problem)
	}
	if notReady := v.awaitMembers(best); !notReady.IsZero() {
		return nil, notReady
	}
	if notReady := v.checkData(best); !notReady.IsZero() {
		return nil, notReady
	}
	return best, NotReady{}
}

// newestMember returns the answering member with the newest data, or nil if none answers.
func (v *View) newestMember() *Member {
	var best *Member
	for i := range v.Members {
		m := &v.Members[i]
		if m.Answered && (best == nil || isBetter(m, best)) {
			best = m
		}
	}
	return best
}

func isBetter(a, b *Member) bool {
	byData, _ := replication.Compare(a.ServerState, b.ServerState)
	order := cmp.Or(
		byData,
		replication.Prefer(a.Master, b.Master),
		replication.Prefer(!a.Terminating, !b.Terminating),
		replication.Prefer(!a.Loading, !b.Loading),
	)
	return order > 0
}

// awaitSentinels returns a reason to delay the election if the master may be alive, or Sentinel is about to
// replace it. best may be nil.
func (v *View) awaitSentinels(best *Member) NotReady {
	if master := v.silentMaster(); master != nil {
		return waiting(v1beta1.ReasonMasterUnreachable, master.Problem)
	}

	alreadyReplaced := best != nil && best.Master
	if alreadyReplaced || v.Leaderless >= v.DownAfter+failoverTimeout {
		return NotReady{}
	}

	for _, address := range v.namedMasters() {
		m := v.member(address)
		if m != nil && m.Answered {
			// It answers, so Sentinel would be slow to see that it is no longer a master.
			continue
		}

		// A pod that was deleted by force can still be running.
		mayBeAlive := m == nil && v.anySentinel(func(s Sentinel) bool { return s.reaches(address) })
		if mayBeAlive || v.canFailOver() {
			return waiting(v1beta1.ReasonFailingOver, "the master is gone, and Sentinel is about to promote a replica")
		}
	}
	return NotReady{}
}

// silentMaster returns the last known master if it does not answer the controller, but may be serving.
func (v *View) silentMaster() *Member {
	isSilent := func(m *Member) bool { return m != nil && !m.Answered && m.Running }

	named := v.namedMasters()
	if len(named) == 0 {
		if m := v.member(v.LastMaster); isSilent(m) {
			return m
		}
		return nil
	}

	for _, address := range named {
		// A minority may be cut off together with the controller, while the master serves with the rest.
		knownDown := v.mostSentinels(func(s Sentinel) bool { return s.Master == address && s.MasterDown })
		if m := v.member(address); isSilent(m) && !knownDown {
			return m
		}
	}
	return nil
}

// awaitMembers returns a reason to delay the election if a member that is loading, or does not answer, may
// have newer data than best.
func (v *View) awaitMembers(best *Member) NotReady {
	if best.Terminating && !best.Master {
		return waiting(v1beta1.ReasonAwaitingMembers, best.Name+" has the newest data, but is terminating")
	}

	upToDate := v.keptUpWithLastMaster(best)
	var absent []string
	for _, m := range v.Members {
		if m.Loading && (!upToDate || m.Name == best.Name) {
			return loading(m)
		}
		mayHaveData := !m.KnownEmpty && (v.Durable || m.Started)
		if !m.Answered && mayHaveData {
			absent = append(absent, m.Problem)
		}
	}
	if upToDate || len(absent) == 0 {
		return NotReady{}
	}

	return NotReady{
		Reason: v1beta1.ReasonAwaitingMembers,
		Message: fmt.Sprintf("a member that does not answer may have the newest data: %s; to go on without it, %s",
			strings.Join(absent, "; "), overrideHint),
		Stalled: v.Leaderless > returnTimeout,
	}
}

// keptUpWithLastMaster reports whether m was in sync until the last master was lost, which makes it
// as good as Sentinel's choice. A master that was frozen during a failover was not.
func (v *View) keptUpWithLastMaster(m *Member) bool {
	if !m.Live || m.LinkDown > v.Leaderless+maxLinkDownFactor*v.DownAfter {
		return false
	}

	lastMasters := v.namedMasters()
	if recorded := v.member(v.LastMaster); len(lastMasters) == 0 && recorded != nil && m.Master {
		lastMasters = []string{recorded.Address}
	}
	if len(lastMasters) == 0 || slices.Contains(lastMasters, m.Follows) {
		return true
	}

	return v.anyMember(func(other Member) bool {
		masterShowedData := other.Answered && slices.Contains(lastMasters, other.Address)
		aheadOfItsReplica := slices.Contains(lastMasters, other.Follows) && m.Position.Supersedes(other.Position)
		return masterShowedData || aheadOfItsReplica
	})
}

// checkData stops an election that could discard data, or that would hide its loss.
func (v *View) checkData(best *Member) NotReady {
	if rival := v.rivalOf(best); rival != nil {
		return stalled(v1beta1.ReasonNewestDataUnclear, fmt.Sprintf(
			"it is unclear whether %s or %s has the data to keep; look at both, then %s",
			best.Name, rival.Name, overrideHint))
	}

	anyRecord := v.anyMember(func(m Member) bool { return m.Position.ID() != "" })
	if v.ExpectsData && v.StartsEmpty(best.Name) && !anyRecord {
		return stalled(common.ReasonDataMissing, "the cluster had keys, and every member's volume is empty; "+
			"restore a volume and delete its pod or, to start with no keys, "+overrideHint)
	}
	return NotReady{}
}

// rivalOf returns an answering member whose data is not clearly older than that of best, or nil.
func (v *View) rivalOf(best *Member) *Member {
	for i := range v.Members {
		m := &v.Members[i]
		if !m.Answered || m == best {
			continue
		}

		// If an empty member has restarted, nobody can say whether it was emptied on purpose.
		wouldErase := m.HasData && !best.MayHoldData() && (!best.Live || !m.mayFollow(best))
		order, certain := replication.Compare(best.ServerState, m.ServerState)
		if !certain || order < 0 || wouldErase {
			return m
		}
	}
	return nil
}

// StartsEmpty reports whether a member has restarted with no keys, and no member has a record that
// clients deleted them.
func (v *View) StartsEmpty(name string) bool {
	m := v.member(name)
	if m == nil || m.Live || m.MayHoldData() {
		return false
	}

	emptiedByClients := v.anyMember(func(m Member) bool { return m.Position.HadKeys && !m.MayHoldData() })
	return !emptiedByClients
}
