package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Endpoint registers one URL of a service in a cloud's Keystone catalog, in the cloud's region.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Prune=false,Delete=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.spec.url`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Endpoint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the endpoint that the catalog should have.
	Spec EndpointSpec `json:"spec"`

	// status is the state that the controller last observed.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status Status `json:"status,omitzero"`
}

// EndpointSpec is the desired state of an Endpoint.
type EndpointSpec struct {
	// service is the type of the service, such as dns. The catalog must have exactly one service of that type.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^\S+$`
	Service string `json:"service"`

	// interface says which clients the URL is for: public, internal or admin.
	// +kubebuilder:validation:Enum=public;internal;admin
	Interface string `json:"interface"`

	// url is the address that clients use. Keystone replaces $(project_id)s in it with their project's ID.
	// +kubebuilder:validation:MaxLength=225
	// +kubebuilder:validation:Pattern=`^[a-zA-Z][a-zA-Z0-9+.-]*://\S+$`
	URL string `json:"url"`

	Registration `json:",inline"`
}

// CommonStatus implements common.Resource.
func (r *Endpoint) CommonStatus() *common.Status { return &r.Status.Status }

// Suspended implements common.Resource.
func (r *Endpoint) Suspended() bool { return r.Spec.Suspend }

// EndpointList is a list of Endpoint resources.
//
// +kubebuilder:object:root=true
type EndpointList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Endpoint `json:"items"`
}
