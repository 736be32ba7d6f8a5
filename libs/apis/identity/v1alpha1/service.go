package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Service registers a service in a cloud's Keystone catalog, under the resource's name. Deleting the
// resource removes the service and its endpoints from the catalog.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Service struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the service that the catalog should have.
	Spec ServiceSpec `json:"spec"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status Status `json:"status,omitzero"`
}

// ServiceSpec is the desired state of a Service.
type ServiceSpec struct {
	// type is what clients look the service up by, such as dns.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^\S+$`
	Type string `json:"type"`

	// description is shown in Keystone's list of services.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Description string `json:"description,omitempty"`

	Registration `json:",inline"`
}

// CommonStatus implements common.Resource.
func (r *Service) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *Service) Suspended() bool { return r.Spec.Suspend }

// ServiceList is a list of Service resources.
//
// +kubebuilder:object:root=true
type ServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Service `json:"items"`
}
