package shardcore

import (
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// Volume is what an agent finds on its volume.
type Volume struct {
	// Nodes is nil if the server has never run.
	Nodes  gossip.Nodes
	Record protocol.Record
	// HasData is true if the files that the server would load are there.
	HasData bool
	// Stopped is true if the last server saved all that it had acknowledged.
	Stopped bool
}

// WasMaster reports whether the server would start as a master with slots.
func (v Volume) WasMaster() bool {
	return hasSlots(v.Nodes.Myself())
}

// NeedsNewID is true for a master that has lost its data. With its old ID it would still own its slots, and its
// replicas would copy the empty data set.
func (v Volume) NeedsNewID() bool {
	return v.WasMaster() && !v.HasData
}

// MayBeBehind is true for a master whose files may lack writes that a replica has.
func (v Volume) MayBeBehind() bool {
	return v.WasMaster() && v.HasData && !v.Stopped
}

// Hold says whether a master that may be behind has to wait.
type Hold struct {
	Held bool
	// Promote is the address of the replica that is to take its place, or "".
	Promote string
}

// DecideHold is given the other pods of the shard, and how long the master has been held.
func DecideHold(v Volume, peers []Server, waited, nodeTimeout time.Duration) Hold {
	me := v.Nodes.Myself()
	newer := where(peers, func(peer Server) bool { return peer.isLiveReplicaOf(me.ID) && !v.isAheadOf(peer) })

	if best, found := furthest(newer); found {
		if slices.ContainsFunc(peers, Server.HasSlots) || best.Info.IsLoading() {
			// It is about to hear of its new master, or to finish a sync.
			return Hold{Held: true}
		}
		return Hold{Held: true, Promote: best.Address}
	}

	// A replica that is up and only out of our reach has been elected by the end of this wait.
	unknown := slices.ContainsFunc(peers, func(peer Server) bool { return !peer.Answered() && !peer.Refused })
	return Hold{Held: unknown && !slices.ContainsFunc(peers, Server.HasSlots) && waited < 2*nodeTimeout}
}

// isAheadOf is true for a replica that had fallen behind before the master stopped. Only an append-only file is known
// to have what the record says.
func (v Volume) isAheadOf(replica Server) bool {
	position := v.Record.Position
	return v.Record.AOF && position.ID() == replica.Info.ID() && position.Offset > replica.Info.Offset()
}

// IsReplaceable reports whether files that the server cannot load may be removed, because another pod of the shard
// serves its slots and has keys.
func IsReplaceable(peers []Server) bool {
	return slices.ContainsFunc(peers, func(peer Server) bool {
		return peer.HasSlots() && !peer.Report.Fenced && len(peer.Info.KeyCounts()) > 0
	})
}
