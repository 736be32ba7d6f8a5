package lifecycle

import (
	"net/http"
	"strings"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// runReplication decides for a resource that is not being deleted.
func (d *decider) runReplication() {
	obs := d.obs
	if !obs.Intent.Overwrite {
		// The annotation has been removed, so it counts the next time that it is set.
		d.State.OverwriteSpent = false
	}

	if obs.Competitor.Pending {
		d.reportUnknownOwner()
		return
	}
	if obs.Competitor.exists() {
		d.hold()
		d.markStalled(common.ReasonConflict,
			"%s has this destination; delete this resource, which leaves that replication alone", obs.Competitor.Name)
		return
	}

	owner := obs.ownership(d.State)
	if owner == ownerUnknown {
		d.reportUnknownOwner()
		return
	}
	if owner != ownedByUs && d.isReversed() {
		d.markStalled(replicationv1.ReasonReversed, "the destination feeds the source; undo the edit, "+
			"or stop that replication and clear its entry with `arangosync abort outgoing sync`")
		return
	}

	if obs.destinationIs(syncmaster.Inactive) {
		d.holdIfFailedOver()
	}
	if !obs.OwnsDestination(d.State) {
		d.dropOwnership()
	}

	switch {
	case obs.destinationIs(syncmaster.Inactive):
		d.startReplication()
	case owner == ownedByUs:
		d.maintainReplication()
	case obs.destinationIs(syncmaster.Cancelling):
		d.hold()
		d.markWaiting(replicationv1.ReasonCancelling, "the destination is stopping another replication")
	default:
		d.hold()
		d.markStalled(replicationv1.ReasonOtherSource, "the destination replicates from %q; delete this resource, "+
			"or annotate it with %s=<that URL> to have its data overwritten",
			strings.Join(obs.Status.Source, ", "), replicationv1.ReplaceSourceAnnotation)
	}
}

// isReversed reports whether the destination in the spec is really the primary, and the source its
// copy. Configuring would then overwrite the primary.
func (d *decider) isReversed() bool {
	destinationWasOurSource := syncmaster.Overlap(d.obs.DestinationURLs, d.State.Source)
	_, destinationFeedsSource := findOutgoing(d.obs.Status.Outgoing, d.obs.Source.Endpoints)
	return destinationWasOurSource || destinationFeedsSource
}

// findOutgoing returns the entry for the datacenter that has one of those URLs.
func findOutgoing(entries []syncmaster.Outgoing, urls []string) (syncmaster.Outgoing, bool) {
	for _, entry := range entries {
		if syncmaster.Overlap(entry.Endpoints, urls) {
			return entry, true
		}
	}
	return syncmaster.Outgoing{}, false
}

// startReplication configures an inactive destination, unless the resource is Held.
func (d *decider) startReplication() {
	obs := d.obs
	d.StatusIsOurs = true

	held := d.State.Step == replicationv1.Held
	mayOverwrite := obs.Intent.Overwrite && !d.State.OverwriteSpent
	if held && !mayOverwrite {
		d.reportHeld()
		return
	}

	if obs.Source.Problem != nil {
		if !held {
			// Nothing is running and nothing can be started, so there is nothing to own.
			d.State = replicationv1.Lifecycle{}
		}
		d.reportProblem(obs.Source.Problem)
		return
	}

	d.enterStep(replicationv1.Configuring)
	d.State.Source = syncmaster.Union(obs.Source.Endpoints)
	d.State.Destination = obs.DestinationURLs
	d.State.Configuration = obs.configurationHash()
	d.State.Stop = replicationv1.Stop{}
	d.Action = Configure
}

// afterConfigure handles the result of the action Configure.
func (d *decider) afterConfigure(err error) {
	// With this status, the destination refuses to change a replication that it already has.
	needsRestart := syncmaster.HasStatusCode(err, http.StatusPreconditionFailed) &&
		d.State.Step != replicationv1.Configuring
	if needsRestart {
		d.Failing = false
		d.enterRestarting()
		return
	}
	if err != nil {
		d.Reason = replicationv1.ReasonConfigureFailed
		return
	}

	d.State.Configuration = d.obs.configurationHash()
	if d.State.Step == replicationv1.Replicating {
		d.addEvent(replicationv1.ReasonReconfigured,
			"Sent the source's new credentials or addresses to the destination")
		return
	}

	// From this step on, an inactive destination means that someone has stopped the replication.
	d.enterStep(replicationv1.Replicating)
	d.markWaiting(replicationv1.ReasonInitializing, "the destination is %s", syncmaster.Initializing)
}

// maintainReplication keeps a replication that belongs to this resource in line with the spec.
func (d *decider) maintainReplication() {
	obs := d.obs
	adopting := len(d.State.Destination) == 0
	sameSource := obs.replicatesFromSpecSource()
	if adopting && sameSource {
		d.addEvent(replicationv1.ReasonAdopted, "The destination already replicates from the source")
	}

	d.recordOwnership()
	d.State.OverwriteSpent = false
	if d.State.Configuration == "" {
		// No call shows which credentials a destination has, so assume that it has the current ones.
		d.State.Configuration = obs.configurationHash()
	}

	if obs.destinationIs(syncmaster.Cancelling) {
		// In the step Replicating, the resource becomes Held when this stop has finished.
		if adopting || d.State.Step == replicationv1.Configuring {
			d.enterStep(replicationv1.Replicating)
		}
		d.markWaiting(replicationv1.ReasonCancelling, "the destination is stopping the replication")
		return
	}

	// No stop of ours is in effect, so any stop that is seen from here on is someone else's.
	d.State.Stop.Sent = false

	sourceUsable := obs.Source.Problem == nil
	outdated := sourceUsable && d.State.Configuration != obs.configurationHash()
	failed := obs.destinationIs(syncmaster.Failed)
	needsChange := outdated || failed || !sameSource

	switch {
	case sourceUsable && needsChange && d.State.Step == replicationv1.Restarting:
		d.stopForRestart()
	case failed:
		d.recoverFromFailure()
	case sourceUsable && !sameSource:
		d.enterRestarting()
	default:
		d.enterStep(replicationv1.Replicating)
		d.reportProgress()
		if outdated {
			d.Action = Configure
		}
	}
}

// reportProgress sets the outcome for a replication that is active. The messages have no counts,
// because each change of a message is a status write.
func (d *decider) reportProgress() {
	status := d.obs.Status
	switch {
	case d.obs.Source.Problem != nil:
		d.reportProblem(d.obs.Source.Problem)
	case len(status.FailedShards()) > 0:
		d.handleFailedShards()
	case status.AllInSync():
		d.PollAfter = d.obs.Timing.ReadyInterval
		d.setOutcome(Ready, common.ReasonReady, "every shard replicates from "+strings.Join(status.Source, ", "))
	case status.State == syncmaster.Initializing:
		d.markWaiting(replicationv1.ReasonInitializing, "the destination is %s", status.State)
	default:
		d.markWaiting(replicationv1.ReasonSynchronizing,
			"not every shard is running yet; see status.incoming-synchronization")
	}
}

// handleFailedShards resets the failed shards if the spec allows that, and otherwise reports them.
func (d *decider) handleFailedShards() {
	if !d.obs.Intent.ResetFailedShards {
		d.markStalled(replicationv1.ReasonShardsFailed, "shards have failed; "+
			"see status.incoming-synchronization.databases, and set spec.resetFailedShards to start them afresh")
		return
	}

	d.Action = ResetShards
	// Back off, so that a shard that keeps failing is reset less and less often.
	d.Failing = true
	d.markWaiting(replicationv1.ReasonResettingShards, "shards have failed, and are started afresh")
}
