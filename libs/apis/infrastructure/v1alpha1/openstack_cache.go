package v1alpha1

import "github.com/flotilla/flotilla/libs/apis/common"

// Cache describes the caches. Unless servers is set, each service that needs one gets a Memcached.
type Cache struct {
	// servers lists memcached servers that run elsewhere, as host:port. No other cloud may use them.
	// If this is set, the other fields are ignored.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=260
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9._-]+:[0-9]{1,5}$`
	Servers []string `json:"servers,omitempty"`

	// megabytes is the size of each cache in MiB. The default is 128.
	// +optional
	// +kubebuilder:validation:Minimum=32
	// +kubebuilder:validation:Maximum=1048576
	Megabytes int32 `json:"megabytes,omitempty"`

	// replicas is the number of shards, and of routers, in each cache. The default is 2. In a highly available
	// cloud, each shard has every key, and there are at most 5.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=16
	Replicas int32 `json:"replicas,omitempty"`

	common.PodSettings `json:",inline"`
}
