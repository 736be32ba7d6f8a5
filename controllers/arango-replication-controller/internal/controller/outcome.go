package controller

import (
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/progress"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// outcome is what a turn found, without the list of shards.
type outcome struct {
	lifecycle.Decision
	endpoint string
	// answered is true if the destination did, and contact is when it last had.
	answered bool
	contact  time.Time
	// active is true if it pulls from the source in the spec.
	active, failed bool
	incoming       replicationv1.Synchronization
	// figures is nil unless they are this resource's.
	figures *progress.Figures
}

func newOutcome(view *lifecycle.View, decision lifecycle.Decision, contact time.Time) outcome {
	o := outcome{Decision: decision, contact: contact, answered: view.Status != nil}
	if len(view.Destination.Endpoints) > 0 {
		o.endpoint = view.Destination.Endpoints[0]
	}
	if !o.answered {
		o.incoming = replicationv1.Synchronization{State: progress.Unknown, Error: syncmaster.Clip(decision.Message)}
		return o
	}
	o.contact = view.Now
	if decision.Ours {
		wanted := view.Source.Endpoints
		if view.Deleted || view.Source.Problem != nil {
			wanted = decision.State.Source
		}
		o.active = view.Status.State.Active() && syncmaster.Overlap(view.Status.Source, wanted)
		o.failed = view.Status.State == syncmaster.Failed
		o.incoming, o.figures = progress.Summarize(view.Status), new(progress.Count(view.Status))
	}
	return o
}

func (o *outcome) report(pass *reconciler.Pass, resource *replication) {
	status := &resource.Status
	status.Lifecycle, status.Endpoint, status.CancelFailures = o.State, o.endpoint, 0
	status.Incoming = progress.Update(status.Incoming, o.incoming, time.Now())
	status.Phase, status.Reason, status.LastContact = "", "", nil
	if o.failed {
		status.Phase, status.Reason = replicationv1.PhaseFailed, o.Message
	}
	if !o.answered && !o.contact.IsZero() {
		status.LastContact = new(metav1.NewTime(o.contact.Truncate(time.Second)))
	}
	o.reportConfigured(pass)
	o.reportStop(pass, resource)

	switch message := misspelt(resource) + o.Message; o.Verdict {
	case lifecycle.Ready:
		pass.SetReadyMessage(message)
	case lifecycle.Waiting:
		pass.MarkWaiting(o.Reason, message)
	case lifecycle.Stalled:
		pass.MarkStalled(o.Reason, message)
	case lifecycle.Released:
	}
}

func (o *outcome) reportConfigured(pass *reconciler.Pass) {
	switch {
	case o.active:
		pass.SetCondition(replicationv1.Configured, true, "Active", "the destination pulls from the source")
	case !o.answered && o.Reason != lifecycle.ReasonConflict:
		pass.SetUnknown(replicationv1.Configured, "NoContact", "the destination has not answered")
	case o.Verdict == lifecycle.Stalled || o.Fault:
		pass.SetCondition(replicationv1.Configured, false, "Invalid", o.Message)
	default:
		pass.SetCondition(replicationv1.Configured, false, "Inactive", "the destination does not pull from the source")
	}
}

func (o *outcome) reportStop(pass *reconciler.Pass, resource *replication) {
	switch {
	case o.State.Stop.Barrier == replicationv1.BarrierComplete:
		pass.SetCondition(replicationv1.EnsuredInSync, true, "Consistent", "the destination has all that the source held when it turned read-only")
	case resource.DeletionTimestamp != nil && wishOf(resource).EnsureInSync:
		pass.SetCondition(replicationv1.EnsuredInSync, false, "Consistent", "the destination is not known to have all that the source holds")
	}
	if o.State.Step == replicationv1.Forcing {
		pass.SetCondition(replicationv1.Aborted, true, "Forced", "the stop is forced, and writes may be lost")
	}
}

func suspend(pass *reconciler.Pass, resource *replication) {
	status := &resource.Status
	status.Lifecycle, status.Phase, status.Reason = startingState(resource), "", ""
	status.Incoming = replicationv1.Synchronization{State: progress.Unknown}
	pass.SetUnknown(replicationv1.Configured, "Suspended", "the destination is not asked while spec.suspend is set")
}

// misspelt tells of an annotation that does nothing, which nobody should find out in a disaster.
func misspelt(resource *replication) string {
	for _, name := range []string{replicationv1.ForceStopAnnotation, replicationv1.OrphanAnnotation, replicationv1.OverwriteAnnotation} {
		if value, set := resource.Annotations[name]; set {
			if _, err := strconv.ParseBool(value); err != nil {
				return fmt.Sprintf("the annotation %s is ignored, since %.40q is neither true nor false; ", name, value)
			}
		}
	}
	return ""
}
