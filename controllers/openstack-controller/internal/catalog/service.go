package catalog

import (
	"context"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func serviceController(sessions *sessionCache) controller[*identityv1.Service] {
	return controller[*identityv1.Service]{
		name:     "service",
		sessions: sessions,
		cloudRef: func(resource *identityv1.Service) identityv1.CloudRef { return resource.Spec.CloudRef },
		ensure:   ensureService,
		remove:   removeService,
	}
}

func ensureService(ctx context.Context, s scope, resource *identityv1.Service) error {
	if cloudListsService(s.cloud, resource) {
		return listedByCloud(s.cloud)
	}

	id, err := s.keystone.EnsureService(ctx, keystoneService(resource))
	// The ID can be known even if the update failed.
	if id != "" {
		resource.Status.ID = id
	}
	if err != nil {
		return err
	}

	s.pass.SetReadyMessage("The catalog lists the service")
	return nil
}

func removeService(ctx context.Context, s scope, resource *identityv1.Service) error {
	if cloudListsService(s.cloud, resource) {
		return nil
	}
	return s.keystone.RemoveService(ctx, keystoneService(resource))
}

func keystoneService(resource *identityv1.Service) identity.Service {
	return identity.Service{
		ID:          resource.Status.ID,
		Name:        resource.Name,
		Type:        resource.Spec.Type,
		Description: resource.Spec.Description,
	}
}

// cloudListsService reports whether the cloud maintains the same service itself.
func cloudListsService(cloud *v1alpha1.OpenStack, resource *identityv1.Service) bool {
	for _, listing := range ownListings(cloud) {
		if listing.Name == resource.Name && listing.Type == resource.Spec.Type {
			return true
		}
	}
	return false
}
