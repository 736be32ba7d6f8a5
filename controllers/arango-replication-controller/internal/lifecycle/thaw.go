package lifecycle

import (
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

func (d *decider) enterThawing() {
	d.enterStep(replicationv1.Thawing)
	d.markWaiting(replicationv1.ReasonThawing, "seeing to it that the source is not left in the wrong mode")
}

// thaw sets the source's mode after a stop that was forced, or that never happened. Usually that
// means making a source writable that a barrier has left read-only.
//
// There are two ways to do that: have the destination lift its barrier, or remove the destination's
// entry from the source. The second breaks a running replication, so the first is tried first.
func (d *decider) thaw(owner ownership) {
	obs := d.obs
	stop := d.State.Stop
	d.enterThawing()

	if !stop.Finished {
		// A destination that is stopping has no barrier to lift, even if the source does not know yet.
		running := owner == ownedByUs && obs.Status.State.Active()
		if running && stop.Barrier != replicationv1.BarrierStuck {
			d.Action = LiftBarrier
			return
		}

		destinationMayReturn := owner == ownerUnknown && !obs.Destination.DeploymentGone
		if destinationMayReturn && d.timeInStep() < obs.Timing.ThawTimeout {
			return
		}
	}

	if obs.SourceErr != nil {
		d.giveUpOnSourceIfDue(obs.SourceErr)
		return
	}
	d.thawAtSource()
}

// thawAtSource removes the source's entry for the destination, if that is needed, and otherwise
// ends the deletion.
func (d *decider) thawAtSource() {
	obs := d.obs
	stop := d.State.Stop

	// sourceReadOnly applies only if our stop has ended the replication.
	mode := syncmaster.Writable
	if stop.Finished && stop.Sent {
		mode = obs.Intent.sourceMode()
	}

	destinationURLs := d.State.Destination
	if len(destinationURLs) == 0 {
		destinationURLs = obs.DestinationURLs
	}
	entry, found := findOutgoing(obs.Outgoing, destinationURLs)

	// With a competitor, the entry belongs to that resource's replication.
	entryIsOurs := found && !obs.Competitor.exists()
	specNeedsRemoval := stop.Finished && (obs.Intent.CleanUpSource || mode == syncmaster.ReadOnly)
	if entryIsOurs && (entry.HasBarrier || specNeedsRemoval) {
		d.Action = RemoveOutgoing
		d.removal = outgoingRemoval{id: entry.ID, sourceMode: mode}
		return
	}

	if obs.sourceHasBarrier() {
		d.addWarning(replicationv1.ReasonSourceModeUnknown, "The source is read-only for a barrier "+
			"that is not known to be this resource's; see `arangosync get status` there")
	}
	d.Outcome = Finalized
}

// sourceHasBarrier reports whether any destination keeps the source read-only.
func (o *Observation) sourceHasBarrier() bool {
	for _, entry := range o.Outgoing {
		if entry.HasBarrier {
			return true
		}
	}
	return false
}

// afterLiftBarrier handles the result of the action LiftBarrier.
func (d *decider) afterLiftBarrier(err error) {
	if err == nil {
		d.addEvent(replicationv1.ReasonBarrierLifted, "The source takes writes again")
		d.Outcome = Finalized
		return
	}
	if d.timeInStep() >= d.obs.Timing.ThawTimeout {
		// The next poll goes to the source instead.
		d.State.Stop.Barrier = replicationv1.BarrierStuck
	}
}

// afterRemoveOutgoing handles the result of the action RemoveOutgoing.
func (d *decider) afterRemoveOutgoing(err error) {
	if err != nil {
		d.giveUpOnSourceIfDue(err)
		return
	}

	if !d.State.Stop.Finished {
		d.addWarning(replicationv1.ReasonReplicationBroken, "The destination could not lift the barrier, "+
			"so the source was made writable directly. It no longer feeds the destination")
	}
	d.addEvent(replicationv1.ReasonSourceCleanedUp,
		"The source has dropped its entry for the destination, and its mode is %s", d.removal.sourceMode)
	d.Outcome = Finalized
}

// giveUpOnSourceIfDue ends the deletion with a warning, once the source has been tried for long enough.
func (d *decider) giveUpOnSourceIfDue(cause error) {
	limit := d.obs.Timing.ThawTimeout
	if !d.State.Stop.Finished {
		// The first half of the time was for the destination.
		limit *= 2
	}
	if d.timeInStep() < limit {
		return
	}

	d.addWarning(replicationv1.ReasonSourceModeUnknown, "The source may be read-only or writable; "+
		"when it is back, run `arangosync abort outgoing sync` there and check its mode: %s", cause)
	d.Outcome = Finalized
}
