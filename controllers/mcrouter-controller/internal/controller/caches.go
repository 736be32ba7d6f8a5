package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// resolveCache returns the servers of the Memcached that a pool names.
func (s *scope) resolveCache(ctx context.Context, name string) (route.Cache, error) {
	// Memcached resources are polled and not watched, because their CRD may be missing, and few routers name one.
	s.pass.RequeueAfter(requeueUnwatched)

	cache, err := s.getCache(ctx, name)
	if err != nil {
		return route.Cache{}, err
	}
	if len(cache.Status.Servers) == 0 {
		message := fmt.Sprintf("Memcached %q lists no servers yet; if that lasts, see its conditions", name)
		return route.Cache{}, reconciler.Wait(v1alpha1.ReasonCacheNotFound, message)
	}
	if err := checkSameEngine(cache, s.engineName); err != nil {
		return route.Cache{}, err
	}

	// Use the status and not the spec: the status changes only once the shards are ready for the new layout.
	layout := cache.Status.Layout
	resolved := route.Cache{Replicated: layout != nil && layout.Mode == v1alpha1.ModeReplicated}
	for _, server := range cache.Status.Servers {
		if cache.Status.TLS {
			server += ":ascii:ssl"
		}
		resolved.Servers = append(resolved.Servers, server)
	}
	return resolved, nil
}

func (s *scope) getCache(ctx context.Context, name string) (*v1alpha1.Memcached, error) {
	cache := &v1alpha1.Memcached{}
	err := s.pass.Reader().Get(ctx, client.ObjectKey{Namespace: s.router.Namespace, Name: name}, cache)
	switch {
	case meta.IsNoMatchError(err):
		message := fmt.Sprintf("a pool names Memcached %q, but that CRD is missing; install memcached-controller", name)
		return nil, reconciler.Stall(common.ReasonCacheNotInstalled, message)
	case apierrors.IsNotFound(err):
		message := fmt.Sprintf("a pool names Memcached %q, which does not exist; create it, or correct the name", name)
		return nil, reconciler.Wait(v1alpha1.ReasonCacheNotFound, message)
	case err != nil:
		return nil, fmt.Errorf("reading Memcached %s: %w", name, err)
	}
	return cache, nil
}

// checkSameEngine returns a Stall if a cache's own router runs another engine, which places keys differently.
func checkSameEngine(cache *v1alpha1.Memcached, engineName v1alpha1.Engine) error {
	if !cache.Spec.Router.On() {
		return nil
	}
	defaultEngine := cmp.Or(cache.Status.AdoptedEngine, v1alpha1.EngineMemcachedProxy)

	// While the cache is changing its engine, a follower may already run the target engine. The resize waits
	// in its step Preparing until all followers do, so refusing that engine here would deadlock.
	resize := cache.Status.Resize
	if resize != nil && cmp.Or(resize.To.Engine, defaultEngine) == engineName {
		return nil
	}

	cacheEngine := defaultEngine
	if layout := cache.Status.Layout; layout != nil && layout.Engine != "" {
		cacheEngine = layout.Engine
	}
	if cacheEngine == engineName {
		return nil
	}
	return reconciler.Stall(v1alpha1.ReasonEngineDiffers, fmt.Sprintf(
		"the router of Memcached %q runs engine %s, which places keys elsewhere; set spec.engine to that",
		cache.Name, cacheEngine,
	))
}

// checkReplicatedRoutes refuses a ReplicatedRoute over servers that are not a Replicated Memcached. That route marks
// a server that misses a write as stale, and only memcached-controller flushes such a server and removes the mark.
func checkReplicatedRoutes(resource *v1alpha1.Mcrouter, routes route.Config) error {
	// A Memcached's own router lists the servers directly.
	owner := metav1.GetControllerOfNoCopy(resource)
	if owner != nil && owner.Kind == "Memcached" {
		return nil
	}

	for _, handle := range routes.Handles() {
		if handle.Type == route.ReplicatedRoute && !handle.Pool.Replicated {
			return handle.Errorf("only a Memcached in mode Replicated has its stale members flushed; " +
				"name one in the pool, or use AllSyncRoute")
		}
	}
	return nil
}

// followedCaches returns status.follows, from which memcached-controller learns that this router has followed a
// resize, or could not follow one.
func followedCaches(routes route.Config, engineName v1alpha1.Engine) []v1alpha1.FollowedCache {
	var followed []v1alpha1.FollowedCache
	for _, name := range slices.Sorted(maps.Keys(routes.Follows)) {
		cache := routes.Follows[name]
		mode := v1alpha1.ModeSharded
		if cache.Replicated {
			mode = v1alpha1.ModeReplicated
		}

		followed = append(followed, v1alpha1.FollowedCache{
			Name:        name,
			Shards:      int32(len(cache.Servers)),
			Mode:        mode,
			ShardedOnly: engineName == v1alpha1.EngineMcrouter || usesSingleShards(routes, name),
		})
	}
	return followed
}

// usesSingleShards reports whether a route addresses the shards of a Memcached one by one, as "Pool|a" does.
func usesSingleShards(routes route.Config, cacheName string) bool {
	return slices.ContainsFunc(routes.Handles(), func(handle *route.Handle) bool {
		return handle.Type == route.Destination && handle.Pool.Follows == cacheName
	})
}
