package double

import (
	"fmt"
	"time"
)

// statusReply is the answer to StatusCall. Its lists are pointers so that an empty one can be left
// out, null or [].
type statusReply struct {
	Status         string        `json:"status"`
	Source         *[]string     `json:"source,omitempty"`
	Outgoing       *[]Outgoing   `json:"outgoing,omitempty"`
	Shards         *[]shardReply `json:"shards,omitempty"`
	AssignedShards *int          `json:"shardsCount,omitempty"`
	TotalShards    *int          `json:"totalShardsCount,omitempty"`
	Aborted        bool          `json:"cancellationAborted,omitempty"`
}

type shardReply struct {
	Database    string        `json:"database"`
	Collection  string        `json:"collection"`
	Index       int           `json:"shardIndex"`
	Status      string        `json:"status"`
	Message     string        `json:"status_message,omitempty"`
	Delay       time.Duration `json:"delay,omitempty"`
	LastMessage time.Time     `json:"last_message"`
	MasterKnown bool          `json:"shard_master_known"`
}

// barrierReply is the answer to BarrierCall.
type barrierReply struct {
	InSync         int   `json:"in_sync_shards,omitempty"`
	NotInSync      int   `json:"not_in_sync_shards,omitempty"`
	SourceReadOnly *bool `json:"SourceServerReadonly,omitempty"`
}

func (d *Datacenter) status(withShards bool) statusReply {
	reply := statusReply{
		Status:   d.state.Status,
		Source:   listField(d.state.Source, d.behaviour.Empty),
		Outgoing: listField(d.state.Outgoing, d.behaviour.Empty),
		Aborted:  d.aborted,
	}
	if withShards {
		reply.Shards = listField(d.shards(), d.behaviour.Empty)
	}
	if !d.behaviour.Old && d.state.Status != Inactive {
		reply.AssignedShards = new(d.assignedShards())
		reply.TotalShards = new(d.behaviour.Shards)
	}
	return reply
}

// listField returns a field that is encoded as items, or as emptyJSON if there are none.
func listField[T any](items []T, emptyJSON string) *[]T {
	switch {
	case len(items) > 0:
		return &items
	case emptyJSON == "null":
		var null []T
		return &null
	case emptyJSON == "[]":
		return &[]T{}
	default:
		return nil
	}
}

// assignedShards returns how many shards have a task. They get their tasks gradually.
func (d *Datacenter) assignedShards() int {
	assignable := max(d.behaviour.Shards-d.behaviour.Unassigned, 0)
	switch d.state.Status {
	case Inactive, Initializing:
		return 0
	case InitialSync:
		return assignable / 2
	default:
		return assignable
	}
}

// shards describes the shards that have a task. The failed ones come first, and those that are behind last.
func (d *Datacenter) shards() []shardReply {
	databases := max(d.behaviour.Databases, 1)
	shards := make([]shardReply, d.assignedShards())

	for i := range shards {
		shard := shardReply{
			Database:    fmt.Sprint("db", i%databases),
			Collection:  "things",
			Index:       i,
			Status:      d.state.Status,
			Delay:       d.behaviour.Lag,
			LastMessage: d.lastMessage,
			MasterKnown: true,
		}
		switch {
		case i < d.behaviour.FailedShards:
			shard.Status = Failed
			shard.Message = "the disk is full"
		case i >= len(shards)-d.behaviour.Behind:
			shard.Status = InitialSync
		}
		shards[i] = shard
	}
	return shards
}

func (d *Datacenter) barrier() barrierReply {
	var reply barrierReply

	// The counts mean nothing until the source is read-only. Until then they say that all is in sync,
	// to catch a client that trusts them too early.
	if d.sourceReadOnly && !d.drained {
		reply.NotInSync = d.assignedShards()
	} else {
		reply.InSync = d.assignedShards()
	}

	if !d.behaviour.Old {
		reply.SourceReadOnly = new(d.sourceReadOnly)
	}
	return reply
}
