// Package v1 holds ArangoDeploymentReplication, of the API replication.database.arangodb.com/v1.
//
// Start at replication.go, which has the spec. status.go has the status, lifecycle.go the stored
// state of the controller's state machine, and reasons.go the conditions and events.
//
// +kubebuilder:object:generate=true
// +groupName=replication.database.arangodb.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "replication.database.arangodb.com", Version: "v1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ArangoDeploymentReplication{}, &ArangoDeploymentReplicationList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
