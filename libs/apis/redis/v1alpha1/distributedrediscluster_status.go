package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// The values of DistributedRedisClusterStatus.Summary.
const (
	SummaryHealthy       = "Healthy"
	SummaryCreating      = "Creating"
	SummaryScaling       = "Scaling"
	SummaryRollingUpdate = "RollingUpdate"
	SummaryFailed        = "Failed"
)

// DistributedRedisClusterStatus is the state of a sharded cluster.
type DistributedRedisClusterStatus struct {
	common.Status `json:",inline"`

	// status is Healthy, Creating, Scaling, RollingUpdate or Failed. The conditions say more.
	// +optional
	Summary string `json:"status,omitempty"`

	// endpoint is the host and port of the Service for clients.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// binding names the connection Secret of the default user, as the Service Binding
	// specification asks.
	// +optional
	Binding *corev1.LocalObjectReference `json:"binding,omitempty"`

	// tls describes the certificate that clients see. It is not set while TLS is off.
	// +optional
	TLS *v1beta1.TLSStatus `json:"tls,omitempty"`

	// passwordsInForce has an entry for each Secret that holds passwords: the resourceVersion
	// whose passwords every server accepts.
	// +optional
	// +kubebuilder:validation:MaxProperties=66
	PasswordsInForce map[string]string `json:"passwordsInForce,omitempty"`

	// overlapEndsAt is when the last replaced password or CA stops working. It is set only
	// while there is one.
	// +optional
	OverlapEndsAt *metav1.Time `json:"overlapEndsAt,omitempty"`

	// numberOfMaster is the number of masters that answer and have slots.
	// +optional
	NumberOfMaster int32 `json:"numberOfMaster,omitempty"`

	// nodes lists the pods, with the role and slots of each.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	Nodes []Node `json:"nodes,omitempty"`

	// slotsToMove is the number of slots that have yet to reach their shard. It is set only
	// while the number of shards changes.
	// +optional
	SlotsToMove int32 `json:"slotsToMove,omitempty"`

	// move names the slots that are being sent to a shard. It is set only while slots move.
	// +optional
	Move *SlotMove `json:"move,omitempty"`

	// formed is true once every slot has had a master.
	// +optional
	Formed bool `json:"formed,omitempty"`

	// hadKeys is true once the controller has seen keys in the cluster.
	// +optional
	HadKeys bool `json:"hadKeys,omitempty"`

	// dataLostAt is the last time that slots started empty because their data was gone.
	// +optional
	DataLostAt *metav1.Time `json:"dataLostAt,omitempty"`

	// promote is the last value of the annotation flotilla.dev/promote that the controller
	// has finished with. That value has no further effect.
	// +optional
	Promote string `json:"promote,omitempty"`

	// defaultStorage is the storage that the controller chose because the spec has none.
	// +optional
	DefaultStorage *v1beta1.DefaultStorage `json:"defaultStorage,omitempty"`

	// backup is the state of the backups.
	// +optional
	Backup v1beta1.BackupStatus `json:"backup,omitzero"`

	// bootstrap is the state of spec.init or spec.restore.
	// +optional
	Bootstrap *v1beta1.Bootstrap `json:"bootstrap,omitempty"`
}

// SlotMove is one part of a change of the number of shards.
type SlotMove struct {
	// toShard is the number of the shard that gets the slots.
	// +kubebuilder:validation:Minimum=0
	ToShard int32 `json:"toShard"`

	// slots are the ranges of slots, including those that have arrived.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8192
	Slots []string `json:"slots"`
}

// The values of Node.Role.
const (
	RoleMaster  = "Master"
	RoleReplica = "Slave"
	RoleNone    = "None"
)

// Node is the state of one pod.
type Node struct {
	// podName is the pod's name.
	PodName string `json:"podName"`

	// statefulSet names the pod's shard.
	// +optional
	StatefulSet string `json:"statefulSet,omitempty"`

	// nodeName names the Kubernetes node that runs the pod.
	// +optional
	NodeName string `json:"nodeName,omitempty"`

	// ip is the pod's address.
	// +optional
	IP string `json:"ip,omitempty"`

	// id is the server's node ID.
	// +optional
	ID string `json:"id,omitempty"`

	// role is Master, Slave, or None if the server does not answer.
	// +optional
	Role string `json:"role,omitempty"`

	// masterRef is the node ID of a replica's master.
	// +optional
	MasterRef string `json:"masterRef,omitempty"`

	// slots are the ranges of slots that a master serves.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8192
	Slots []string `json:"slots,omitempty"`
}
