package lifecycle

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// recoverFromFailure configures a failed replication again, after a delay. If the destination
// refuses that, afterConfigure begins a restart.
func (d *decider) recoverFromFailure() {
	d.enterStep(replicationv1.Failed)
	d.markWaiting(replicationv1.ReasonFailed, "the destination says that the replication has failed, "+
		"so it is configured again; its syncmaster's log says why")

	if d.obs.Source.Problem != nil {
		d.reportProblem(d.obs.Source.Problem)
		return
	}
	if d.timeInStep() < d.obs.Timing.RetryFailedAfter {
		return
	}
	if problem := d.obs.restartBlocker(); problem != nil {
		d.reportProblem(problem)
		return
	}
	d.Action = Configure
}

// enterRestarting moves to the step Restarting. The stop is left to the next poll, in which Observe
// first checks the source.
func (d *decider) enterRestarting() {
	d.enterStep(replicationv1.Restarting)
	d.markWaiting(replicationv1.ReasonRestarting,
		"the replication is stopped and configured again, which leaves the source writable")
}

// stopForRestart stops a replication that the destination cannot change in place. Once the
// destination is inactive, startReplication configures it again.
//
// It places no barrier, because nobody is failing over. It forces the stop, because the old source
// or the old credentials may no longer work.
func (d *decider) stopForRestart() {
	if problem := d.obs.restartBlocker(); problem != nil {
		d.reportProblem(problem)
		return
	}

	// spec.cancellation.sourceReadOnly applies only to a source that is being replaced.
	sourceMode := syncmaster.Writable
	if !d.obs.replicatesFromSpecSource() {
		sourceMode = d.obs.Intent.sourceMode()
	}

	d.enterRestarting()
	d.State.Stop.Sent = true
	d.Action = Stop
	d.stopRequest = syncmaster.StopRequest{
		Force:        true,
		ForceTimeout: d.obs.Timing.NotifySourceTimeout,
		SourceMode:   sourceMode,
	}
}

// restartBlocker returns why the replication must not be started again, or nil. A new start discards
// the destination's data, which is the only copy if the source is dead.
func (o *Observation) restartBlocker() *Problem {
	if syncmaster.IsDenied(o.SourceErr) {
		return &Problem{
			Reason:  replicationv1.ReasonSourceRefused,
			Message: fmt.Sprintf("the replication is left as it is; check the source's keyfile and CA: %s", o.SourceErr),
		}
	}
	if o.SourceErr != nil && !o.Intent.Overwrite {
		return &Problem{
			Reason: replicationv1.ReasonSourceSilent,
			Message: fmt.Sprintf("the replication has to start again, and waits for the source; "+
				"if only the controller cannot reach that, annotate this resource with %s=true: %s",
				replicationv1.OverwriteAnnotation, o.SourceErr),
		}
	}
	return nil
}
