// Package topology decides who leads a cluster and what to do next. It is pure:
// a View goes in, and a Plan comes out.
package topology

import (
	"slices"
	"time"
)

// View is one look at a cluster. Its parts were not seen at the same instant.
type View struct {
	// Members and Sentinels are in the order of their ordinals, missing pods included.
	Members   []Member
	Sentinels []Sentinel
	// Size is the number of members that is wanted.
	Size int
	// Quorum and DownAfter are the Sentinels' settings.
	Quorum    int
	DownAfter time.Duration
	// Durable is true when data outlives its pod.
	Durable bool
	// ExpectsData is true when the members have had keys, and write every change to their volumes.
	ExpectsData bool

	// New is true for a cluster that has never had a master.
	New bool
	// LastMaster is the member that status names.
	LastMaster string
	// Leaderless is how long no master has been seen.
	Leaderless time.Duration

	// Switchover is a request that has not been carried out: a member's name, or AnyReplica.
	Switchover string
	// SwitchoverFrom is the member that led when that request was first acted on, if it has been.
	SwitchoverFrom string
	// Override is the member that a user named to lead.
	Override string
}

// AnyReplica leaves the target of a switchover open.
const AnyReplica = "*"

// Pod is what Kubernetes knows of a member or Sentinel.
type Pod struct {
	Name string
	// Address is the server's host and port, if it has any.
	Address string
	// Started is true once the server's container has run in this pod.
	Started bool
	// Running is false when the server is known not to run. Silence is no such knowledge.
	Running bool
	Ready   bool
	Leaving bool
	// Outdated is true when only a new pod can follow the spec.
	Outdated bool
	// Misfit is true for an outdated pod that lacks the claim which the spec gives it.
	Misfit bool
	// Unused is true for a member of a new cluster whose volume is known to hold nothing.
	Unused bool
	// Trouble says why the pod is not Ready, or does not answer.
	Trouble string
}

// Member is a Redis pod and its server.
type Member struct {
	Pod
	Redis
}

// Redis is what a server says of itself. It is zero for one that did not answer.
type Redis struct {
	Answered bool
	RunID    string
	Loading  bool
	HasData  bool
	Master   bool
	// Follows is the address that a replica copies from, or "" when it is parked.
	Follows string
	Linked  bool
	// LinkDown is how long ago a replica lost its master.
	LinkDown time.Duration
	// SteppedDown marks the former master while a switchover is under way.
	SteppedDown bool
	// Resting marks a replica that waits between full syncs that fail.
	Resting bool
	// Fenced marks a master that refuses writes, because it cannot tell that it is the only one.
	Fenced bool
	// Eligible is true when its priority lets it be promoted.
	Eligible bool
	// Live is true when this process has been master or in sync. Its Position is then exact.
	Live     bool
	Position Position
}

// Sentinel is a Sentinel pod and its server.
type Sentinel struct {
	Pod
	Watch
}

// Watch is what a Sentinel says of the cluster. It is zero for one that did not answer.
type Watch struct {
	Answered bool
	// ID is empty before Redis 6.2.
	ID string
	// Master is the address that it gives to clients, or "" when it watches nothing.
	Master      string
	Epoch       int64
	MasterDown  bool
	FailingOver bool
	// Replicas maps each address that it lists to the run ID there, or to "" when it
	// would not promote that replica.
	Replicas map[string]string
	// Peers maps the address of each other Sentinel that it lists to its ID.
	Peers map[string]string
}

// member returns the member with that name or address, or nil.
func (v *View) member(key string) *Member {
	for i := range v.Members {
		if m := &v.Members[i]; key != "" && (m.Name == key || m.Address == key) {
			return m
		}
	}
	return nil
}

// staying returns the members that the wanted size keeps.
func (v *View) staying() []Member { return v.Members[:v.Size] }

func (v *View) majority() int { return len(v.Sentinels)/2 + 1 }

func (v *View) countSentinels(holds func(Sentinel) bool) (count int) {
	for _, sentinel := range v.Sentinels {
		if sentinel.Answered && holds(sentinel) {
			count++
		}
	}
	return count
}

// Named returns the masters that the Sentinels with the highest epoch name, and that
// epoch. There is one, unless a failover raced a promotion.
func Named(sentinels []Sentinel) (masters []string, epoch int64) {
	for _, watch := range sentinels {
		switch {
		case watch.Master == "" || watch.Epoch < epoch:
		case watch.Epoch > epoch:
			masters, epoch = []string{watch.Master}, watch.Epoch
		case !slices.Contains(masters, watch.Master):
			masters = append(masters, watch.Master)
		}
	}
	return masters, epoch
}

func (v *View) named() []string {
	masters, _ := Named(v.Sentinels)
	return masters
}

func (v *View) failingOver() bool {
	return v.countSentinels(func(s Sentinel) bool { return s.FailingOver }) > 0
}

// votes counts the Sentinels that name master and know a majority of their kind.
func (v *View) votes(master string) int {
	return v.countSentinels(func(s Sentinel) bool {
		known := 1 + v.countSentinels(s.knows)
		return s.Master == master && known >= v.Quorum && known > (1+len(s.Peers))/2
	})
}

// HasQuorum reports whether the Sentinels could agree to replace the master that they name.
func (v *View) HasQuorum() bool {
	named := v.named()
	return len(named) == 1 && v.votes(named[0]) >= max(v.Quorum, v.majority())
}

// knows reports whether s lists peer where it is.
func (s Sentinel) knows(peer Sentinel) bool {
	id, listed := s.Peers[peer.Address]
	return listed && (peer.ID == "" || peer.ID == id)
}

// wouldPromote checks the run ID, since a Sentinel can remember a restarted replica as it was.
func (s Sentinel) wouldPromote(m Member) bool {
	return m.Answered && s.Replicas[m.Address] == m.RunID
}

// SyncedTo reports whether m is an up-to-date replica of leader.
func (m Member) SyncedTo(leader *Member) bool {
	return m.Answered && m.Follows == leader.Address && m.Linked && !m.Loading
}
