package v1alpha1

import "github.com/flotilla/flotilla/libs/apis/common"

// Registration is the part of the spec that all of this package's kinds share.
type Registration struct {
	// cloudRef names the OpenStack resource in whose Keystone this is registered. It cannot be changed.
	// +optional
	// +kubebuilder:default={}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change; delete the resource, and create it again"
	CloudRef CloudRef `json:"cloudRef,omitzero"`

	// suspend stops the controller from changing anything. Deletion still works.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// CloudRef names an OpenStack resource.
type CloudRef struct {
	// namespace is the namespace of the OpenStack resource.
	// +optional
	// +kubebuilder:default=openstack
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// name is the name of the OpenStack resource.
	// +optional
	// +kubebuilder:default=openstack
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`
}

// Status is the status that all of this package's kinds share.
type Status struct {
	common.Status `json:",inline"`

	// id is the ID that Keystone gave to the service, endpoint or credential.
	// +optional
	ID string `json:"id,omitempty"`
}
