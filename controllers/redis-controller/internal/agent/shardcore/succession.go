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
