// Package replication describes what Redis servers and Sentinels say about replication, and
// compares members by how new their data is. It does no I/O, and the controller and the agents
// decide by the same rules from here. Start at [ServerState] and [MayFollow].
package replication

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// predecessorDetachedAddress is what the predecessor's servers follow until it gives them a master.
const predecessorDetachedAddress = "127.0.0.1:6379"

// ServerState is what a Redis server says about itself. It is zero for one that did not answer.
type ServerState struct {
	Answered bool
	RunID    string
	Loading  bool
	HasData  bool
	Master   bool
	// Follows is the address that a replica copies from, or "" while it is detached.
	Follows string
	// Linked is true while a replica's link to its master is up.
	Linked bool
	// LinkDown is how long ago a replica lost its master.
	LinkDown time.Duration
	// SteppedDown marks the former master in the middle of a switchover.
	SteppedDown bool
	// BackingOff marks a replica that waits between full syncs that fail.
	BackingOff bool
	// Fenced marks a master that refuses writes, because it cannot confirm that it is the only one.
	Fenced bool
	// Eligible is true when its replica priority lets it be promoted.
	Eligible bool
	// Live is true once this process has been master, or in sync with one. Its Position is then exact.
	Live     bool
	Position protocol.Position
}

// NewServerState combines a server's INFO with its agent's report, which is zero if it has no agent.
func NewServerState(info Info, report protocol.Report) ServerState {
	follows := info.MasterAddress()
	state := ServerState{
		Answered:    true,
		RunID:       info["run_id"],
		Loading:     info.IsLoading(),
		HasData:     len(info.KeyCounts()) > 0,
		Master:      info.IsMaster(),
		Linked:      info.IsLinked(),
		SteppedDown: follows == protocol.SteppedDownAddress,
		BackingOff:  follows == protocol.BackOffAddress,
		Fenced:      info.IsMaster() && report.Fenced,
		Eligible:    info.IsEligible(),
		Position:    report.Position,
	}
	if !state.Master && !isDetached(follows) {
		state.Follows = follows
	}

	linkDown, wasLinked := info.linkDown()
	state.LinkDown = linkDown
	state.Live = report.Live || state.Master || state.Linked || wasLinked

	if state.Live && !state.Loading {
		state.updatePosition(info)
	}
	return state
}

func isDetached(follows string) bool {
	switch follows {
	case protocol.DetachedAddress, protocol.SteppedDownAddress, protocol.BackOffAddress, predecessorDetachedAddress:
		return true
	default:
		return false
	}
}

func (s *ServerState) updatePosition(info Info) {
	// A server that has had only one ID shows zeros for the previous one.
	previous := info.PreviousID()
	if strings.Trim(previous, "0") != "" && !slices.Contains(s.Position.History, previous) {
		s.Position = s.Position.Extend(previous)
	}

	// Redis before 4.0 has no replication IDs. With one stand-in, its members are compared by offset, and
	// are not mistaken for a member that has no record.
	s.Position = s.Position.Extend(cmp.Or(info.ID(), "unknown"))
	s.Position.Offset = info.Offset()
	s.Position.WasMaster = s.Master
	s.Position.HadKeys = s.Position.HadKeys || s.HasData
}

// MayHoldData reports whether the server has keys, or is still loading and so may have some.
func (s ServerState) MayHoldData() bool {
	return s.HasData || s.Loading
}

// SentinelState is what a Sentinel says about the cluster. It is zero for one that did not answer.
type SentinelState struct {
	Answered bool
	// ID is empty before Redis 6.2.
	ID string
	// Master is the address that it gives to clients, or "" while it monitors nothing.
	Master string
	// Epoch dates Master. A higher one wins.
	Epoch       int64
	MasterDown  bool
	FailingOver bool
	// Replicas maps the address of each replica that it lists to its run ID, or to "" if it would not promote that one.
	Replicas map[string]string
	// Peers maps the address of each other Sentinel that it lists to its ID.
	Peers map[string]string
}

// Names returns the master that the Sentinel names, and the epoch of that.
func (s SentinelState) Names() (master string, epoch int64) {
	return s.Master, s.Epoch
}

// Sentinel is the state of the Sentinel at an address.
type Sentinel struct {
	Address string
	SentinelState
}

// Namer is a type that embeds SentinelState.
type Namer interface {
	Names() (master string, epoch int64)
}

// NamedMasters returns the masters that the Sentinels with the highest epoch name, and that epoch.
// There is more than one only if a failover raced a promotion.
func NamedMasters[S Namer](sentinels []S) (masters []string, highestEpoch int64) {
	for _, sentinel := range sentinels {
		master, epoch := sentinel.Names()
		if master == "" || epoch < highestEpoch {
			continue
		}
		if epoch > highestEpoch {
			highestEpoch = epoch
			masters = nil
		}
		if !slices.Contains(masters, master) {
			masters = append(masters, master)
		}
	}
	return masters, highestEpoch
}

// AgreeOn reports whether the Sentinels with the highest epoch name only that master, and none is failing over.
func AgreeOn(sentinels []Sentinel, master string) bool {
	named, _ := NamedMasters(sentinels)
	failingOver := slices.ContainsFunc(sentinels, func(s Sentinel) bool { return s.FailingOver })
	return slices.Equal(named, []string{master}) && !failingOver
}

// NextEpoch returns an epoch above the known one. Using the time also beats an epoch that only an
// unreachable Sentinel remembers, and an election that is in progress.
func NextEpoch(known int64, now time.Time) int64 {
	return max(known+1, now.Unix())
}
