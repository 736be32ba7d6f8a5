package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// RedisClusterStatus is the state of a cluster.
type RedisClusterStatus struct {
	common.Status `json:",inline"`

	// endpoint is the host and port of the Sentinels or, for a cluster of one, of the master
	// Service.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// binding names the connection Secret of the default user, as the Service Binding
	// specification asks.
	// +optional
	Binding *corev1.LocalObjectReference `json:"binding,omitempty"`

	// tls describes the certificate in use. It is not set while TLS is off.
	// +optional
	TLS *TLSStatus `json:"tls,omitempty"`

	// passwordsInForce has an entry for each Secret that holds passwords: the resourceVersion
	// whose passwords every server accepts.
	// +optional
	// +kubebuilder:validation:MaxProperties=66
	PasswordsInForce map[string]string `json:"passwordsInForce,omitempty"`

	// overlapEndsAt is when the last replaced password or CA stops working. It is set only
	// while there is one.
	// +optional
	OverlapEndsAt *metav1.Time `json:"overlapEndsAt,omitempty"`

	// master is the name of the master's pod. While MasterAvailable is false, it names the
	// last master.
	// +optional
	Master string `json:"master,omitempty"`

	// masterIP is the IP address of the master's pod.
	// +optional
	MasterIP string `json:"masterIP,omitempty"`

	// sentinelIP is the cluster IP of the Sentinels' Service.
	// +optional
	SentinelIP string `json:"sentinelIP,omitempty"`

	// members lists the Redis pods, with the role and state of each.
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

	// switchover is the last value of the annotation flotilla.dev/switchover that the
	// controller has carried out.
	// +optional
	Switchover string `json:"switchover,omitempty"`

	// promote is the last value of the annotation flotilla.dev/promote that the controller
	// has finished with. That value has no further effect.
	// +optional
	Promote string `json:"promote,omitempty"`

	// pendingSwitchover describes a requested switchover that has begun and not yet
	// finished.
	// +optional
	PendingSwitchover *PendingSwitchover `json:"pendingSwitchover,omitempty"`

	// defaultStorage is the storage that the controller chose because the spec names no
	// volume.
	// +optional
	DefaultStorage *DefaultStorage `json:"defaultStorage,omitempty"`

	// backup is the state of the backups, and the window of time that can be restored.
	// +optional
	Backup BackupStatus `json:"backup,omitzero"`

	// bootstrap is the state of spec.restore or spec.import.
	// +optional
	Bootstrap *Bootstrap `json:"bootstrap,omitempty"`

	// hadKeys is true once the controller has seen keys on the master. It becomes false
	// again if all the data is lost.
	// +optional
	HadKeys bool `json:"hadKeys,omitempty"`

	// dataLostAt is the last time that the cluster started empty after it had held keys.
	// +optional
	DataLostAt *metav1.Time `json:"dataLostAt,omitempty"`
}

// TLSStatus is the state of TLS.
type TLSStatus struct {
	// plaintextAllowed is true while clients without TLS are served too.
	PlaintextAllowed bool `json:"plaintextAllowed"`

	// expiresAt is when the servers' certificate expires.
	ExpiresAt metav1.Time `json:"expiresAt"`
}

// PendingSwitchover is a switchover in progress. The controller records it before it moves
// the master, so that a crash cannot cause a second switchover.
type PendingSwitchover struct {
	// value is the value of the annotation flotilla.dev/switchover that asked for the
	// switchover.
	Value string `json:"value"`

	// from is the pod that was master when the switchover began.
	From string `json:"from"`
}

// DefaultStorage is the storage of a cluster whose spec names no volume. The controller
// chooses it once.
type DefaultStorage struct {
	// claimSize is the size with which the PersistentVolumeClaims are created. If it is not
	// set, the Redis pods use emptyDir volumes.
	// +optional
	ClaimSize *resource.Quantity `json:"claimSize,omitempty"`

	// reason says why the Redis pods use emptyDir volumes: NoDefaultStorageClass,
	// ClaimRefused or NoVolumes.
	// +optional
	Reason string `json:"reason,omitempty"`

	// message is the API server's error, if it refused a PersistentVolumeClaim.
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

	// role is master or replica. It is empty if the pod does not answer.
	// +optional
	Role string `json:"role,omitempty"`

	// state is Serving for the master. For a replica it is Synced, Syncing, Loading, or
	// Waiting if the replica follows no master. It is Unreachable if the pod does not
	// answer, and Missing if the pod does not exist.
	State string `json:"state"`
}
