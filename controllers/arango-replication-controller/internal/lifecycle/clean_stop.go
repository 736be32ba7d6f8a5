package lifecycle

import (
	"fmt"
	"time"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// stopCleanly works towards a stop that notifies the source, unless there is a cause to force the
// stop or to give up.
func (d *decider) stopCleanly(owner ownership) {
	obs := d.obs
	active := owner == ownedByUs && obs.Status.State.Active()
	failed := owner == ownedByUs && obs.destinationIs(syncmaster.Failed)

	// A clean stop that can be sent right now gets its chance, even if the controller was down
	// until after the deadline.
	deadline := d.State.Stop.StartedAt.Add(obs.Intent.StopTimeout)
	aboutToSend := active && !d.State.Stop.Sent && d.readyToStop()
	overdue := obs.Now.After(deadline) && !aboutToSend

	d.recordSilence()
	if cause := d.causeToForce(overdue, failed); cause != "" {
		d.enterForcing(cause)
		d.forceStop(owner)
		return
	}
	if overdue && d.hasElapsed(d.State.Stop.DestinationSilentSince, obs.Timing.GiveUpAfter) {
		d.reportUnknownOwner()
		d.abandonStop()
		return
	}

	switch {
	case owner == ownerUnknown:
		d.reportUnknownOwner()
	case failed:
		d.markStalled(replicationv1.ReasonFailed, "the replication has failed, so the destination cannot catch up")
	case !active:
		// The destination is already stopping.
		d.enterStopping()
	case d.readyToStop():
		if obs.Intent.EnsureInSync {
			d.State.Stop.Barrier = replicationv1.BarrierComplete
		}
		d.enterStopping()
		d.sendStop(syncmaster.StopRequest{})
	default:
		d.drain()
	}

	if overdue || failed {
		d.markStopOverdue()
	} else {
		d.appendDeadlineToMessage(deadline)
	}
}

// readyToStop reports whether the destination has caught up as far as the spec asks.
func (d *decider) readyToStop() bool {
	return !d.obs.Intent.EnsureInSync || d.isDrained()
}

func (d *decider) enterStopping() {
	d.enterStep(replicationv1.Stopping)
	d.markWaiting(replicationv1.ReasonStopping, "the destination is stopping, and telling the source")
}

// appendDeadlineToMessage tells the user when a clean stop that is still in time would be forced.
func (d *decider) appendDeadlineToMessage(deadline time.Time) {
	subject := "If the source is dead, the stop"
	if d.obs.Intent.ForceAfterTimeout {
		subject = "The stop"
	}
	d.Message += fmt.Sprintf(". %s is forced at %s, or at once by the annotation %s=true",
		subject, deadline.UTC().Format(time.RFC3339), replicationv1.ForceStopAnnotation)
}

// markStopOverdue asks the user to force or cancel the stop. The clean stop continues meanwhile.
func (d *decider) markStopOverdue() {
	d.stopOverdue = true
	d.PollAfter = d.obs.Timing.WaitingInterval

	// A resource that is already stalled has a more specific reason.
	if d.Outcome != Stalled {
		d.Outcome = Stalled
		d.Reason = replicationv1.ReasonStopOverdue
	}
	d.Message += fmt.Sprintf(". The stop is not forced while the source is alive. Annotate this resource with %s=true "+
		"to stop without the writes that have not arrived, or with %s=true to call the stop off",
		replicationv1.ForceStopAnnotation, replicationv1.OrphanAnnotation)
}
