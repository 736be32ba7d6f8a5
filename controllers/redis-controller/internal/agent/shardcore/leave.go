package shardcore

import (
	"time"
)

const (
	// LeaveTimeout bounds all waiting. It leaves some of the pod's grace period for saving the data.
	LeaveTimeout = 100 * time.Second
	// openSlotTimeout is how long an open slot delays the hand-over. Stopping would end in a failover too.
	openSlotTimeout = 30 * time.Second
)

// Departure is the situation of a master whose pod is being stopped.
type Departure struct {
	Master Server
	// Replicas are the servers that follow it, and Voters are the other masters with slots.
	Replicas []Server
	Voters   []Server

	// WantsReplicas is false if the spec has none, and Volatile is true if the data does not outlast the pod.
	WantsReplicas bool
	Volatile      bool
	// Moving is true while the server moves slots atomically, which leaves none of them open.
	Moving bool
	// Deleted is true if the cluster is being deleted.
	Deleted bool
	Waited  time.Duration
}

// Successor returns the replica to hand over to now.
func (d Departure) Successor() (Server, bool) {
	me := d.Master.Nodes.Myself()
	// A replica does not know which slots are open.
	busy := d.Moving || len(me.Migrating)+len(me.Importing) > 0
	if busy && d.Waited < openSlotTimeout {
		return Server{}, false
	}

	return furthest(where(d.Replicas, func(replica Server) bool {
		// It claims the slots that it takes the master to have, with an epoch that beats every other claim.
		sameView := replica.master().Slots == me.Slots
		return replica.follows() == me.ID && replica.InSync() && sameView && !replica.Report.Shard.Leaving
	}))
}

// ShouldWait reports whether a master that has no successor is to keep serving until it has one.
func (d Departure) ShouldWait() bool {
	switch {
	case d.Waited >= LeaveTimeout || d.Deleted:
		return false
	case len(where(d.Replicas, isStaying)) > 0:
		return true
	case !d.WantsReplicas:
		return false
	case d.Volatile:
		return true
	default:
		// If most other masters are stopping too, then so is the whole cluster, which will start from its volumes.
		return 2*len(where(d.Voters, isStaying)) >= len(d.Voters)
	}
}

// isStaying is true for a server that runs, and has not been told to stop.
func isStaying(s Server) bool {
	return s.Answered() && !s.Report.Shard.Leaving
}

// HasAllWrites reports whether a replica has caught up with a master that has paused its writes.
func HasAllWrites(replica, master Server) bool {
	me := master.Nodes.Myself()
	sameStream := replica.follows() == me.ID && replica.InSync() && replica.Info.ID() == master.Info.ID()
	return sameStream && replica.Info.Offset() >= master.Info.Offset() && replica.master().Slots == me.Slots
}
