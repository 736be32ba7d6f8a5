// Package catalog reconciles the kinds of identity.openstack.org: Service, Endpoint and
// ApplicationCredential. With these, users register things in a cloud's Keystone that the controller
// does not run itself.
//
// Start at [Register]. The three controllers share the steps in controller.go, which find the cloud and
// log in as its admin. What is particular to a kind is in service.go, endpoint.go and credential.go.
// Package identity makes the requests to Keystone.
package catalog

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
)

// +kubebuilder:rbac:groups=identity.openstack.org,resources=services;endpoints;applicationcredentials,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=identity.openstack.org,resources=services/status;endpoints/status;applicationcredentials/status,verbs=update

// Kinds returns an empty object of each kind that this package reconciles.
func Kinds() []client.Object {
	return []client.Object{&identityv1.Service{}, &identityv1.Endpoint{}, &identityv1.ApplicationCredential{}}
}

// Register adds a controller for each kind to mgr.
func Register(ctx context.Context, mgr manager.Manager) error {
	sessions := &sessionCache{}

	if err := serviceController(sessions).register(ctx, mgr); err != nil {
		return err
	}
	if err := endpointController(sessions).register(ctx, mgr); err != nil {
		return err
	}
	return credentialController(sessions).register(ctx, mgr)
}
