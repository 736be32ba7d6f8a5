package catalog

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

func endpointController(sessions *sessionCache) controller[*identityv1.Endpoint] {
	return controller[*identityv1.Endpoint]{
		name:     "endpoint",
		sessions: sessions,
		cloudRef: func(resource *identityv1.Endpoint) identityv1.CloudRef { return resource.Spec.CloudRef },
		ensure:   ensureEndpoint,
		remove:   removeEndpoint,
	}
}

func ensureEndpoint(ctx context.Context, s scope, resource *identityv1.Endpoint) error {
	older, err := olderDuplicate(ctx, s.pass.Client(), resource)
	if err != nil {
		return err
	}
	if older != nil {
		return reconciler.Stall(common.ReasonConflict, fmt.Sprintf(
			"Endpoint %s has the %s endpoint of %s; delete one of the two",
			older.Name, resource.Spec.Interface, resource.Spec.Service))
	}
	if cloudListsEndpoint(s.cloud, resource) {
		return listedByCloud(s.cloud)
	}

	id, err := s.keystone.EnsureEndpoint(ctx, keystoneEndpoint(s.cloud, resource))
	// The ID can be known even if the update failed.
	if id != "" {
		resource.Status.ID = id
	}
	if countErr, wrongCount := errors.AsType[*identity.ServiceCountError](err); wrongCount {
		return explainServiceCount(countErr)
	}
	if err != nil {
		return err
	}

	s.pass.SetReadyMessage("The catalog lists " + resource.Spec.URL)
	return nil
}

// explainServiceCount waits for a missing service, which is often applied together with its endpoints.
// Several services need a person.
func explainServiceCount(err *identity.ServiceCountError) error {
	if err.Count == 0 {
		return reconciler.Wait(identityv1.ReasonServiceMissing, err.Error()+"; create a Service of that type")
	}
	return reconciler.Stall(identityv1.ReasonServiceAmbiguous, err.Error()+"; leave only one")
}

func removeEndpoint(ctx context.Context, s scope, resource *identityv1.Endpoint) error {
	older, err := olderDuplicate(ctx, s.pass.Client(), resource)
	if err != nil {
		return err
	}
	if older != nil || cloudListsEndpoint(s.cloud, resource) {
		// The endpoint in Keystone does not belong to this resource.
		return nil
	}
	return s.keystone.RemoveEndpoint(ctx, keystoneEndpoint(s.cloud, resource))
}

func keystoneEndpoint(cloud *v1alpha1.OpenStack, resource *identityv1.Endpoint) identity.Endpoint {
	return identity.Endpoint{
		ID:          resource.Status.ID,
		ServiceType: resource.Spec.Service,
		Region:      regionOf(cloud),
		Interface:   resource.Spec.Interface,
		URL:         resource.Spec.URL,
	}
}

// cloudListsEndpoint reports whether the cloud maintains the same endpoint itself.
func cloudListsEndpoint(cloud *v1alpha1.OpenStack, resource *identityv1.Endpoint) bool {
	for _, listing := range ownListings(cloud) {
		if listing.Type == resource.Spec.Service && listing.URLs[resource.Spec.Interface] != "" {
			return true
		}
	}
	return false
}

// olderDuplicate returns the oldest Endpoint with the same cloud, service and interface, or nil if that
// is resource itself. Only the oldest is registered, because they would keep overwriting each other's URL.
func olderDuplicate(
	ctx context.Context, reader client.Reader, resource *identityv1.Endpoint,
) (*identityv1.Endpoint, error) {
	var all identityv1.EndpointList
	if err := reader.List(ctx, &all); err != nil {
		return nil, fmt.Errorf("listing Endpoints: %w", err)
	}

	oldest := resource
	for i := range all.Items {
		other := &all.Items[i]
		if isDuplicate(other, resource) && isOlder(other, oldest) {
			oldest = other
		}
	}

	if oldest == resource {
		return nil, nil
	}
	return oldest, nil
}

func isDuplicate(a, b *identityv1.Endpoint) bool {
	return a.Spec.CloudRef == b.Spec.CloudRef &&
		a.Spec.Service == b.Spec.Service &&
		a.Spec.Interface == b.Spec.Interface
}

// isOlder decides by name between resources that were created in the same second.
func isOlder(a, b *identityv1.Endpoint) bool {
	if a.CreationTimestamp.Equal(&b.CreationTimestamp) {
		return a.Name < b.Name
	}
	return a.CreationTimestamp.Before(&b.CreationTimestamp)
}
