package lifecycle

import "time"

// Timing holds the durations that the spec does not set. Tests shorten them.
type Timing struct {
	// ReadyInterval is the time between polls while every shard is replicating.
	ReadyInterval time.Duration
	// WaitingInterval is the time between polls while the resource is not Ready.
	WaitingInterval time.Duration
	// StopInterval is the time between polls during a deletion, when the source may be read-only.
	StopInterval time.Duration

	// RetryFailedAfter is how long a failed replication is left alone before it is configured again.
	RetryFailedAfter time.Duration
	// NotifySourceTimeout is how long the destination tries to notify the source of a forced stop.
	NotifySourceTimeout time.Duration
	// SourceDeadAfter is how long a source must have been silent to count as dead.
	SourceDeadAfter time.Duration
	// GiveUpAfter is how long a deletion waits for a forced stop, or for a silent destination.
	GiveUpAfter time.Duration
	// ThawTimeout is how long the step Thawing tries each of the two datacenters.
	ThawTimeout time.Duration
}

// DefaultTiming is the timing outside tests.
var DefaultTiming = Timing{
	ReadyInterval:       15 * time.Second,
	WaitingInterval:     3 * time.Second,
	StopInterval:        time.Second,
	RetryFailedAfter:    time.Minute,
	NotifySourceTimeout: 30 * time.Second,
	SourceDeadAfter:     5 * time.Minute,
	GiveUpAfter:         5 * time.Minute,
	ThawTimeout:         30 * time.Second,
}
