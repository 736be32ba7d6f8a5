package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Nodes says which nodes have which job. With spec.trial, the default for both is every untainted node.
type Nodes struct {
	// compute picks the hypervisors. The default is the nodes labelled node-role.openstack.org=compute.
	// +optional
	Compute *NodeGroup `json:"compute,omitempty"`

	// network picks the nodes for routers, DHCP and metadata. The default is the control-plane nodes.
	// +optional
	Network *NodeGroup `json:"network,omitempty"`

	// timeServers are what chronyd asks. The default is pool.ntp.org.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9._:-]+$`
	TimeServers []string `json:"timeServers,omitempty"`
}

// NodeGroup is a set of nodes.
type NodeGroup struct {
	// nodeSelector picks the nodes by their labels. Empty, it picks all.
	// +optional
	// +mapType=atomic
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// tolerations let the agents run on those that are tainted.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// Trial describes the pods that stand in for a production cloud's hosts. The volume is Ceph's, 10Gi by default.
type Trial struct {
	Volume             `json:",inline"`
	common.PodSettings `json:",inline"`
}
