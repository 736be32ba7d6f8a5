package lifecycle

import (
	"net/http"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// drain makes the source read-only with a barrier, and waits for the destination to catch up. That
// blocks the source's clients, so it places no barrier that could not complete.
//
// The barrier is placed twice: once to make the source read-only, and again after the destination
// has confirmed that. Counts from before the second time may miss the source's last writes.
func (d *decider) drain() {
	obs := d.obs
	stop := &d.State.Stop
	d.enterStep(replicationv1.Draining)

	if stop.Barrier == replicationv1.BarrierComplete {
		// The destination had caught up in an earlier poll, but that is no longer confirmed.
		stop.Barrier = replicationv1.BarrierFrozen
	}

	switch {
	case len(obs.Status.FailedShards()) > 0:
		d.handleFailedShards()
	case !obs.barrierCoversAllShards():
		d.markWaiting(replicationv1.ReasonDraining,
			"the first synchronization has to end before the destination can catch up")
	case obs.barrierUnsupported():
		d.markStalled(replicationv1.ReasonBarrierUnsupported,
			"this syncmaster is too old to confirm that the source is read-only; "+
				"stop writing to the source, then set spec.cancellation.ensureInSync to false")
	case obs.barrierUnreadable():
		d.reportFailedCall("read the barrier", obs.BarrierErr)
	case stop.Barrier == replicationv1.BarrierFrozen && obs.sourceIsReadOnly():
		d.markWaiting(replicationv1.ReasonDraining, "the source is read-only, and the destination is catching up")
	default:
		d.placeBarrier()
	}
}

func (d *decider) placeBarrier() {
	stop := &d.State.Stop
	if stop.Barrier == "" {
		stop.Barrier = replicationv1.BarrierRequested
	}
	if stop.Barrier == replicationv1.BarrierFrozen {
		// The source is no longer confirmed to be read-only, so the counts cannot be trusted.
		stop.Barrier = replicationv1.BarrierPlaced
	}

	d.Action = PlaceBarrier
	d.markWaiting(replicationv1.ReasonDraining, "waiting for the source to turn read-only")
}

// afterPlaceBarrier handles the result of the action PlaceBarrier.
func (d *decider) afterPlaceBarrier(err error) {
	stop := &d.State.Stop
	switch {
	case err != nil:
		d.Message += ". If the source is dead, annotate this resource with " + replicationv1.ForceStopAnnotation + "=true"
	case stop.Barrier == replicationv1.BarrierRequested:
		stop.Barrier = replicationv1.BarrierPlaced
	case d.obs.sourceIsReadOnly():
		// The source was read-only before this request, so later counts include its last write.
		stop.Barrier = replicationv1.BarrierFrozen
	}
}

// isDrained reports whether the destination has received every write of the source.
func (d *decider) isDrained() bool {
	obs := d.obs
	stage := d.State.Stop.Barrier
	if stage != replicationv1.BarrierFrozen && stage != replicationv1.BarrierComplete {
		return false
	}
	if !obs.barrierCoversAllShards() || !obs.sourceIsReadOnly() {
		return false
	}

	// Two counts of zero mean that nothing has been counted yet, unless there are no shards.
	hasCounts := obs.Barrier.InSync > 0 || obs.Status.TotalShards == 0
	return hasCounts && obs.Barrier.NotInSync == 0
}

// sourceIsReadOnly reports whether the destination confirms that the source is read-only.
func (o *Observation) sourceIsReadOnly() bool {
	return o.BarrierErr == nil && o.Barrier.SourceReadOnly != nil && *o.Barrier.SourceReadOnly
}

// barrierCoversAllShards reports whether every shard has a task. A barrier counts only those that do.
func (o *Observation) barrierCoversAllShards() bool {
	return o.Status.State == syncmaster.Running && o.Status.AssignedShards == o.Status.TotalShards
}

// barrierUnsupported reports whether the syncmaster lacks the barrier call, or the source's mode in its reply.
func (o *Observation) barrierUnsupported() bool {
	if o.BarrierErr != nil {
		return syncmaster.HasStatusCode(o.BarrierErr, http.StatusNotFound)
	}
	return o.Barrier.SourceReadOnly == nil
}

// barrierUnreadable reports whether reading the barrier failed. The status 412 does not count: it
// only says that the destination is not in the right state yet.
func (o *Observation) barrierUnreadable() bool {
	return o.BarrierErr != nil && !syncmaster.HasStatusCode(o.BarrierErr, http.StatusPreconditionFailed)
}
