package controller

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// recheckInterval is how often a cache is checked for what sends no event, such as a frozen shard
// or a renewed certificate.
const recheckInterval = 15 * time.Second

// children are the objects of a cache that later steps read. One that does not exist is an empty
// object, and never nil.
type children struct {
	statefulSet *appsv1.StatefulSet
	router      *v1alpha1.Mcrouter
}

// reconcile checks the spec, applies the children, takes one step of a resize, and reports on the
// shards and the router.
func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Memcached) error {
	cache := build.Cache{Memcached: resource}

	existing, err := findChildren(ctx, pass, cache)
	if err != nil {
		return err
	}
	recordAdoptedEngine(cache, existing.router)

	credentials, specErr := checkSpec(ctx, pass, cache, existing)
	if specErr != nil {
		if err := c.readmitWhileSpecRefused(ctx, pass, cache); err != nil {
			return err
		}
		return specErr
	}

	if cache.Status.Layout == nil {
		if err := c.recordFirstLayout(ctx, pass, cache, existing); err != nil {
			return err
		}
	}

	if cache.Spec.Router.On() && lacksHashing(existing.router) {
		forgetHashing(cache)
	}

	applied, err := c.applyChildren(ctx, pass, cache, existing, credentials)
	if err != nil {
		return err
	}

	shards, err := c.observeShards(ctx, pass, cache, applied.statefulSet, credentials)
	if err != nil {
		return err
	}

	// Clients need the addresses in status even while a step of the resize keeps failing.
	err = c.advanceResize(ctx, pass, cache, shards, applied.router)
	updateStatus(cache, shards)
	if err != nil {
		return err
	}

	if err := checkShards(ctx, pass, cache, shards); err != nil {
		return err
	}
	if err := reloadCertificates(ctx, pass, cache, shards, credentials); err != nil {
		return err
	}
	if !cache.Spec.Router.On() {
		return nil
	}
	return c.checkRouter(ctx, pass, cache, applied.router, credentials)
}

// findChildren reads the children as they are before this pass. They may be a predecessor's.
func findChildren(ctx context.Context, pass *reconciler.Pass, cache build.Cache) (children, error) {
	found := children{statefulSet: &appsv1.StatefulSet{}, router: &v1alpha1.Mcrouter{}}

	if err := pass.Find(ctx, cache.Identity(), cache.ChildName(), found.statefulSet); err != nil {
		return children{}, err
	}
	if pass.Installed(found.router) {
		if err := pass.Find(ctx, cache.Identity(), cache.ChildName(), found.router); err != nil {
			return children{}, err
		}
	}
	return found, nil
}

// exists reports whether one of the children exists.
func exists(child metav1.Object) bool {
	return child.GetName() != ""
}

// checkSpec refuses a spec that cannot be served, before anything is changed. It returns the
// contents of the TLS Secret, which it has to read for that.
func checkSpec(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, existing children,
) (certs.Credentials, error) {
	if err := cache.Validate(); err != nil {
		return certs.Credentials{}, reconciler.Stall(common.ReasonInvalidSpec, err.Error())
	}
	if err := checkRouterFeatures(cache, existing.router); err != nil {
		return certs.Credentials{}, err
	}
	return loadCredentials(ctx, pass, cache, existing.statefulSet)
}

// applyChildren applies every child, and returns the live objects.
func (c *controller) applyChildren(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, existing children, credentials certs.Credentials,
) (children, error) {
	statefulSet, err := c.applyStatefulSet(ctx, pass, cache, existing.statefulSet, credentials)
	if err != nil {
		return children{}, err
	}
	hadAddresses := len(cache.Status.Addresses) > 0
	applyShardServices(ctx, pass, cache)

	// A router reads the addresses from status. So a new one waits for the pass that the write of status brings, or it
	// would be configured twice.
	addressesAreUnsaved := !hadAddresses && len(cache.Status.Addresses) > 0
	router := existing.router
	if exists(router) || !addressesAreUnsaved {
		router, err = applyRouter(ctx, pass, cache, existing.router)
		if err != nil {
			return children{}, err
		}
	}

	if cache.Spec.Shards > 1 {
		if err := pass.Apply(ctx, cache.PodDisruptionBudget()); err != nil {
			return children{}, err
		}
	}
	if err := pass.Monitor(ctx, cache.Monitoring(), cache.Spec.Monitoring, cache.Spec.Exporter.On()); err != nil {
		return children{}, err
	}
	return children{statefulSet: statefulSet, router: router}, nil
}

// updateStatus fills in the fields that clients and the scale subresource read.
func updateStatus(cache build.Cache, shards observedShards) {
	status := &cache.Status
	status.Endpoint = cache.Endpoint()
	status.Servers = cache.Servers()
	status.Mirror = cache.Mirror()
	status.TLS = cache.Spec.TLS != nil
	status.Shards = int32(len(shards.pods))
	status.Selector = metav1.FormatLabelSelector(shards.statefulSet.Spec.Selector)
}
