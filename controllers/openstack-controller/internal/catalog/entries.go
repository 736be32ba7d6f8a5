package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// listedByCloud stalls a resource for an entry that the cloud keeps itself. The predecessor left one for each.
func listedByCloud(k keystone, matches func(service.Listing) bool) error {
	for _, each := range service.Wanted(&k.cloud.Spec) {
		for _, listing := range each.Listings(k.cloud) {
			if matches(listing) {
				return reconciler.Stall("ListedByCloud", fmt.Sprintf(
					"OpenStack %s/%s keeps this in the catalog itself; delete this resource, which leaves the catalog as it is", k.cloud.Namespace, k.cloud.Name))
			}
		}
	}
	return nil
}

func serviceOf(k keystone, r *identityv1.Service) (identity.ServiceEntry, error) {
	return identity.ServiceEntry{ID: r.Status.ID, Name: r.Name, Type: r.Spec.Type, Description: r.Spec.Description},
		listedByCloud(k, func(listing service.Listing) bool { return listing.Name == r.Name && listing.Type == r.Spec.Type })
}

func keepService(ctx context.Context, k keystone, r *identityv1.Service) error {
	entry, err := serviceOf(k, r)
	if err != nil {
		return err
	}
	id, err := k.EnsureService(ctx, entry)
	r.Status.ID = cmp.Or(id, r.Status.ID)
	k.SetReadyMessage("The catalog lists the service")
	return err
}

func removeService(ctx context.Context, k keystone, r *identityv1.Service) error {
	if entry, anothers := serviceOf(k, r); anothers == nil {
		return k.RemoveService(ctx, entry)
	}
	return nil
}

// endpointOf also says if the endpoint is another's: the cloud's, or an older resource's.
func endpointOf(ctx context.Context, k keystone, r *identityv1.Endpoint) (entry identity.EndpointEntry, anothers, err error) {
	entry = identity.EndpointEntry{
		ID: r.Status.ID, Type: r.Spec.Service, Region: service.Context{Cloud: k.cloud}.Region(), Interface: r.Spec.Interface, URL: r.Spec.URL,
	}
	anothers = listedByCloud(k, func(listing service.Listing) bool {
		return listing.Type == entry.Type && listing.URLs[entry.Interface] != ""
	})
	var rivals identityv1.EndpointList
	err = k.Client().List(ctx, &rivals)
	for _, rival := range rivals.Items {
		same := rival.Spec.CloudRef == r.Spec.CloudRef && rival.Spec.Service == entry.Type && rival.Spec.Interface == entry.Interface
		if same && cmp.Or(rival.CreationTimestamp.Compare(r.CreationTimestamp.Time), strings.Compare(rival.Name, r.Name)) < 0 {
			anothers = reconciler.Stall("Conflict", fmt.Sprintf("Endpoint %s has the %s endpoint of %s; delete one of the two", rival.Name, entry.Interface, entry.Type))
		}
	}
	return entry, anothers, err
}

func keepEndpoint(ctx context.Context, k keystone, r *identityv1.Endpoint) error {
	entry, anothers, err := endpointOf(ctx, k, r)
	if err = cmp.Or(err, anothers); err != nil {
		return err
	}
	id, err := k.EnsureEndpoint(ctx, entry)
	if ambiguous, ok := errors.AsType[*identity.AmbiguousError](err); ok && ambiguous.Count == 0 {
		return reconciler.Wait("ServiceMissing", err.Error()+"; create a Service of that type")
	} else if ok {
		return reconciler.Stall("ServiceAmbiguous", err.Error()+"; leave only one")
	}
	r.Status.ID = cmp.Or(id, r.Status.ID)
	k.SetReadyMessage("The catalog lists " + entry.URL)
	return err
}

func removeEndpoint(ctx context.Context, k keystone, r *identityv1.Endpoint) error {
	entry, anothers, err := endpointOf(ctx, k, r)
	if err == nil && anothers == nil {
		err = k.RemoveEndpoint(ctx, entry)
	}
	return err
}
