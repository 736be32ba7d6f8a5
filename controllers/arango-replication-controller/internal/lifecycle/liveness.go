package lifecycle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// sourceIsDead reports whether both the controller and the destination have had nothing from the
// source for long enough. The controller alone cannot tell, since it may have no route to the source.
func (d *decider) sourceIsDead() bool {
	obs := d.obs
	if obs.Status == nil {
		return false
	}

	limit := obs.sourceDeadAfter()
	silentToDestination := obs.Now.Sub(obs.Status.LastMessage()) >= limit
	silentToController := d.hasElapsed(d.State.Stop.SourceSilentSince, limit)
	return silentToDestination && silentToController
}

// sourceDeadAfter returns how long the source must have been silent to count as dead.
func (o *Observation) sourceDeadAfter() time.Duration {
	if o.Source.DeploymentGone {
		// Such a source will not come back, but its pods may still be serving for a moment.
		return min(o.Timing.NotifySourceTimeout, o.Intent.StopTimeout)
	}
	return min(o.Timing.SourceDeadAfter, o.Intent.StopTimeout)
}

// mayForceSoon reports whether a clean stop has come to the point where it matters if the source is
// alive. Until then the source is not asked, because an unreachable one would slow down every poll.
func (o *Observation) mayForceSoon(state replicationv1.Lifecycle) bool {
	if !o.Intent.Deleted || state.Stop.StartedAt.IsZero() {
		return false
	}
	if o.Intent.ForceStop || o.Intent.Orphan || state.Step == replicationv1.Forcing {
		return false
	}
	if o.destinationIs(syncmaster.Failed) || o.Source.DeploymentGone {
		return true
	}

	// Begin early enough that a source which never answers counts as dead at the deadline.
	askFrom := state.Stop.StartedAt.Add(o.Intent.StopTimeout - o.sourceDeadAfter())
	return !o.Now.Before(askFrom)
}

// recordSilence saves since when each datacenter has not answered the controller.
func (d *decider) recordSilence() {
	obs := d.obs
	stop := &d.State.Stop

	sourceSilent := obs.SourceAsked && !syncmaster.WasAnswered(obs.SourceErr)
	stop.SourceSilentSince = d.silentSince(stop.SourceSilentSince, sourceSilent)

	destinationSilent := obs.Status == nil
	stop.DestinationSilentSince = d.silentSince(stop.DestinationSilentSince, destinationSilent)
}

// silentSince returns when the current silence began, or the zero time if there is none.
func (d *decider) silentSince(saved metav1.Time, silent bool) metav1.Time {
	if !silent {
		return metav1.Time{}
	}
	if saved.IsZero() {
		return d.timestamp()
	}
	return saved
}

// hasElapsed reports whether since is set, and is at least duration ago.
func (d *decider) hasElapsed(since metav1.Time, duration time.Duration) bool {
	return !since.IsZero() && d.obs.Now.Sub(since.Time) >= duration
}
