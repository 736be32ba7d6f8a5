package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Step is where a replication is in its life. It is empty while the resource has none.
type Step string

// The steps of a resource that exists, and from Draining on of a deleted one.
const (
	// Inherited is a resource of kube-arangodb whose destination has yet to answer.
	Inherited Step = "Inherited"
	// Held starts no replication unasked, since the destination may have been failed over to.
	Held        Step = "Held"
	Configuring Step = "Configuring"
	Replicating Step = "Replicating"
	Failed      Step = "Failed"
	// Restarting stops a replication in order to configure it again.
	Restarting Step = "Restarting"
	// Draining lets the destination catch up with a read-only source.
	Draining Step = "Draining"
	Stopping Step = "Stopping"
	Forcing  Step = "Forcing"
	// Thawing sees to the source's mode after a stop that did not.
	Thawing Step = "Thawing"
)

// BarrierStage is how far the barrier is that makes the source read-only.
type BarrierStage string

// The stages of a barrier, in order.
const (
	// BarrierRequested is recorded before the first call, so the source may be read-only.
	BarrierRequested BarrierStage = "Requested"
	BarrierPlaced    BarrierStage = "Placed"
	// BarrierFrozen was placed again once the source was read-only, so its counts are fresh.
	BarrierFrozen   BarrierStage = "Frozen"
	BarrierComplete BarrierStage = "Complete"
	// BarrierStuck is one that the destination fails to lift.
	BarrierStuck BarrierStage = "Stuck"
)

// Lifecycle is the whole state of the controller's state machine.
type Lifecycle struct {
	// step is Inherited, Held, Configuring, Replicating, Failed or Restarting, and after
	// deletion Draining, Stopping, Forcing or Thawing.
	// +optional
	Step Step `json:"step,omitempty"`

	// since is when the step began.
	// +optional
	Since metav1.Time `json:"since,omitzero"`

	// source holds the URLs of the source that this resource configured or adopted.
	// It stops no other.
	// +optional
	// +listType=atomic
	Source []string `json:"source,omitempty"`

	// destination holds the URLs of the destination that this resource has claimed.
	// +optional
	// +listType=atomic
	Destination []string `json:"destination,omitempty"`

	// configuration is a digest of the source's URLs and certificates, as the
	// destination has them.
	// +optional
	Configuration string `json:"configuration,omitempty"`

	// overwriteSpent is true while the annotation flotilla.dev/overwrite is one that was
	// set before the replication was held, and so does not start it again.
	// +optional
	OverwriteSpent bool `json:"overwriteSpent,omitempty"`

	// stop is how far the stop is.
	// +optional
	Stop Stop `json:"stop,omitzero"`
}

// Stop records the stop of a replication.
type Stop struct {
	// startedAt is when the controller saw the deletion. The timeout counts from it.
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`

	// sourceSilentSince is when the source stopped answering the controller.
	// +optional
	SourceSilentSince metav1.Time `json:"sourceSilentSince,omitzero"`

	// destinationSilentSince is when the destination stopped answering the controller.
	// +optional
	DestinationSilentSince metav1.Time `json:"destinationSilentSince,omitzero"`

	// barrier is Requested, Placed, Frozen, Complete or Stuck. While it is empty,
	// the controller has not made the source read-only.
	// +optional
	Barrier BarrierStage `json:"barrier,omitempty"`

	// sent is true from just before the stop is first sent.
	// +optional
	Sent bool `json:"sent,omitempty"`

	// sourceMode is the mode that the stop asked for: default or readonly.
	// +optional
	SourceMode string `json:"sourceMode,omitempty"`

	// forceAccepted is true once the destination has taken a forced stop.
	// +optional
	ForceAccepted bool `json:"forceAccepted,omitempty"`

	// finished is true once the destination has been seen inactive.
	// +optional
	Finished bool `json:"finished,omitempty"`
}
