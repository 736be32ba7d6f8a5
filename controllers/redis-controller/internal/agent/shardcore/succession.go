package shardcore

import (
	"slices"
	"time"
)

// ElectionInterval is the pause between two requests for a failover. Redis gives each five seconds.
const ElectionInterval = 6 * time.Second

// IsOrphan reports whether another node answers at the address of the replica's master. Redis stops pinging such a
// master, and so never finds it failed.
func (s Server) IsOrphan() bool {
	return s.master().NoAddress && s.hasLostMaster()
}

func (s Server) hasLostMaster() bool {
	return hasSlots(s.master()) && !s.InSync()
}

// SuccessorOf returns the replica that is to take over from a master that is gone, out of the servers of its shard.
func SuccessorOf(masterID string, shard []Server) (Server, bool) {
	stillServed := slices.ContainsFunc(shard, func(s Server) bool { return s.HasSlots() || s.InSync() })
	if stillServed {
		return Server{}, false
	}
	return furthest(where(shard, func(s Server) bool {
		return s.isLiveReplicaOf(masterID) && s.hasLostMaster() && !s.Info.IsLoading()
	}))
}

// SuccessorOfPod is for a server that has started without an ID. If all other pods of its shard have lost the same
// master, then that ran in this pod, and they need not wait for the node timeout. replicas is their number.
func SuccessorOfPod(peers []Server, replicas int) (Server, bool) {
	answered := where(peers, Server.Answered)
	if len(answered) == 0 || len(answered) < replicas {
		return Server{}, false
	}

	masterID := answered[0].follows()
	if slices.ContainsFunc(answered, func(peer Server) bool { return peer.follows() != masterID }) {
		return Server{}, false
	}
	return SuccessorOf(masterID, answered)
}

// Silence is what a replica knows about a master that has stopped answering.
type Silence struct {
	// For is how long the replica's agent has had no answer.
	For         time.Duration
	NodeTimeout time.Duration
}

// IsLong reports whether the master has been silent for the node timeout, and so for long enough to have fenced itself.
func (s Silence) IsLong() bool {
	return s.For >= max(s.NodeTimeout, 2*lease)
}

// SuccessorOfSilent returns the replica that is to take over from a silent master, if a majority of the masters wait
// for that too. others are those masters and the other replicas. Redis comes to the same end up to a node timeout
// later, because it counts from its next ping, and its masters then have to hear from each other.
func SuccessorOfSilent(replica Server, others []Server, silence Silence) (Server, bool) {
	master := replica.master()
	// A failed master's replicas hold an election by themselves.
	if !silence.IsLong() || !hasSlots(master) || master.Failed {
		return Server{}, false
	}

	agreeing := where(others, func(voter Server) bool {
		seen, _ := voter.Nodes.Find(master.ID)
		waited := time.UnixMicro(voter.Info.Int("server_time_usec")).Sub(time.UnixMilli(seen.PingSent))
		unanswered := seen.Suspected || (seen.PingSent > 0 && waited > lease)
		return voter.HasSlots() && hasSlots(seen) && unanswered
	})
	if len(agreeing) <= len(OtherVoters(replica.Nodes))/2 {
		return Server{}, false
	}

	return furthest(where(append([]Server{replica}, others...), func(s Server) bool {
		return s.isLiveReplicaOf(master.ID) && !s.Info.IsLoading() && !s.Report.Shard.Leaving
	}))
}
