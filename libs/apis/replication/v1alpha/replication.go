// Package v1alpha keeps a version that is not served listed in the CRD. The API server refuses a CRD
// that leaves out a version in which objects were once stored.
//
// +kubebuilder:object:generate=true
// +groupName=replication.database.arangodb.com
package v1alpha

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// ArangoDeploymentReplication keeps one ArangoDB cluster as a copy of another, by configuring
// their syncmasters. Deleting it stops the replication.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=arangodeploymentreplications,shortName=arangorepl,categories=flotilla
// +kubebuilder:unservedversion
type ArangoDeploymentReplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the desired replication.
	Spec replicationv1.Spec `json:"spec"`

	// status is what the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status replicationv1.Status `json:"status,omitzero"`
}
