package v1beta1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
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

	// pendingSwitchover is a requested switchover that has begun.
	// +optional
	PendingSwitchover *PendingSwitchover `json:"pendingSwitchover,omitempty"`

	// defaultStorage is what the controller chose for a spec that names no volume.
	// +optional
	DefaultStorage *DefaultStorage `json:"defaultStorage,omitempty"`

	// hadKeys is true once a member has been seen with keys, until they are all lost.
	// +optional
	HadKeys bool `json:"hadKeys,omitempty"`

	// dataLostAt is when the cluster last came back without the keys that it had.
	// +optional
	DataLostAt *metav1.Time `json:"dataLostAt,omitempty"`
}

// PendingSwitchover is recorded before the master moves, so that it moves only once.
type PendingSwitchover struct {
	// value is that of the annotation flotilla.dev/switchover.
	Value string `json:"value"`

	// from is the pod that was master.
	From string `json:"from"`
}

// DefaultStorage is chosen once, when a cluster is new.
type DefaultStorage struct {
	// claimSize is the size at which the members' claims are made. Without it, they have emptyDirs.
	// +optional
	ClaimSize *resource.Quantity `json:"claimSize,omitempty"`

	// reason says why they have emptyDirs: NoDefaultStorageClass, ClaimRefused or NoVolumes.
	// +optional
	Reason string `json:"reason,omitempty"`

	// message is the API server's, if it refused a claim.
	// +optional
	Message string `json:"message,omitempty"`
}

// The values of Member.State.
const (
	MemberServing     = "Serving"
	MemberSynced      = "Synced"
	MemberSyncing     = "Syncing"
	MemberLoading     = "Loading"
	MemberWaiting     = "Waiting"
	MemberUnreachable = "Unreachable"
	MemberMissing     = "Missing"
)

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
