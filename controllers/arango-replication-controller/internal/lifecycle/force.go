package lifecycle

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// causeToForce returns why the stop has to be forced, or "" if it must not be. Forcing loses the
// writes that have not arrived, so either the user has to accept that, or the source has to be dead.
func (d *decider) causeToForce(overdue, failed bool) string {
	obs := d.obs
	intent := obs.Intent

	switch {
	case intent.ForceStop:
		return replicationv1.ForceStopAnnotation + " asks for it"
	case overdue && intent.ForceAfterTimeout:
		return fmt.Sprintf("it has not stopped cleanly within %s, and spec.cancellation.forceAfterTimeout is set",
			intent.StopTimeout)
	case failed && !intent.EnsureInSync:
		return "the replication has failed, and spec.cancellation.ensureInSync is false"
	}

	if !d.sourceIsDead() {
		return ""
	}
	switch {
	case obs.Source.DeploymentGone:
		return "the source's ArangoDeployment is gone"
	case failed:
		return fmt.Sprintf("the replication has failed, and the source has been silent for %s", obs.sourceDeadAfter())
	case overdue:
		return fmt.Sprintf("it has not stopped cleanly within %s, and the source has been silent for %s",
			intent.StopTimeout, obs.sourceDeadAfter())
	default:
		return ""
	}
}

// enterForcing moves to the step Forcing, and warns of what may be lost.
func (d *decider) enterForcing(cause string) {
	loss := "Writes that the destination has not received may be lost"
	if d.State.Stop.Barrier == replicationv1.BarrierComplete {
		loss = "The destination had caught up, but writes may be lost if the source has taken any since"
	}
	d.addWarning(replicationv1.ReasonForced, "Forcing the stop, because %s. %s", cause, loss)
	d.enterStep(replicationv1.Forcing)
}

// forceStop sends a forced stop, and then waits a limited time for the destination to turn inactive.
func (d *decider) forceStop(owner ownership) {
	obs := d.obs
	d.markWaiting(replicationv1.ReasonForcing, "the destination is stopping, whether or not it can tell the source")

	if owner == ownedByUs {
		// A forced stop that is in progress is not repeated: that could restart its wait for the source.
		inProgress := d.State.Stop.ForceAccepted && !obs.Status.State.Active()
		if !inProgress {
			d.State.Stop.ForceAccepted = false
			d.sendStop(syncmaster.StopRequest{Force: true, ForceTimeout: obs.Timing.NotifySourceTimeout})
			return
		}
	}

	if owner == ownerUnknown {
		d.reportUnknownOwner()
		d.Message += fmt.Sprintf(". The annotation %s=true lets go without stopping", replicationv1.OrphanAnnotation)
	}
	if d.timeInStep() >= obs.Timing.GiveUpAfter {
		d.abandonStop()
	}
}

// afterForcedStop handles the result of the action Stop in the step Forcing.
func (d *decider) afterForcedStop(err error) {
	accepted := err == nil
	d.State.Stop.ForceAccepted = accepted

	// An accepted stop gets more time to take effect. But a destination that accepts every stop and
	// keeps replicating must not block the deletion for ever.
	limit := d.obs.Timing.GiveUpAfter
	if accepted {
		limit *= 2
	}
	if d.timeInStep() >= limit {
		d.abandonStop()
	}
}
