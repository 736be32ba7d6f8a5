package lifecycle

import replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"

// hold moves to the step Held, in which the controller does not configure the destination until the
// user sets the overwrite annotation.
//
// A resource that finds another replication on its destination is held too. When that replication
// stops, it may be because someone has failed over to the destination.
func (d *decider) hold() {
	d.dropOwnership()
	d.enterStep(replicationv1.Held)
}

// holdIfFailedOver holds the resource if its inactive destination may have become the primary.
// Clients write to such a destination, and configuring it would erase their writes.
//
// An overwrite annotation that is already set is marked as spent, because whoever set it did not
// know about those writes.
func (d *decider) holdIfFailedOver() {
	obs := d.obs
	if d.wasInterrupted() {
		d.addWarning(replicationv1.ReasonStoppedByOthers,
			"The replication has stopped, and the destination may take writes. It is left as it is")
		d.hold()
		d.State.OverwriteSpent = obs.Intent.Overwrite
		return
	}

	// The last replication of a destination that is not ours was aborted, as it is after a disaster.
	// A GitOps tool may have created this resource again, or an edit may have pointed it there.
	if obs.Status.Aborted && d.State.Step != replicationv1.Held && !obs.OwnsDestination(d.State) {
		// On a resource that is new, the annotation was set for this destination.
		isNew := d.State.Step == ""
		d.hold()
		d.State.OverwriteSpent = obs.Intent.Overwrite && !isNew
	}
}

// wasInterrupted reports whether this resource had a replication to the destination, which is
// inactive, and is not in the middle of a restart that it can finish.
func (d *decider) wasInterrupted() bool {
	obs := d.obs
	switch d.State.Step {
	case replicationv1.Inherited:
		return true
	case replicationv1.Replicating, replicationv1.Failed:
		return obs.OwnsDestination(d.State)
	case replicationv1.Restarting:
		stoppedByOthers := !d.State.Stop.Sent
		// If the source has died since our own stop, the destination is the only copy.
		sourceLost := obs.SourceErr != nil && !obs.Intent.Overwrite
		return obs.OwnsDestination(d.State) && (stoppedByOthers || sourceLost)
	default:
		return false
	}
}

// reportHeld tells the user how to get out of the step Held.
func (d *decider) reportHeld() {
	remedy := "annotate it with " + replicationv1.OverwriteAnnotation + "=true to have it overwritten"
	if d.State.OverwriteSpent {
		remedy = "remove the annotation " + replicationv1.OverwriteAnnotation +
			", which is from before the stop, and then follow this message"
	}
	d.markStalled(replicationv1.ReasonHeld,
		"the destination's earlier replication has stopped, so it may now be a primary; delete this resource, or %s",
		remedy)
}
