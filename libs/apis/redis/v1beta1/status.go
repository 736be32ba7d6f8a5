package v1beta1

import "github.com/flotilla/flotilla/libs/apis/common"

// The conditions of a RedisCluster, besides the common ones.
const (
	// MasterAvailable is true while a master answers.
	MasterAvailable = "MasterAvailable"
	// Quorum is true while enough Sentinels agree to fail over.
	Quorum = "Quorum"
	// Protected is false when the image or the spec takes a promise away, and says which.
	Protected = "Protected"
	// Healthy repeats Ready, for clients of the earlier API.
	Healthy = "Healthy"
)

// RedisClusterStatus is the state of a cluster.
type RedisClusterStatus struct {
	common.Status `json:",inline"`

	// endpoint is the host and port of the Sentinels.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// master is the pod that is master or, while MasterAvailable is false, was last.
	// +optional
	Master string `json:"master,omitempty"`

	// masterIP is that pod's address.
	// +optional
	MasterIP string `json:"masterIP,omitempty"`

	// sentinelIP is the address of the Sentinels' Service.
	// +optional
	SentinelIP string `json:"sentinelIP,omitempty"`

	// members are the Redis pods.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Members []Member `json:"members,omitempty"`

	// size is the number of Redis pods that exist.
	// +optional
	Size int32 `json:"size,omitempty"`

	// selector selects the Redis pods, for the scale subresource.
	// +optional
	Selector string `json:"selector,omitempty"`

	// switchover is the value of the annotation flotilla.dev/switchover once it is carried out.
	// +optional
	Switchover string `json:"switchover,omitempty"`

	// promote is the value of the annotation flotilla.dev/promote once it is spent.
	// +optional
	Promote string `json:"promote,omitempty"`
}

// Member is the state of one Redis pod.
type Member struct {
	// name is the pod's name.
	Name string `json:"name"`

	// role is master or replica, or empty for a member that does not answer.
	// +optional
	Role string `json:"role,omitempty"`

	// state is Serving for the master; for a replica Synced, Syncing, Loading, or
	// Waiting when it follows no master; otherwise Unreachable or Missing.
	State string `json:"state"`
}
