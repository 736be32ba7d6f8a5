package syncmaster

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// State is the state of a replication, or of one shard.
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

// States lists every State.
var States = []State{Inactive, Initializing, InitialSync, Running, Cancelling, Failed}

// Active reports whether data is being replicated, or is about to be.
func (s State) Active() bool {
	return s == Initializing || s == InitialSync || s == Running
}

// Status describes the replication into a datacenter.
type Status struct {
	State  State     `json:"status"`
	Source Addresses `json:"source"`
	// Shards lists the shards that have a synchronization task, and AssignedShards counts them.
	Shards         []Shard `json:"shards"`
	AssignedShards int     `json:"shardsCount"`
	// TotalShards counts the shards that should have a task.
	TotalShards int `json:"totalShardsCount"`
	// Aborted is true if the last stop finished without notifying the source.
	Aborted bool `json:"cancellationAborted"`
	// Outgoing lists the replications out of this datacenter.
	Outgoing []Outgoing `json:"outgoing"`
}

// Shard is the state of one shard's synchronization task.
type Shard struct {
	Database   string        `json:"database"`
	Collection string        `json:"collection"`
	Index      int           `json:"shardIndex"`
	State      State         `json:"status"`
	Message    string        `json:"status_message"`
	Delay      time.Duration `json:"delay"`
	// LastMessage is when the task last received a message from the source.
	LastMessage time.Time `json:"last_message"`
}

// Outgoing is a source's entry for one destination.
type Outgoing struct {
	ID        string    `json:"id"`
	Endpoints Addresses `json:"endpoint"`
	// HasBarrier is true while that destination keeps the source read-only.
	HasBarrier bool `json:"active_barrier"`
}

// Barrier counts the shards that have caught up with a read-only source.
type Barrier struct {
	InSync    int `json:"in_sync_shards"`
	NotInSync int `json:"not_in_sync_shards"`
	// SourceReadOnly is nil if the syncmaster is too old to report it.
	SourceReadOnly *bool `json:"SourceServerReadonly"`
}

func parseStatus(body []byte) (Status, error) {
	var status Status
	if err := json.Unmarshal(body, &status); err != nil {
		return Status{}, unexpectedReply(err.Error())
	}

	if status.State == "" {
		status.State = Inactive
	}
	if !slices.Contains(States, status.State) {
		return Status{}, unexpectedReply(fmt.Sprintf("unknown status %q", status.State))
	}

	// Older syncmasters leave out the counts.
	status.AssignedShards = max(status.AssignedShards, len(status.Shards))
	status.TotalShards = max(status.TotalShards, status.AssignedShards)
	return status, nil
}

// Finished reports whether nothing is left of a replication into this datacenter. Outgoing
// replications do not count.
func (s Status) Finished() bool {
	return s.State == Inactive && len(s.Source) == 0 && s.AssignedShards == 0
}

// FailedShards returns the shards whose task has failed.
func (s Status) FailedShards() []Shard {
	var failed []Shard
	for _, shard := range s.Shards {
		if shard.State == Failed {
			failed = append(failed, shard)
		}
	}
	return failed
}

// AllInSync reports whether the replication and all of its shards are running.
func (s Status) AllInSync() bool {
	if s.State != Running || len(s.Shards) != s.TotalShards {
		return false
	}
	for _, shard := range s.Shards {
		if shard.State != Running {
			return false
		}
	}
	return true
}

// LastMessage returns when any shard last received a message from the source, or the zero time.
func (s Status) LastMessage() time.Time {
	var last time.Time
	for _, shard := range s.Shards {
		if shard.LastMessage.After(last) {
			last = shard.LastMessage
		}
	}
	return last
}
