// Package v2alpha1 holds replication.database.arangodb.com/v2alpha1, which has the same fields as v1.
//
// +kubebuilder:object:generate=true
// +groupName=replication.database.arangodb.com
package v2alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// ArangoDeploymentReplication keeps one ArangoDB cluster as a copy of another, by configuring
// their syncmasters. Deleting it stops the replication.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=arangodeploymentreplications,shortName=arangorepl,categories=flotilla
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Progress",type=number,JSONPath=`.status.incoming-synchronization.progress`
// +kubebuilder:printcolumn:name="Lag",type=string,JSONPath=`.status.incoming-synchronization.lag`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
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
