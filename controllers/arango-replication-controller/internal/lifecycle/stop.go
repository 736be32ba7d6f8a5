package lifecycle

import (
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// stopReplication decides for a resource that is being deleted.
//
// While both datacenters are alive, it waits without a limit for a clean stop or for the user. Every
// other path reaches Finalized in bounded time, because Forcing and Thawing both give up.
func (d *decider) stopReplication() {
	obs := d.obs
	owner := obs.ownership(d.State)
	if obs.Competitor.Pending {
		owner = ownerUnknown
	}

	if d.hasNoReplication(owner) {
		d.finalizeWithoutReplication()
		return
	}
	if d.State.Stop.StartedAt.IsZero() {
		d.recordStopStart()
	}
	if owner == ownedByUs {
		d.recordOwnership()
	}

	// With a competitor, an inactive destination is the result of our stop only if we sent one.
	hasStopped := owner == noReplication && (!obs.Competitor.exists() || d.State.Stop.Sent)
	belongsToOther := owner == ownedByOther || (obs.Competitor.exists() && !obs.Competitor.Pending)

	switch {
	case d.State.Step == replicationv1.Thawing:
		d.thaw(owner)
	case hasStopped:
		d.finishStop()
	case obs.Intent.Orphan:
		d.addEvent(replicationv1.ReasonOrphaned,
			"The replication is left as it is, as %s asks", replicationv1.OrphanAnnotation)
		d.leaveReplication()
	case obs.Destination.DeploymentGone:
		d.addEvent(replicationv1.ReasonDestinationGone,
			"The destination's ArangoDeployment is gone, so there is nothing to stop")
		d.leaveReplication()
	case belongsToOther:
		d.addEvent(replicationv1.ReasonNotOurs, "The destination's replication is another's, and is left as it is")
		d.leaveReplication()
	case d.State.Step == replicationv1.Forcing:
		d.forceStop(owner)
	default:
		d.stopCleanly(owner)
	}
}

// hasNoReplication reports whether the resource has neither started nor adopted a replication.
func (d *decider) hasNoReplication(owner ownership) bool {
	switch d.State.Step {
	case replicationv1.Held:
		return true
	case "":
		// A resource that was created to adopt a replication may be deleted before it has done so.
		mayAdopt := owner == ownedByUs || (owner == ownerUnknown && d.obs.Intent.ForceStop)
		return !mayAdopt
	default:
		return false
	}
}

// finalizeWithoutReplication ends the deletion of a resource that has nothing to stop. It warns if
// the user may expect a stop, and the destination could not be checked.
func (d *decider) finalizeWithoutReplication() {
	obs := d.obs
	d.Outcome = Finalized

	mayExpectStop := !obs.Competitor.exists() && !obs.Intent.Orphan && !obs.Destination.DeploymentGone
	if mayExpectStop && obs.Status == nil {
		d.addWarning(replicationv1.ReasonNothingStopped,
			"This resource started no replication. The destination did not answer, and may have one all the same")
		return
	}
	d.addEvent(replicationv1.ReasonNothingToStop, "This resource has no replication")
}

// recordStopStart starts the clock of the timeout. It also clears what a restart has left in State.Stop.
func (d *decider) recordStopStart() {
	d.State.Stop = replicationv1.Stop{StartedAt: d.timestamp()}
	if d.State.Step == replicationv1.Inherited {
		// kube-arangodb may have placed a barrier, and kept no record of that.
		d.State.Stop.Barrier = replicationv1.BarrierRequested
	}
}

// sendStop makes request the action of this decision, with the source's mode that the spec asks for.
func (d *decider) sendStop(request syncmaster.StopRequest) {
	request.SourceMode = d.obs.Intent.sourceMode()
	d.State.Stop.Sent = true
	d.State.Stop.SourceMode = string(request.SourceMode)
	d.Action = Stop
	d.stopRequest = request
}

// afterStop handles the result of the action Stop. For a clean stop there is nothing to record: the
// next poll shows whether it took effect.
func (d *decider) afterStop(err error) {
	switch {
	case d.State.Step == replicationv1.Forcing:
		d.afterForcedStop(err)
	case d.State.Step == replicationv1.Restarting && err == nil:
		d.addWarning(replicationv1.ReasonRestarted,
			"Forced a stop, to configure the replication again. The destination is no whole copy until it has caught up")
	}
}

// finishStop reports how the replication stopped, once the destination is inactive.
func (d *decider) finishStop() {
	obs := d.obs
	stop := &d.State.Stop
	d.StatusIsOurs = true
	stop.Finished = true

	forced := d.State.Step == replicationv1.Forcing || obs.Status.Aborted
	if stop.Sent && !forced {
		// The destination has notified the source, which is therefore in the mode that was sent.
		d.reportCleanStop()
		d.Outcome = Finalized
		return
	}

	if stop.Sent {
		d.addWarning(replicationv1.ReasonStoppedByForce, "The replication has stopped, and writes may be lost. "+
			"If the source was not told, it keeps an entry that `arangosync abort outgoing sync` clears")
	} else {
		d.addEvent(replicationv1.ReasonNothingToStop,
			"The destination is inactive, so no stop was sent, and spec.cancellation.sourceReadOnly has no effect")
	}

	// The source may not know of the stop.
	mayHaveBarrier := stop.Barrier != ""
	shouldTurnReadOnly := stop.Sent && obs.Intent.SourceReadOnly
	if mayHaveBarrier || shouldTurnReadOnly || obs.Intent.CleanUpSource {
		d.enterThawing()
		return
	}
	d.Outcome = Finalized
}

func (d *decider) reportCleanStop() {
	stop := d.State.Stop
	switch {
	case stop.SourceMode != string(d.obs.Intent.sourceMode()):
		d.addWarning(replicationv1.ReasonStoppedEarlier, "The replication has stopped. "+
			"spec.cancellation.sourceReadOnly changed too late, and the source's mode is %s", stop.SourceMode)
	case stop.Barrier != replicationv1.BarrierComplete:
		d.addEvent(replicationv1.ReasonStoppedUnchecked, "The replication has stopped, "+
			"with no check that the destination had caught up. The source was asked for the mode %s", stop.SourceMode)
	default:
		d.addEvent(replicationv1.ReasonStopped,
			"The replication has stopped after the destination caught up, and the source's mode is %s", stop.SourceMode)
	}
}

// abandonStop gives up on the stop. Its warning quotes the current message as the cause.
func (d *decider) abandonStop() {
	d.addWarning(replicationv1.ReasonStopAbandoned,
		"Gave up stopping the replication, which may still run; stop it with `arangosync abort sync`. Last: %s",
		d.Message)
	d.leaveReplication()
}

// leaveReplication ends a deletion although the replication has not been seen to stop. If a barrier
// may be keeping the source read-only, that is lifted first.
func (d *decider) leaveReplication() {
	stop := d.State.Stop
	d.Failing = false

	// If a failover may have gone through, a writable source would be a second primary.
	stillRunning := d.StatusIsOurs && d.obs.Status.State.Active()
	mayHaveFailedOver := stop.Sent && d.obs.Intent.SourceReadOnly && !stillRunning

	if stop.Barrier != "" && !mayHaveFailedOver {
		d.enterThawing()
		return
	}
	d.Outcome = Finalized
}
