// Package v1alpha1 holds the kinds of identity.openstack.org/v1alpha1.
//
// +kubebuilder:object:generate=true
// +groupName=identity.openstack.org
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "identity.openstack.org", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Service{}, &ServiceList{}, &Endpoint{}, &EndpointList{},
		&ApplicationCredential{}, &ApplicationCredentialList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Registration is the part of the spec that every kind here has.
type Registration struct {
	// cloudRef names the OpenStack whose Keystone holds this. It cannot change.
	// +optional
	// +kubebuilder:default={}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change; delete the resource, and create it again"
	CloudRef CloudRef `json:"cloudRef,omitzero"`

	// suspend stops the controller from changing anything. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// CloudRef names an OpenStack.
type CloudRef struct {
	// namespace is its namespace.
	// +optional
	// +kubebuilder:default=openstack
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// name is its name.
	// +optional
	// +kubebuilder:default=openstack
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`
}

// Status is the state of something in Keystone.
type Status struct {
	common.Status `json:",inline"`

	// id is its ID in Keystone.
	// +optional
	ID string `json:"id,omitempty"`
}
