// Package v1alpha1 holds the kinds of identity.openstack.org/v1alpha1: [Service], [Endpoint] and
// [ApplicationCredential]. Each is cluster-scoped, and stands for one object in the Keystone of an
// OpenStack resource. openstack-controller reconciles them.
//
// +kubebuilder:object:generate=true
// +groupName=identity.openstack.org
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "identity.openstack.org", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Service{}, &ServiceList{},
		&Endpoint{}, &EndpointList{},
		&ApplicationCredential{}, &ApplicationCredentialList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
