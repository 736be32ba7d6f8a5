package catalog

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// errNoKeystone means that the cloud does not exist, is being deleted, or has no keystone section.
var errNoKeystone = errors.New("there is no Keystone")

// getCloud returns the cloud that ref names, or errNoKeystone.
func getCloud(ctx context.Context, reader client.Reader, ref identityv1.CloudRef) (*v1alpha1.OpenStack, error) {
	cloud := &v1alpha1.OpenStack{}
	err := reader.Get(ctx, client.ObjectKey(ref), cloud)
	if apierrors.IsNotFound(err) {
		return nil, errNoKeystone
	}
	if err != nil {
		return nil, fmt.Errorf("reading OpenStack %s/%s: %w", ref.Namespace, ref.Name, err)
	}

	if cloud.DeletionTimestamp != nil || !service.HasIdentity(&cloud.Spec) {
		return nil, errNoKeystone
	}
	return cloud, nil
}

// adminLogin reads the Secret in which the cloud publishes its admin's login.
func adminLogin(ctx context.Context, reader client.Reader, cloud *v1alpha1.OpenStack) (identity.Login, error) {
	name := service.Context{Cloud: cloud}.AdminSecret()
	secret, err := secrets.Get(ctx, reader, client.ObjectKey{Namespace: cloud.Namespace, Name: name})
	if errors.Is(err, secrets.ErrNotFound) {
		return identity.Login{}, keystoneUnavailable(cloud, "has not started")
	}
	if err != nil {
		return identity.Login{}, err
	}

	return identity.Login{
		URL:      string(secret.Data["OS_AUTH_URL"]),
		User:     string(secret.Data["OS_USERNAME"]),
		Password: string(secret.Data["OS_PASSWORD"]),
		Project:  string(secret.Data["OS_PROJECT_NAME"]),

		Authority: string(secret.Data[certs.AuthorityKey]),
	}, nil
}

func regionOf(cloud *v1alpha1.OpenStack) string {
	return service.Context{Cloud: cloud}.Region()
}

// ownListings returns the catalog entries that the cloud maintains for its own services.
//
// openstack-operator created a Service and Endpoints for each of these. Such a resource must not
// change the entry, or delete it when the user deletes the resource.
func ownListings(cloud *v1alpha1.OpenStack) []service.Listing {
	var listings []service.Listing
	for _, wanted := range service.Wanted(&cloud.Spec) {
		listings = append(listings, wanted.Listings(cloud)...)
	}
	return listings
}

// listedByCloud stalls a resource that asks for one of the ownListings.
func listedByCloud(cloud *v1alpha1.OpenStack) error {
	return reconciler.Stall(identityv1.ReasonListedByCloud, fmt.Sprintf(
		"OpenStack %s/%s keeps this in the catalog itself; delete this resource, which leaves the catalog as it is",
		cloud.Namespace, cloud.Name))
}

// keystoneUnavailable makes a resource wait. cause continues a sentence about Keystone.
func keystoneUnavailable(cloud *v1alpha1.OpenStack, cause string) error {
	return reconciler.Wait(identityv1.ReasonKeystoneUnavailable, fmt.Sprintf(
		"Keystone %s; see condition KeystoneReady of OpenStack %s/%s", cause, cloud.Namespace, cloud.Name))
}
