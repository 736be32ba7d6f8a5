package v1

// The condition types of a replication, besides those in package common.
const (
	// Configured is true while the destination replicates from the source in the spec. It is
	// unknown while the destination does not answer.
	Configured = "Configured"
	// EnsuredInSync is true once, during a deletion, the destination has caught up with the
	// read-only source.
	EnsuredInSync = "EnsuredInSync"
	// Aborted is true once the stop is forced.
	Aborted = "Aborted"
)

// The reasons of Ready that say why a datacenter cannot be used. Package common has more of these:
// InvalidSpec, SecretMissing and SecretInvalid.
const (
	// ReasonDeploymentMissing means that an ArangoDeployment does not exist, or is being deleted.
	ReasonDeploymentMissing = "DeploymentMissing"
	// ReasonSyncDisabled means that an ArangoDeployment runs no syncmasters.
	ReasonSyncDisabled = "SyncDisabled"
	// ReasonDestinationSilent means that the destination gives no usable answer.
	ReasonDestinationSilent = "DestinationSilent"
	// ReasonDestinationRefused means that the destination refuses the credentials, or that its
	// certificate is not trusted.
	ReasonDestinationRefused = "DestinationRefused"
	// ReasonSourceSilent means that a restart waits for a source that does not answer.
	ReasonSourceSilent = "SourceSilent"
	// ReasonSourceRefused means that a restart waits because the source's keyfile or CA does not work.
	ReasonSourceRefused = "SourceRefused"
	// ReasonConfigureFailed means that the request to configure the replication failed.
	ReasonConfigureFailed = "ConfigureFailed"
	// ReasonCallFailed means that another request to a syncmaster failed.
	ReasonCallFailed = "CallFailed"
)

// The reasons of Ready that say why the destination is left alone. Package common adds Conflict.
const (
	// ReasonQueued means that an older resource names the same destination, and is handled first.
	ReasonQueued = "Queued"
	// ReasonOtherSource means that the destination replicates from a different source.
	ReasonOtherSource = "OtherSource"
	// ReasonReversed means that the source replicates from the destination.
	ReasonReversed = "Reversed"
	// ReasonHeld means that a replication was stopped, so the destination may have become a primary.
	ReasonHeld = "Held"
)

// The reasons of Ready that describe the replication.
const (
	// ReasonInitializing means that the destination is starting the replication.
	ReasonInitializing = "Initializing"
	// ReasonSynchronizing means that some shards are not running yet.
	ReasonSynchronizing = "Synchronizing"
	// ReasonFailed means that the destination reports that the replication has failed.
	ReasonFailed = "Failed"
	// ReasonShardsFailed means that some shards have failed.
	ReasonShardsFailed = "ShardsFailed"
	// ReasonResettingShards means that failed shards are being synchronized from the start.
	ReasonResettingShards = "ResettingShards"
	// ReasonRestarting means that the replication is stopped, in order to configure it again.
	ReasonRestarting = "Restarting"
	// ReasonCancelling means that the destination is stopping a replication.
	ReasonCancelling = "Cancelling"
)

// The reasons of Ready during a deletion.
const (
	// ReasonDraining means that the destination has yet to catch up with a read-only source.
	ReasonDraining = "Draining"
	// ReasonStopping means that the destination is stopping cleanly.
	ReasonStopping = "Stopping"
	// ReasonForcing means that the destination is stopping, whether or not it can notify the source.
	ReasonForcing = "Forcing"
	// ReasonThawing means that the source's mode is being set, after a stop that was not clean.
	ReasonThawing = "Thawing"
	// ReasonStopOverdue means that a clean stop has taken longer than its timeout.
	ReasonStopOverdue = "StopOverdue"
	// ReasonBarrierUnsupported means that the syncmaster is too old to confirm that the source is read-only.
	ReasonBarrierUnsupported = "BarrierUnsupported"
)

// The reasons of the other conditions.
const (
	// ReasonActive means that Configured is true.
	ReasonActive = "Active"
	// ReasonInactive means that Configured is false, though nothing is wrong.
	ReasonInactive = "Inactive"
	// ReasonInvalid means that Configured is false because of the problem in its message.
	ReasonInvalid = "Invalid"
	// ReasonNoContact means that Configured is unknown, because the destination has not answered.
	ReasonNoContact = "NoContact"
	// ReasonConsistent is the only reason of EnsuredInSync, whether that is true or false.
	ReasonConsistent = "Consistent"
	// ReasonForced is the reason of Aborted, and of the event that says why a stop is forced.
	ReasonForced = "Forced"
	// ReasonNameTooLong means that Monitored is false, because the name does not fit in a label.
	ReasonNameTooLong = "NameTooLong"
)

// The reasons of the events of a resource that is not being deleted.
const (
	// ReasonAdopted means that the destination was already replicating from the source.
	ReasonAdopted = "Adopted"
	// ReasonReconfigured means that the destination was given the source's new credentials or addresses.
	ReasonReconfigured = "Reconfigured"
	// ReasonRestarted means that a stop was forced, in order to configure the replication again.
	ReasonRestarted = "Restarted"
	// ReasonDestinationChanged means that the spec names another destination than before.
	ReasonDestinationChanged = "DestinationChanged"
	// ReasonStoppedByOthers means that something other than the controller stopped the replication.
	ReasonStoppedByOthers = "StoppedByOthers"
)

// The reasons of the events that say what a deletion did to the replication.
const (
	// ReasonStopped means that it stopped cleanly, after the destination had caught up.
	ReasonStopped = "Stopped"
	// ReasonStoppedUnchecked means that it stopped with no check that the destination had caught up.
	ReasonStoppedUnchecked = "StoppedUnchecked"
	// ReasonStoppedEarlier means that it stopped before a change of sourceReadOnly could take effect.
	ReasonStoppedEarlier = "StoppedEarlier"
	// ReasonStoppedByForce means that a forced stop has finished, and writes may be lost.
	ReasonStoppedByForce = "StoppedByForce"
	// ReasonStopAbandoned means that the controller gave up, and the replication may still be running.
	ReasonStopAbandoned = "StopAbandoned"
	// ReasonOrphaned means that it was left running, as OrphanAnnotation asked.
	ReasonOrphaned = "Orphaned"
	// ReasonNothingToStop means that the resource had no replication, or the destination was inactive.
	ReasonNothingToStop = "NothingToStop"
	// ReasonNothingStopped means that the resource started no replication, but that the destination
	// did not answer and may have one.
	ReasonNothingStopped = "NothingStopped"
	// ReasonNotOurs means that it does not belong to this resource, and was left running.
	ReasonNotOurs = "NotOurs"
	// ReasonDestinationGone means that the destination's ArangoDeployment is gone.
	ReasonDestinationGone = "DestinationGone"
)

// The reasons of the events that say what a deletion did to the source.
const (
	// ReasonBarrierLifted means that the source accepts writes again.
	ReasonBarrierLifted = "BarrierLifted"
	// ReasonReplicationBroken means that the source was made writable directly, which ended the replication.
	ReasonReplicationBroken = "ReplicationBroken"
	// ReasonSourceCleanedUp means that the source has removed its entry for the destination.
	ReasonSourceCleanedUp = "SourceCleanedUp"
	// ReasonSourceModeUnknown means that the controller could not confirm whether the source is read-only.
	ReasonSourceModeUnknown = "SourceModeUnknown"
)
