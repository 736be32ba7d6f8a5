package lifecycle

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// grace is how long the source must have been silent to count as dead.
func (v *View) grace() time.Duration {
	if v.Source.Gone {
		return min(v.TellSource, v.Timeout)
	}
	return min(v.Grace, v.Timeout)
}

// mayForceSoon reports whether it matters yet if the source is alive. Until then it is not
// asked, since a source that the controller cannot reach would slow down every turn.
func (v *View) mayForceSoon(state replicationv1.Lifecycle) bool {
	if !v.Deleted || v.Force || v.Orphan || state.Stop.StartedAt.IsZero() || state.Step == replicationv1.Forcing {
		return false
	}
	failed := v.Status != nil && v.Status.State == syncmaster.Failed
	graceBegins := state.Stop.StartedAt.Add(v.Timeout - v.grace())
	return failed || v.Source.Gone || !v.Now.Before(graceBegins)
}

// noteSilence records since when each side has not answered.
func (m *machine) noteSilence() {
	view, stop := m.view, &m.State.Stop
	sourceSilent := view.SourceAsked && !syncmaster.Reached(view.SourceErr)
	stop.SourceSilentSince = m.since(stop.SourceSilentSince, sourceSilent)
	stop.DestinationSilentSince = m.since(stop.DestinationSilentSince, view.Status == nil)
}

func (m *machine) since(recorded metav1.Time, holds bool) metav1.Time {
	switch {
	case !holds:
		return metav1.Time{}
	case recorded.IsZero():
		return m.stamp()
	}
	return recorded
}

func (m *machine) silentFor(since metav1.Time, duration time.Duration) bool {
	return !since.IsZero() && m.view.Now.Sub(since.Time) >= duration
}

// sourceDead needs the destination's word too, since the controller may have no way to the source.
func (m *machine) sourceDead() bool {
	view := m.view
	if view.Status == nil || view.Now.Sub(view.Status.LastHeard()) < view.grace() {
		return false
	}
	return m.silentFor(m.State.Stop.SourceSilentSince, view.grace())
}

// causeToForce says why the stop is forced, or returns "". Forcing drops what has not
// arrived, so it takes the user's word, or a source from which no more can arrive.
func (m *machine) causeToForce(overdue, failed bool) string {
	view := m.view
	switch {
	case view.Force:
		return replicationv1.ForceStopAnnotation + " asks for it"
	case overdue && view.ForceAfterTimeout:
		return fmt.Sprintf("it has not stopped cleanly within %s, and spec.cancellation.forceAfterTimeout is set",
			view.Timeout)
	case failed && !view.EnsureInSync:
		return "the replication has failed, and spec.cancellation.ensureInSync is false"
	case !m.sourceDead():
		return ""
	case view.Source.Gone:
		return "the source's ArangoDeployment is gone"
	case failed:
		return fmt.Sprintf("the replication has failed, and the source has been silent for %s", view.grace())
	case overdue:
		return fmt.Sprintf("it has not stopped cleanly within %s, and the source has been silent for %s",
			view.Timeout, view.grace())
	}
	return ""
}

// announceDeadline adds to the message what ends a clean stop that is still in time.
func (m *machine) announceDeadline(deadline time.Time) {
	subject := "If the source is dead, the stop"
	if m.view.ForceAfterTimeout {
		subject = "The stop"
	}
	m.Message += fmt.Sprintf(". %s is forced at %s, or at once by the annotation %s=true",
		subject, deadline.UTC().Format(time.RFC3339), replicationv1.ForceStopAnnotation)
}

// stallOverdue asks a person to choose. The clean stop goes on meanwhile.
func (m *machine) stallOverdue() {
	m.overdue, m.Again = true, m.view.Moving
	if m.Verdict != Stalled {
		m.Verdict, m.Reason = Stalled, "StopOverdue"
	}
	m.Message += fmt.Sprintf(". The stop is not forced while the source is alive. Annotate this resource with %s=true "+
		"to stop without the writes that have not arrived, or with %s=true to call the stop off",
		replicationv1.ForceStopAnnotation, replicationv1.OrphanAnnotation)
}
