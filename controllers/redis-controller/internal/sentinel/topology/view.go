// Package topology decides which member of a cluster is master, and what the controller does next.
// It is pure: a [View] goes in, and a [Plan] comes out. Start at [Decide].
//
// Three things are easily confused. A "master" is any server that says it is one (Member.Master), and there
// can be several at once. The "leader" is the one member that the controller has settled on as master, and it
// may not have been promoted yet. Plan.ServiceTarget is the member that clients of the master Service reach.
// In a healthy cluster all three are the same member.
package topology

import (
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// AnyReplica leaves the choice of a switchover's target to the controller.
const AnyReplica = "*"

// View is one observation of a cluster. Its parts were not seen at the same instant.
type View struct {
	// Members and Sentinels are in the order of their ordinals, and include missing pods.
	Members   []Member
	Sentinels []Sentinel
	// Size is the wanted number of members.
	Size int
	// Quorum and DownAfter are the Sentinels' settings.
	Quorum    int
	DownAfter time.Duration
	// Durable is true when data outlives its pod.
	Durable bool
	// MayRestartAlone is true when a member with no replica can be replaced, because it has saved its data.
	MayRestartAlone bool
	// ExpectsData is true when the members have had keys, and write every change to their volumes.
	ExpectsData bool

	// New is true for a cluster that has never had a master.
	New bool
	// LastMaster is the member that the status names.
	LastMaster string
	// Leaderless is how long the cluster has been without a serving master, and zero while it has one.
	Leaderless time.Duration

	// Switchover is a request that has not been carried out: the name of a member, or AnyReplica.
	Switchover string
	// SwitchoverFrom is the member that was leader when that request was first acted on, if it has been.
	SwitchoverFrom string
	// Override is the member that a user has chosen as master with the promote annotation.
	Override string
}

// Pod is what Kubernetes knows about a member or a Sentinel.
type Pod struct {
	Name string
	// Address is the server's host and port, or "" if the pod has no IP address.
	Address string
	// Started is true once the server's container has run in this pod.
	Started bool
	// Running is false when the server is known not to run. A server that is only silent may be running.
	Running     bool
	Ready       bool
	Terminating bool
	// Outdated is true when the pod has to be replaced in order to match the spec.
	Outdated bool
	// LacksClaim is true for an outdated pod that does not have the claim which the spec gives it.
	LacksClaim bool
	// KnownEmpty is true for a member of a new cluster whose volume cannot hold data.
	KnownEmpty bool
	// Problem is the message to give if the pod is not ready, or does not answer.
	Problem string
}

// Member is a Redis pod and its server.
type Member struct {
	Pod
	replication.ServerState
}

// SyncedTo reports whether m is a replica of leader, and in sync.
func (m Member) SyncedTo(leader *Member) bool {
	return m.Answered && m.Follows == leader.Address && m.Linked && !m.Loading
}

// mayFollow reports whether m can copy leader without losing data that leader never had.
func (m Member) mayFollow(leader *Member) bool {
	return replication.MayFollow(m.ServerState, leader.ServerState)
}

// Sentinel is a Sentinel pod and its server.
type Sentinel struct {
	Pod
	replication.SentinelState
}

// knows reports whether s lists peer at its current address.
func (s Sentinel) knows(peer Sentinel) bool {
	id, listed := s.Peers[peer.Address]
	return listed && (peer.ID == "" || peer.ID == id)
}

// wouldPromote checks the run ID, because a Sentinel can remember a restarted replica as it was before.
func (s Sentinel) wouldPromote(m Member) bool {
	return m.Answered && s.Replicas[m.Address] == m.RunID
}

// reaches reports whether s names the master at an address, and gets answers from it.
func (s Sentinel) reaches(master string) bool {
	return s.Master == master && !s.MasterDown
}

// MemberNamed returns the member with a name, or a zero one.
func (v *View) MemberNamed(name string) Member {
	if m := v.member(name); m != nil {
		return *m
	}
	return Member{}
}

// AddressOf returns the address of the member or Sentinel with a name, or "".
func (v *View) AddressOf(name string) string {
	for _, s := range v.Sentinels {
		if s.Name == name {
			return s.Address
		}
	}
	return v.MemberNamed(name).Address
}

// HasOutdatedPod reports whether any member or Sentinel is still to be replaced.
func (v *View) HasOutdatedPod() bool {
	return v.anyMember(func(m Member) bool { return m.Outdated }) ||
		slices.ContainsFunc(v.Sentinels, func(s Sentinel) bool { return s.Outdated })
}

// member returns the member with a name or an address, or nil.
func (v *View) member(nameOrAddress string) *Member {
	if nameOrAddress == "" {
		return nil
	}
	for i := range v.Members {
		m := &v.Members[i]
		if m.Name == nameOrAddress || m.Address == nameOrAddress {
			return m
		}
	}
	return nil
}

func (v *View) anyMember(matches func(Member) bool) bool {
	return slices.ContainsFunc(v.Members, matches)
}

// wantedMembers returns the members that a scale-down does not remove.
func (v *View) wantedMembers() []Member {
	return v.Members[:v.Size]
}

func (v *View) isWanted(m *Member) bool {
	return slices.ContainsFunc(v.wantedMembers(), func(other Member) bool { return other.Name == m.Name })
}
