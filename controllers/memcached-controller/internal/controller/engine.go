package controller

import (
	"cmp"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// The two router engines can place keys on different shards, so a change of engine is a change of layout.
// When the spec names none, a router runs memcached-proxy, unless it was adopted from the
// predecessor. Then it keeps the engine that it ran.

// recordAdoptedEngine copies an adopted router's engine into the cache's status, so that a router
// that is created in its place gets the same engine.
func recordAdoptedEngine(cache build.Cache, router *v1alpha1.Mcrouter) {
	status := &cache.Status
	if status.Layout != nil && status.Layout.Engine != "" {
		status.AdoptedEngine = ""
		return
	}

	if status.AdoptedEngine == "" && routerReconciled(router) {
		status.AdoptedEngine = router.Status.AdoptedEngine
	}
}

// defaultEngine returns the engine that the router runs while the cache names none, or "" if that
// is not known yet.
func defaultEngine(cache build.Cache, router *v1alpha1.Mcrouter) v1alpha1.Engine {
	if exists(router) && router.Status.ObservedGeneration <= 0 {
		// mcrouter-controller has yet to say whether this router is an adopted one.
		return cache.Status.AdoptedEngine
	}
	return cmp.Or(cache.Status.AdoptedEngine, router.Status.AdoptedEngine, v1alpha1.EngineMemcachedProxy)
}
