package syncmaster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// State is the state of a replication or of a shard.
type State string

// The states that a syncmaster reports.
const (
	Inactive     State = "inactive"
	Initializing State = "initializing"
	InitialSync  State = "initial-sync"
	Running      State = "running"
	Cancelling   State = "cancelling"
	Failed       State = "failed"
)

// States lists them all.
var States = []State{Inactive, Initializing, InitialSync, Running, Cancelling, Failed}

// Active reports whether data flows, or is about to.
func (s State) Active() bool { return s == Initializing || s == InitialSync || s == Running }

// Status describes the replication into a datacenter.
type Status struct {
	State    State      `json:"status"`
	Source   Addresses  `json:"source"`
	Shards   []Shard    `json:"shards"`
	Outgoing []Outgoing `json:"outgoing"`
	// Assigned counts the shards that have a task, and Total those that should.
	Assigned int `json:"shardsCount"`
	Total    int `json:"totalShardsCount"`
	// Aborted is true when the source could not be told of the last stop.
	Aborted bool `json:"cancellationAborted"`
}

// Finished reports whether nothing is left of a replication. What the datacenter
// feeds to others is no part of that.
func (s Status) Finished() bool { return s.State == Inactive && len(s.Source) == 0 && s.Assigned == 0 }

// ShardsIn returns the shards in one state.
func (s Status) ShardsIn(state State) []Shard {
	return slices.DeleteFunc(slices.Clone(s.Shards), func(shard Shard) bool { return shard.State != state })
}

// AllInSync reports whether the replication and every shard is running.
func (s Status) AllInSync() bool {
	return s.State == Running && len(s.Shards) == s.Total &&
		!slices.ContainsFunc(s.Shards, func(shard Shard) bool { return shard.State != Running })
}

// LastHeard returns when any shard last had a message from the source, or the zero time.
func (s Status) LastHeard() time.Time {
	var last time.Time
	for _, shard := range s.Shards {
		if shard.Heard.After(last) {
			last = shard.Heard
		}
	}
	return last
}

// Shard is the state of one shard's task.
type Shard struct {
	Database   string        `json:"database"`
	Collection string        `json:"collection"`
	Index      int           `json:"shardIndex"`
	State      State         `json:"status"`
	Message    string        `json:"status_message"`
	Delay      time.Duration `json:"delay"`
	// Heard is when the source last sent a message.
	Heard time.Time `json:"last_message"`
}

// Outgoing is a source's record of one destination.
type Outgoing struct {
	ID        string    `json:"id"`
	Endpoints Addresses `json:"endpoint"`
	Barrier   bool      `json:"active_barrier"`
}

// Barrier counts the shards that have caught up with a read-only source.
type Barrier struct {
	InSync    int `json:"in_sync_shards"`
	NotInSync int `json:"not_in_sync_shards"`
	// SourceReadOnly is nil from a server too old to tell.
	SourceReadOnly *bool `json:"SourceServerReadonly"`
}

func decode(body []byte, reply any) error {
	if err := json.Unmarshal(body, reply); err != nil {
		return err
	}
	if status, ok := reply.(*Status); ok {
		if status.State = cmp.Or(status.State, Inactive); !slices.Contains(States, status.State) {
			return fmt.Errorf("unknown status %q", status.State)
		}
		// Older servers give no counts.
		status.Assigned = max(status.Assigned, len(status.Shards))
		status.Total = max(status.Total, status.Assigned)
	}
	return nil
}
