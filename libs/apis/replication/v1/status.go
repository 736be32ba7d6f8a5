package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// PhaseFailed is the phase while the destination reports that the replication has failed.
const PhaseFailed = "Failed"

// Status is the observed state of a replication.
type Status struct {
	common.Status `json:",inline"`

	// endpoint is the URL of the destination's first syncmaster.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// phase is Failed while the destination reports that the replication has failed, and is
	// otherwise empty.
	// +optional
	Phase string `json:"phase,omitempty"`

	// reason explains the phase.
	// +optional
	Reason string `json:"reason,omitempty"`

	// incoming-synchronization is the progress that the destination reports. Small changes are
	// written at most once a minute, but the metrics are always current.
	// +optional
	Incoming Synchronization `json:"incoming-synchronization,omitzero"`

	// lastContact is when the destination last answered. It is set only while the
	// destination does not answer.
	// +optional
	LastContact *metav1.Time `json:"lastContact,omitempty"`

	// lifecycle records what the controller has done, so that it can resume after a restart.
	// +optional
	Lifecycle Lifecycle `json:"lifecycle,omitzero"`

	// source is always empty. It is kept for clients written for kube-arangodb.
	// +optional
	Source EmptyObject `json:"source"`

	// destination is always empty. It is kept for clients written for kube-arangodb.
	// +optional
	Destination EmptyObject `json:"destination"`

	// cancel-failures is never written. It is kept for clients written for kube-arangodb.
	// +optional
	CancelFailures int32 `json:"cancel-failures,omitempty"`
}

// EmptyObject is an object without fields.
type EmptyObject struct{}

// Synchronization is the progress of a replication.
type Synchronization struct {
	// state is what the destination reports: inactive, initializing, initial-sync, running,
	// cancelling or failed. While the destination does not answer, state is unknown and the
	// figures are left out.
	// +optional
	State string `json:"state,omitempty"`

	// progress is the fraction of shards that are running, from 0 to 1.
	// +optional
	Progress float64 `json:"progress,omitempty"`

	// allInSync is true when the replication and all its shards are running.
	// +optional
	AllInSync bool `json:"allInSync,omitempty"`

	// lag is an upper bound on the delay of the slowest shard: <1m, <5m, <15m, <1h or >=1h.
	// +optional
	Lag string `json:"lag,omitempty"`

	// shards counts shards by state. A shard that has no synchronization task yet is pending.
	// +optional
	Shards map[string]int32 `json:"shards,omitempty"`

	// databases describes up to 32 databases. Those with failed or unfinished shards are
	// chosen first.
	// +optional
	Databases map[string]Database `json:"databases,omitempty"`

	// databasesOmitted counts the databases that are left out.
	// +optional
	DatabasesOmitted int32 `json:"databasesOmitted,omitempty"`

	// error says why the destination does not answer.
	// +optional
	Error string `json:"error,omitempty"`

	// updatedAt is when these figures last changed.
	// +optional
	UpdatedAt *metav1.Time `json:"updatedAt,omitempty"`
}

// Database is the progress of one database.
type Database struct {
	// shards-total counts the database's shards that have a synchronization task.
	// +optional
	ShardsTotal int32 `json:"shards-total"`

	// shards-in-sync counts the shards that are running.
	// +optional
	ShardsInSync int32 `json:"shards-in-sync"`

	// errors lists failed shards: up to 10 for each database, and 30 in total.
	// +optional
	// +listType=atomic
	Errors []ShardError `json:"errors,omitempty"`
}

// ShardError describes a failed shard.
type ShardError struct {
	// collection is the shard's collection.
	// +optional
	Collection string `json:"collection"`

	// shard is the shard's index in the collection.
	// +optional
	Shard string `json:"shard"`

	// message is the error that the destination reports.
	// +optional
	Message string `json:"message"`
}
