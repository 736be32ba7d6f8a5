package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// applyRouter applies the cache's Mcrouter, and returns the live object. That is empty if the cache
// has no router.
func applyRouter(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, existing *v1alpha1.Mcrouter,
) (*v1alpha1.Mcrouter, error) {
	if !cache.Spec.Router.On() || !pass.Installed(existing) {
		return &v1alpha1.Mcrouter{}, nil
	}

	// In these two cases the router stays as it is until the resize publishes a layout. In the second,
	// the rest of spec.router, such as its image, may be meant for the engine that is yet to come.
	layout := cache.Status.Layout
	usesPredecessorShards := layout.Shards == 0
	awaitsOtherEngine := exists(existing) && layout.Engine != cache.Spec.Router.Engine
	if usesPredecessorShards || (awaitsOtherEngine && !resize.IsCopying(cache.Status.Resize)) {
		pass.SkipPruning(func(child client.Object) bool { return child.GetUID() == existing.UID })
		return existing, nil
	}

	router := cache.Router()
	if awaitsOtherEngine {
		// The copying of keys relies on the router having the pool and the hashing of each step.
		router.Spec.RouterSettings = *existing.Spec.RouterSettings.DeepCopy()
		router.Spec.Hashing = layout.Hashing
	}
	// An adopted router has its engine in its own status. A router that replaces it has no such status, so
	// its spec has to name the engine.
	if router.Spec.Engine == "" && existing.Status.AdoptedEngine == "" {
		router.Spec.Engine = cache.Status.AdoptedEngine
	}

	if err := pass.Apply(ctx, router); err != nil {
		field := fieldMissingFromCRD(err)
		if field == "" {
			return nil, err
		}
		if (field == "spec.hashing" && cache.Spec.Router.Hashing == "") || field == "mirror" {
			// The spec asks for neither, so the cache can do without.
			forgetHashing(cache)
			pass.RequeueAfter(resizeRecheckInterval)
			return nil, reconciler.Wait(v1alpha1.ReasonRouterNotReconciled, "the Mcrouter CRD has only hashing Jump")
		}
		// An upgrade of the CRD sends no event.
		pass.RequeueAfter(recheckInterval)
		return nil, routerTooOldError(field)
	}
	return router, nil
}

// checkRouter passes on what mcrouter-controller reports about the cache's router, and checks that
// the router answers.
func (c *controller) checkRouter(
	ctx context.Context,
	pass *reconciler.Pass,
	cache build.Cache,
	router *v1alpha1.Mcrouter,
	credentials certs.Credentials,
) error {
	const fix = "install mcrouter-controller, or set spec.router.enabled to false"
	title := "Mcrouter " + cache.ChildName()

	if !pass.Installed(router) {
		return reconciler.Stall(v1alpha1.ReasonRouterNotInstalled, "the Mcrouter CRD is missing; "+fix)
	}
	if !routerReconciled(router) {
		pass.MarkWaiting(v1alpha1.ReasonRouterNotReconciled, title+" has not been reconciled; if that lasts, "+fix)
		return nil
	}

	// The prefix makes the reason ReasonRouterStalled or ReasonRouterNotReady.
	notReady := reconciler.CheckChildReady("Router", "Mcrouter", router)
	if meta.IsStatusConditionTrue(router.Status.Conditions, common.Stalled) {
		return notReady
	}
	if notReady != nil {
		pass.ReportError(notReady)
		return nil
	}

	backends := meta.FindStatusCondition(router.Status.Conditions, v1alpha1.BackendsReachable)
	if backends != nil && backends.Status != metav1.ConditionTrue {
		pass.MarkWaiting(v1alpha1.ReasonRouterNotReady, title+": "+backends.Message)
		return nil
	}

	// The router's status is not enough, because it stays Ready if mcrouter-controller stops.
	if !c.routerAnswers(ctx, cache, router, credentials) {
		message := cache.Endpoint() + " does not answer; check that mcrouter-controller runs, " +
			"and that no NetworkPolicy blocks this controller"
		pass.MarkWaiting(common.ReasonRouterUnreachable, message)
	}
	return nil
}

func (c *controller) routerAnswers(
	ctx context.Context, cache build.Cache, router *v1alpha1.Mcrouter, credentials certs.Credentials,
) bool {
	service := memcached.Server{
		Address:  c.serviceAddress(cache.Endpoint()),
		TLS:      router.Spec.TLS.ForClients(),
		Identity: credentials.Identity,
	}
	_, err := service.Query(ctx, "version")
	return err == nil
}

// routerReconciled reports whether a router's status describes its current spec.
func routerReconciled(router *v1alpha1.Mcrouter) bool {
	return exists(router) && router.Status.ObservedGeneration == router.Generation
}

// routerReady reports whether every pod of a router serves its current spec.
func routerReady(router *v1alpha1.Mcrouter) bool {
	return routerReconciled(router) && meta.IsStatusConditionTrue(router.Status.Conditions, common.Ready)
}
