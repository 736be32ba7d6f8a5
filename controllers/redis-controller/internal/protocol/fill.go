package protocol

import "time"

// CommandFill has redis-backup fill a sharded cluster with the data that Task.Restore selects.
const CommandFill = "fill"

// The words by which the controller recognizes a failure of that command.
const (
	FailureTooLarge = "the data does not fit in maxmemory"
	FailureRefused  = "the server did not load the snapshot"
)

// Filled is the termination message of the pod that has filled a sharded cluster.
type Filled struct {
	// Backup and AsOf say what was restored.
	Backup string    `json:"backup"`
	AsOf   time.Time `json:"asOf,omitzero"`
	Keys   int64     `json:"keys"`
	// Marks say how far a server must be in order to have its shard's data.
	Marks Marks `json:"marks"`
}

// Marks has an offset for each shard, by the start of its replication ID. Whole IDs might not fit in a termination
// message.
type Marks map[string]int64
