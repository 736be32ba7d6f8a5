// Package v1alpha1 holds the kinds of redis.kun/v1alpha1.
//
// +kubebuilder:object:generate=true
// +groupName=redis.kun
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "redis.kun", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&DistributedRedisCluster{}, &DistributedRedisClusterList{},
		&RedisClusterBackup{}, &RedisClusterBackupList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
