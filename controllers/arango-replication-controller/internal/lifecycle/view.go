// Package lifecycle is the life of a replication as one state machine. Observe asks
// the syncmasters, Decide is pure, its state is saved, Act makes at most one change,
// and Settle, pure again, takes in how that went.
package lifecycle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// Timing holds the durations that no spec sets.
type Timing struct {
	// Settled, Moving and Stopping are how often the destination is asked.
	Settled, Moving, Stopping time.Duration
	// Recover is how long a failed replication is left alone.
	Recover time.Duration
	// TellSource is how long a forced stop tries to tell the source.
	TellSource time.Duration
	// Grace is how long a source must have been silent to count as dead.
	Grace time.Duration
	// GiveUp is how long a forced stop may take, and how long a silent destination is waited for.
	GiveUp time.Duration
	// Thaw is how long each side is tried, to make the source writable again.
	Thaw time.Duration
}

// DefaultTiming is the timing outside tests.
var DefaultTiming = Timing{
	Settled: 15 * time.Second, Moving: 3 * time.Second, Stopping: time.Second,
	Recover: time.Minute, TellSource: 30 * time.Second, GiveUp: 5 * time.Minute, Thaw: 30 * time.Second,
	Grace: 5 * time.Minute,
}

// Wish is what the user asks for.
type Wish struct {
	Deleted, Force, Orphan, Overwrite           bool
	EnsureInSync, SourceReadOnly, CleanUpSource bool
	ResetShards, ForceAfterTimeout              bool
	Timeout                                     time.Duration
	// Replace is the URL of another source that may be stopped.
	Replace string
}

// Problem is why a side cannot be used.
type Problem struct {
	Reason, Message string
	// Passing is true if it needs no person.
	Passing bool
}

// Side is one datacenter, as far as the spec, its Secrets and its deployment tell.
type Side struct {
	syncmaster.Config
	// Gone is true if its ArangoDeployment is missing or being deleted.
	Gone    bool
	Problem *Problem
}

// Rival is another resource for the same destination.
type Rival struct {
	Name string
	// Pending is true for one that goes first, but has not had its turn.
	Pending bool
}

// View is all that a decision rests on, besides the saved state.
type View struct {
	Now time.Time
	Timing
	Wish
	Source, Destination Side
	// Addresses are all the URLs by which the destination is known.
	Addresses []string
	Rival     Rival

	// Status is nil unless the destination answered.
	Status    *syncmaster.Status
	StatusErr error
	// Barrier is read while a deletion drains.
	Barrier    syncmaster.Barrier
	BarrierErr error
	// SourceAsked is true while Failed, Restarting and Thawing, and when a stop may soon be
	// forced. Only then are Outgoing and SourceErr read from the source.
	SourceAsked bool
	Outgoing    []syncmaster.Outgoing
	SourceErr   error
}

// Holds reports whether state claims the destination in view.
func (v *View) Holds(state replicationv1.Lifecycle) bool {
	return syncmaster.Overlap(state.Destination, v.Addresses)
}

// configuration identifies what a configure call sends. A new key comes with a new
// certificate, so nothing secret has to go into it.
func (v *View) configuration() string {
	if v.Source.Problem != nil {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", syncmaster.Union(v.Source.Endpoints), v.Source.Keyfile.Certificate, v.Source.CA))
	return hex.EncodeToString(sum[:8])
}

// owner is whose replication a destination has.
type owner int

const (
	nobody owner = iota
	// unclear is a destination that is silent, or does not name its source yet.
	unclear
	ours
	theirs
)

func (v *View) owner(state replicationv1.Lifecycle) owner {
	switch status := v.Status; {
	case status == nil:
		return unclear
	case status.Finished():
		return nobody
	case len(status.Source) == 0 && status.State.Active():
		return unclear
	case v.Rival.Name != "":
		return theirs
	case syncmaster.Overlap(status.Source, v.Source.Endpoints),
		v.Holds(state) && (len(status.Source) == 0 || syncmaster.Overlap(status.Source, state.Source)),
		!v.Deleted && slices.Contains(status.Source, v.Replace):
		return ours
	}
	return theirs
}
