// Package progress reduces the destination's list of shards, which can be very long, to a few figures.
//
// [FiguresOf] gives the exact figures for metrics. [Summarize] gives a summary of bounded size for
// status.incoming-synchronization, and [Throttle] decides whether a new summary is worth a write.
package progress

import (
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// The states that status and metrics have in addition to syncmaster.States.
const (
	// StatePending is the state of a shard that has no synchronization task yet.
	StatePending = "pending"
	// StateUnknown is the state of a destination that does not answer, and of a shard in an
	// unexpected state.
	StateUnknown = "unknown"
)

// A change of progress that is smaller than significantProgress is written once in writeInterval.
const (
	significantProgress = 0.1
	writeInterval       = time.Minute
)

// Figures are the exact numbers of a replication.
type Figures struct {
	// Progress is the fraction of shards that are running.
	Progress float64
	// Lag is the delay of the slowest shard.
	Lag time.Duration
	// LastMessage is when any shard last received a message from the source.
	LastMessage time.Time
	// Shards counts the shards by state.
	Shards map[string]int32
}

// FiguresOf returns the figures of a destination's status.
func FiguresOf(status *syncmaster.Status) Figures {
	figures := Figures{LastMessage: status.LastMessage(), Shards: map[string]int32{}}
	for _, shard := range status.Shards {
		state := string(shard.State)
		if !slices.Contains(syncmaster.States, shard.State) {
			state = StateUnknown
		}
		figures.Shards[state]++
		figures.Lag = max(figures.Lag, shard.Delay)
	}

	pending := status.TotalShards - len(status.Shards)
	if pending > 0 {
		figures.Shards[StatePending] = int32(min(pending, math.MaxInt32))
	}

	if status.TotalShards > 0 {
		running := figures.Shards[string(syncmaster.Running)]
		figures.Progress = float64(running) / float64(status.TotalShards)
	}
	return figures
}

// Summarize returns status.incoming-synchronization for a destination's status.
func Summarize(status *syncmaster.Status) replicationv1.Synchronization {
	figures := FiguresOf(status)
	summary := replicationv1.Synchronization{
		State:     string(status.State),
		Progress:  roundDown(figures.Progress),
		AllInSync: status.AllInSync(),
		Shards:    figures.Shards,
	}
	if len(status.Shards) > 0 {
		summary.Lag = lagBucket(figures.Lag)
	}
	summary.Databases, summary.DatabasesOmitted = summarizeDatabases(status.Shards)
	return summary
}

// roundDown keeps four decimals. It never rounds up, so that 1 means that every shard is running.
func roundDown(fraction float64) float64 {
	const scale = 1e4
	// A quotient can be a little below its true value, which must not cost it a whole decimal.
	const epsilon = 1e-6
	return math.Floor(fraction*scale+epsilon) / scale
}

// lagBucket returns a coarse bound on lag. The exact value would change the status in every poll.
func lagBucket(lag time.Duration) string {
	switch {
	case lag < time.Minute:
		return "<1m"
	case lag < 5*time.Minute:
		return "<5m"
	case lag < 15*time.Minute:
		return "<15m"
	case lag < time.Hour:
		return "<1h"
	default:
		return ">=1h"
	}
}

// Throttle returns the summary that status should hold: current if it is worth a write, or else stored.
func Throttle(stored, current replicationv1.Synchronization, now time.Time) replicationv1.Synchronization {
	current.UpdatedAt = stored.UpdatedAt
	if equality.Semantic.DeepEqual(stored, current) {
		return stored
	}

	writtenRecently := stored.UpdatedAt != nil && now.Sub(stored.UpdatedAt.Time) < writeInterval
	if writtenRecently && !isSignificantChange(stored, current) {
		return stored
	}

	current.UpdatedAt = new(metav1.NewTime(now.Truncate(time.Second)))
	return current
}

func isSignificantChange(stored, current replicationv1.Synchronization) bool {
	return stored.State != current.State ||
		stored.AllInSync != current.AllInSync ||
		hasFailedShards(stored) != hasFailedShards(current) ||
		math.Abs(stored.Progress-current.Progress) >= significantProgress
}

func hasFailedShards(summary replicationv1.Synchronization) bool {
	return summary.Shards[string(syncmaster.Failed)] > 0
}
