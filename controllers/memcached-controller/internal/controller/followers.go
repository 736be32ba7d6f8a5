package controller

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// A follower is a user's Mcrouter with a pool that names a Memcached. It takes its servers from the
// status of that Memcached, and lists what it serves in its own status.follows. A resize has to
// wait for the followers as it does for the cache's own router.

// findFollowerProblem says why some follower could not serve a layout, or
// returns "". If that layout were published, the routers would disagree until a person acts.
func findFollowerProblem(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, wanted resize.Layout,
) (string, error) {
	routers, err := listRouters(ctx, pass, cache.Namespace)
	if err != nil {
		return "", err
	}

	for i := range routers {
		router := &routers[i]
		followed := followedCache(router, cache.Name)
		if followed == nil {
			continue
		}

		prefix := fmt.Sprintf("Mcrouter %s follows this cache, and ", router.Name)
		switch {
		case cache.Spec.Router.On() && !canServeHashing(router, cache, wanted):
			return prefix + "would place keys elsewhere; give it the engine of this cache's router", nil
		case followed.ShardedOnly && wanted.Mode == v1alpha1.ModeReplicated:
			return prefix + "cannot replicate; give it engine memcached-proxy, and PoolRoute on that pool", nil
		case isStuck(router):
			return prefix + "is suspended or stalled; mend or delete it", nil
		}
	}
	return "", nil
}

// canServeHashing reports whether a follower would place keys as a layout needs.
func canServeHashing(follower *v1alpha1.Mcrouter, cache build.Cache, layout resize.Layout) bool {
	hasBoth := follower.Status.Engine == v1alpha1.EngineMemcachedProxy && hasFeature(follower, v1alpha1.FeatureHashing)
	return hasBoth || v1alpha1.HashingOf(follower.Status.Engine, "") == cache.HashingOf(layout)
}

// servesPublishedLayout reports whether a follower has the layout and the mirror that are in status.
func servesPublishedLayout(follower *v1alpha1.Mcrouter, followed *v1alpha1.FollowedCache, cache build.Cache) bool {
	published := *cache.Status.Layout
	var mirror v1alpha1.PoolMirror
	if current := cache.Mirror(); current != nil {
		mirror = *current
	}

	// A follower that has only one hashing was checked before the layout was published.
	choosesHashing := follower.Status.Engine == v1alpha1.EngineMemcachedProxy && followed.Hashing != ""
	return followed.Shards == published.Shards && followed.Mode == published.Mode &&
		(!choosesHashing || followed.Hashing == cache.HashingOf(published)) &&
		int(followed.MirrorShards) == len(mirror.Servers) && followed.MirrorHashing == mirror.Hashing
}

// findOutdatedRouter returns the name of a router that does not serve the published layout yet, or "".
// That is either the cache's own router or a follower.
func findOutdatedRouter(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, ownRouter *v1alpha1.Mcrouter,
) (string, error) {
	routers, err := listRouters(ctx, pass, cache.Namespace)
	if err != nil {
		return "", err
	}

	for i := range routers {
		router := &routers[i]

		if router.UID == ownRouter.UID {
			// This pass applied ownRouter, so that generation has the published layout.
			if router.Generation != ownRouter.Generation || !routerReady(router) {
				return router.Name, nil
			}
		}

		if followed := followedCache(router, cache.Name); followed != nil {
			if !servesPublishedLayout(router, followed, cache) || !routerReady(router) {
				return router.Name, nil
			}
		}
	}
	return "", nil
}

// listRouters reads from the API server. The informer cache holds only the routers that this
// controller made, and may hold them as they were before its last write.
func listRouters(ctx context.Context, pass *reconciler.Pass, namespace string) ([]v1alpha1.Mcrouter, error) {
	if !pass.Installed(&v1alpha1.Mcrouter{}) {
		return nil, nil
	}

	var routers v1alpha1.McrouterList
	if err := pass.Reader().List(ctx, &routers, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing the routers: %w", err)
	}
	return routers.Items, nil
}

// followedCache returns what a router serves of the cache of that name, or nil if it does not follow it.
func followedCache(router *v1alpha1.Mcrouter, name string) *v1alpha1.FollowedCache {
	for i := range router.Status.Follows {
		if router.Status.Follows[i].Name == name {
			return &router.Status.Follows[i]
		}
	}
	return nil
}
