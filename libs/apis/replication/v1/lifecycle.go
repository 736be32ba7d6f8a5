package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Step is a state of the controller's state machine. It is empty until the resource has
// configured or adopted a replication.
type Step string

// The steps of a resource that is not being deleted.
const (
	// Inherited means that kube-arangodb managed the resource, and that the destination has not
	// yet told this controller what it replicates.
	Inherited Step = "Inherited"
	// Held means that the controller starts no replication until the user asks for one, because
	// the destination may have become the primary datacenter.
	Held Step = "Held"
	// Configuring means that the request to start the replication is being sent.
	Configuring Step = "Configuring"
	// Replicating means that the destination has accepted the replication.
	Replicating Step = "Replicating"
	// Failed means that the destination reports that the replication has failed.
	Failed Step = "Failed"
	// Restarting means that the replication is stopped, in order to configure it again.
	Restarting Step = "Restarting"
)

// The steps of a resource that is being deleted.
const (
	// Draining means that the source is made read-only, so that the destination can catch up.
	Draining Step = "Draining"
	// Stopping means that the destination is asked to stop cleanly.
	Stopping Step = "Stopping"
	// Forcing means that the destination is asked to stop even if it cannot notify the source.
	Forcing Step = "Forcing"
	// Thawing means that the source is made writable or read-only, after a stop that was not clean.
	Thawing Step = "Thawing"
)

// BarrierStage is the progress of a synchronization barrier. A barrier is how ArangoDB makes the
// source read-only and counts the shards that have caught up with it.
type BarrierStage string

// The stages of a barrier, in order.
const (
	// BarrierRequested is saved before the first request, so from here on the source may be read-only.
	BarrierRequested BarrierStage = "Requested"
	// BarrierPlaced means that the destination has accepted the request.
	BarrierPlaced BarrierStage = "Placed"
	// BarrierFrozen means that the barrier was placed again after the source turned read-only.
	// Only then do its counts include the source's last write.
	BarrierFrozen BarrierStage = "Frozen"
	// BarrierComplete means that every shard has caught up.
	BarrierComplete BarrierStage = "Complete"
	// BarrierStuck means that the destination keeps failing to lift the barrier.
	BarrierStuck BarrierStage = "Stuck"
)

// Lifecycle is the whole state of the controller's state machine.
type Lifecycle struct {
	// step is Inherited, Held, Configuring, Replicating, Failed or Restarting. During a
	// deletion it is Draining, Stopping, Forcing or Thawing.
	// +optional
	Step Step `json:"step,omitempty"`

	// since is when the step began.
	// +optional
	Since metav1.Time `json:"since,omitzero"`

	// source lists the URLs of the source whose replication this resource configured or adopted.
	// +optional
	// +listType=atomic
	Source []string `json:"source,omitempty"`

	// destination lists the URLs of the destination that this resource owns. No other
	// resource can manage that destination.
	// +optional
	// +listType=atomic
	Destination []string `json:"destination,omitempty"`

	// configuration is a hash of the source's URLs and certificates that the destination
	// was given. It shows when they have to be sent again.
	// +optional
	Configuration string `json:"configuration,omitempty"`

	// overwriteSpent is true if the annotation flotilla.dev/overwrite was already set when the
	// resource became Held. The annotation then has no effect until it is removed and set again.
	// +optional
	OverwriteSpent bool `json:"overwriteSpent,omitempty"`

	// stop is the progress of stopping the replication.
	// +optional
	Stop Stop `json:"stop,omitzero"`
}

// Stop is the progress of stopping a replication.
type Stop struct {
	// startedAt is when the controller saw the deletion. The timeout counts from then.
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`

	// sourceSilentSince is when the source stopped answering the controller.
	// +optional
	SourceSilentSince metav1.Time `json:"sourceSilentSince,omitzero"`

	// destinationSilentSince is when the destination stopped answering the controller.
	// +optional
	DestinationSilentSince metav1.Time `json:"destinationSilentSince,omitzero"`

	// barrier is the progress of making the source read-only: Requested, Placed, Frozen,
	// Complete or Stuck. While it is empty, the controller has not asked for that.
	// +optional
	Barrier BarrierStage `json:"barrier,omitempty"`

	// sent is true if the stop request may have reached the destination. It is saved just
	// before the request is first sent.
	// +optional
	Sent bool `json:"sent,omitempty"`

	// sourceMode is the mode that the stop request asked for the source: default, which
	// is writable, or readonly.
	// +optional
	SourceMode string `json:"sourceMode,omitempty"`

	// forceAccepted is true once the destination has accepted a forced stop.
	// +optional
	ForceAccepted bool `json:"forceAccepted,omitempty"`

	// finished is true once the destination has reported that it is inactive.
	// +optional
	Finished bool `json:"finished,omitempty"`
}
