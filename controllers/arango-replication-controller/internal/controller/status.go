package controller

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/progress"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// pollResult is what status and metrics need from a poll. It is kept until the next one, so it
// leaves out the list of shards, which can be large.
type pollResult struct {
	decision lifecycle.Decision

	// endpoint is the destination's first URL.
	endpoint string
	// answered is true if the destination answered in this poll. lastContact is when it last did.
	answered    bool
	lastContact time.Time

	// active is true if the destination replicates from the expected source.
	active bool
	// failed is true if the destination reports that this resource's replication has failed.
	failed  bool
	summary replicationv1.Synchronization
	// figures is nil unless the destination's status describes this resource's replication.
	figures *progress.Figures
}

func newPollResult(obs *lifecycle.Observation, decision lifecycle.Decision, previousContact time.Time) pollResult {
	result := pollResult{decision: decision, lastContact: previousContact}
	if len(obs.Destination.Endpoints) > 0 {
		result.endpoint = obs.Destination.Endpoints[0]
	}

	status := obs.Status
	if status == nil {
		result.summary.State = progress.StateUnknown
		result.summary.Error = syncmaster.Shorten(decision.Message)
		return result
	}

	result.answered = true
	result.lastContact = obs.Now
	if !decision.StatusIsOurs {
		return result
	}

	// During a deletion, or while the spec's source has a problem, the replication is not configured again.
	// It should then still pull from the source that status.lifecycle records.
	expectedSource := obs.Source.Endpoints
	if obs.Intent.Deleted || obs.Source.Problem != nil {
		expectedSource = decision.State.Source
	}
	result.active = status.State.Active() && syncmaster.Overlap(status.Source, expectedSource)
	result.failed = status.State == syncmaster.Failed
	result.summary = progress.Summarize(status)
	result.figures = new(progress.FiguresOf(status))
	return result
}

// report sets the status and the conditions. The library writes them when the reconcile ends.
func (r *pollResult) report(pass *reconciler.Pass, resource *replication) {
	r.setStatusFields(&resource.Status)
	r.setConfigured(pass)
	r.setStopConditions(pass, resource)

	message := invalidAnnotationNotice(resource) + r.decision.Message
	switch r.decision.Outcome {
	case lifecycle.Ready:
		pass.SetReadyMessage(message)
	case lifecycle.Waiting:
		pass.MarkWaiting(r.decision.Reason, message)
	case lifecycle.Stalled:
		pass.MarkStalled(r.decision.Reason, message)
	case lifecycle.Finalized:
		// The library removes the finalizer of a resource that is neither waiting nor stalled.
	}
}

func (r *pollResult) setStatusFields(status *replicationv1.Status) {
	status.Lifecycle = r.decision.State
	status.Endpoint = r.endpoint
	// The summary can change in every poll. Throttle holds back small changes for a while, to save status writes.
	status.Incoming = progress.Throttle(status.Incoming, r.summary, time.Now())
	// kube-arangodb, the operator that this controller replaces, may have left a count here.
	status.CancelFailures = 0

	status.Phase = ""
	status.Reason = ""
	if r.failed {
		status.Phase = replicationv1.PhaseFailed
		status.Reason = r.decision.Message
	}

	// While the destination answers, this field would change in every poll.
	status.LastContact = nil
	if !r.answered && !r.lastContact.IsZero() {
		status.LastContact = new(metav1.NewTime(r.lastContact.Truncate(time.Second)))
	}
}

func (r *pollResult) setConfigured(pass *reconciler.Pass) {
	decision := r.decision
	// A resource that is in conflict is not configured, whatever the destination would answer.
	inConflict := decision.Reason == common.ReasonConflict

	switch {
	case r.active:
		pass.SetCondition(replicationv1.Configured, true, replicationv1.ReasonActive,
			"the destination pulls from the source")
	case !r.answered && !inConflict:
		pass.SetUnknown(replicationv1.Configured, replicationv1.ReasonNoContact, "the destination has not answered")
	case decision.Outcome == lifecycle.Stalled || decision.Failing:
		// Stalled means that the user has to act. Failing means that this poll met a problem, which may pass by
		// itself. Both are the controller's view, whereas r.failed is a state that the destination reports.
		pass.SetCondition(replicationv1.Configured, false, replicationv1.ReasonInvalid, decision.Message)
	default:
		pass.SetCondition(replicationv1.Configured, false, replicationv1.ReasonInactive,
			"the destination does not pull from the source")
	}
}

// setStopConditions sets the two conditions that appear only during a deletion.
func (r *pollResult) setStopConditions(pass *reconciler.Pass, resource *replication) {
	state := r.decision.State
	intent := intentOf(resource)

	switch {
	case state.Stop.Barrier == replicationv1.BarrierComplete:
		// The barrier is ArangoDB's way to keep the source read-only. It is complete once the destination has
		// caught up.
		pass.SetCondition(replicationv1.EnsuredInSync, true, replicationv1.ReasonConsistent,
			"the destination has all that the source held when it turned read-only")
	case intent.Deleted && intent.EnsureInSync:
		// Consistent is this condition's only reason, whether it is true or false. The status tells the two apart.
		pass.SetCondition(replicationv1.EnsuredInSync, false, replicationv1.ReasonConsistent,
			"the destination is not known to have all that the source holds")
	}

	if state.Step == replicationv1.Forcing {
		pass.SetCondition(replicationv1.Aborted, true, replicationv1.ReasonForced,
			"the stop is forced, and writes may be lost")
	}
}

// reportSuspended clears the status fields that no poll keeps current while spec.suspend is set.
func reportSuspended(pass *reconciler.Pass, resource *replication) {
	status := &resource.Status

	// This goes first, because the lines below overwrite what savedLifecycle reads to tell that kube-arangodb managed
	// the resource: status.phase, and a Configured condition without an observedGeneration.
	status.Lifecycle = savedLifecycle(resource)

	status.Phase = ""
	status.Reason = ""
	status.Incoming = replicationv1.Synchronization{State: progress.StateUnknown}
	pass.SetUnknown(replicationv1.Configured, common.ReasonSuspended,
		"the destination is not asked while spec.suspend is set")
}
