package lifecycle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
)

// Observation is everything that a decision depends on, besides the saved state.
type Observation struct {
	// The controller sets these from the resource, and from the other objects in the cluster.
	Now         time.Time
	Timing      Timing
	Intent      Intent
	Source      Datacenter
	Destination Datacenter
	Competitor  Competitor

	// Observe sets the remaining fields.

	// DestinationURLs are the destination's URLs from the spec, and those that it advertises.
	DestinationURLs []string
	// Status is the destination's status. It is nil if the destination was not asked, or did not answer.
	Status    *syncmaster.Status
	StatusErr error
	// Barrier is read from the destination only during a deletion that waits for it to catch up.
	Barrier    syncmaster.Barrier
	BarrierErr error
	// SourceAsked is true if the source was asked. Outgoing and SourceErr are then its answer.
	SourceAsked bool
	Outgoing    []syncmaster.Outgoing
	SourceErr   error
}

// Intent is what the user asks for, apart from the two datacenters.
type Intent struct {
	// Deleted is true once the resource has a deletion timestamp.
	Deleted bool

	// These are the annotations. ReplaceSource is a normalized URL.
	ForceStop     bool
	Orphan        bool
	Overwrite     bool
	ReplaceSource string

	// These are fields of the spec, with their defaults applied.
	ResetFailedShards bool
	EnsureInSync      bool
	SourceReadOnly    bool
	CleanUpSource     bool
	ForceAfterTimeout bool
	StopTimeout       time.Duration
}

// sourceMode returns the mode in which the user wants the source to be left after a stop.
func (i Intent) sourceMode() syncmaster.Mode {
	if i.SourceReadOnly {
		return syncmaster.ReadOnly
	}
	return syncmaster.Writable
}

// Datacenter is the source or the destination, as the spec and the objects that it names describe it.
type Datacenter struct {
	// Config is incomplete if there is a Problem.
	syncmaster.Config
	Problem *Problem
	// DeploymentGone is true if its ArangoDeployment is missing or is being deleted.
	DeploymentGone bool
}

// Problem is why a datacenter cannot be used, as the reason and message of a condition.
type Problem struct {
	Reason  string
	Message string
	// Transient is true if the problem may go away without anyone's help.
	Transient bool
}

// Competitor is another resource that has precedence for the same destination.
type Competitor struct {
	// Name is its namespace and name. It is empty if there is no competitor.
	Name string
	// Pending is true if it has not been polled yet, so it may or may not take the destination.
	Pending bool
}

func (c Competitor) exists() bool {
	return c.Name != ""
}

// destinationIs reports whether the destination answered, and is in that state.
func (o *Observation) destinationIs(state syncmaster.State) bool {
	return o.Status != nil && o.Status.State == state
}

// replicatesFromSpecSource reports whether the destination's source is the one in the spec.
func (o *Observation) replicatesFromSpecSource() bool {
	return syncmaster.Overlap(o.Status.Source, o.Source.Endpoints)
}

// configurationHash identifies what a configure request would send, or is empty if that is unknown.
// It can leave out the private key, because a new key always comes with a new certificate.
// The hash is stored in status, so a change to its format would reconfigure every replication.
func (o *Observation) configurationHash() string {
	source := o.Source
	if source.Problem != nil {
		return ""
	}

	text := fmt.Sprintf("%q %q %q", syncmaster.Union(source.Endpoints), source.Keyfile.Certificate, source.CA)
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
