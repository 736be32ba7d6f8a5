package lifecycle

import (
	"fmt"
	"slices"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// ownership says whose replication the destination is running. A syncmaster does not record who
// configured it, so this is worked out from the URLs of its source.
type ownership int

const (
	// noReplication means that the destination is inactive, with nothing left of a replication.
	noReplication ownership = iota
	// ownerUnknown means that the destination did not answer, or does not name its source yet.
	ownerUnknown
	// ownedByUs means that this resource may change or stop the replication.
	ownedByUs
	// ownedByOther means that the replication has to be left alone.
	ownedByOther
)

// OwnsDestination reports whether state records the observed destination as this resource's.
func (o *Observation) OwnsDestination(state replicationv1.Lifecycle) bool {
	return syncmaster.Overlap(state.Destination, o.DestinationURLs)
}

func (o *Observation) ownership(state replicationv1.Lifecycle) ownership {
	status := o.Status
	switch {
	case status == nil:
		return ownerUnknown
	case status.Finished():
		return noReplication
	case status.State.Active() && len(status.Source) == 0:
		return ownerUnknown
	case o.Competitor.exists():
		return ownedByOther
	case o.replicatesFromSpecSource(), o.replicatesAsRecorded(state), o.mayReplaceSource():
		return ownedByUs
	default:
		return ownedByOther
	}
}

// replicatesAsRecorded reports whether the destination has the replication that this resource
// configured or adopted, even if the spec has since been changed to another source.
func (o *Observation) replicatesAsRecorded(state replicationv1.Lifecycle) bool {
	if !o.OwnsDestination(state) {
		return false
	}
	// A replication that is stopping or has failed may no longer name its source.
	return len(o.Status.Source) == 0 || syncmaster.Overlap(o.Status.Source, state.Source)
}

// mayReplaceSource reports whether the annotation allows replacing the destination's current source.
// It does not allow a deletion to stop that replication.
func (o *Observation) mayReplaceSource() bool {
	return !o.Intent.Deleted && slices.Contains(o.Status.Source, o.Intent.ReplaceSource)
}

// recordOwnership saves the destination and its replication as this resource's.
func (d *decider) recordOwnership() {
	d.StatusIsOurs = true
	d.State.Destination = d.obs.DestinationURLs

	// A source that is ours only through the replace-source annotation is not saved, so that
	// removing the annotation takes the permission back.
	source := d.obs.Status.Source
	if d.obs.replicatesFromSpecSource() || syncmaster.Overlap(source, d.State.Source) {
		d.State.Source = source
	}
}

// dropOwnership forgets the saved destination and replication. A resource that is Held keeps its state.
func (d *decider) dropOwnership() {
	if len(d.State.Destination) > 0 && !d.obs.OwnsDestination(d.State) {
		d.addWarning(replicationv1.ReasonDestinationChanged,
			"The destination is no longer %s. If that is another cluster, its replication goes on",
			d.State.Destination[0])
	}
	if d.State.Step != replicationv1.Held {
		d.State = replicationv1.Lifecycle{}
	}
}

// reportUnknownOwner says why it is not known whose replication the destination has.
func (d *decider) reportUnknownOwner() {
	obs := d.obs
	switch {
	case obs.Competitor.Pending:
		d.markWaiting(replicationv1.ReasonQueued,
			"%s names the same destination, and is looked at first", obs.Competitor.Name)
	case obs.Destination.Problem != nil:
		d.reportProblem(obs.Destination.Problem)
	case syncmaster.IsDenied(obs.StatusErr):
		d.reportProblem(&Problem{
			Reason:  replicationv1.ReasonDestinationRefused,
			Message: fmt.Sprintf("check the destination's credentials and CA: %s", obs.StatusErr),
		})
	case obs.StatusErr != nil:
		d.reportProblem(&Problem{
			Reason:    replicationv1.ReasonDestinationSilent,
			Message:   fmt.Sprintf("check the destination's syncmasters, and the way to them: %s", obs.StatusErr),
			Transient: !syncmaster.IsPermanent(obs.StatusErr),
		})
	default:
		d.markWaiting(replicationv1.ReasonInitializing,
			"the destination is %s, and does not name its source yet", obs.Status.State)
	}
}
