package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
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

	// Use the status and not the spec: the status changes only once the shards are ready for the new layout.
	var layout v1alpha1.MemcachedLayout
	if cache.Status.Layout != nil {
		layout = *cache.Status.Layout
	}
	resolved := route.Cache{
		Servers:    withSecurity(cache.Status.Servers, cache.Status.TLS),
		Replicated: layout.Mode == v1alpha1.ModeReplicated,
		Hashing:    cache.HashingOf(layout),
	}
	if mirror := cache.Status.Mirror; mirror != nil {
		resolved.Mirror = &v1alpha1.PoolMirror{
			Servers: withSecurity(mirror.Servers, cache.Status.TLS),
			Hashing: mirror.Hashing,
		}
	}

	if s.engineName == v1alpha1.EngineMcrouter {
		return resolved, checkMcrouterCanFollow(cache, resolved.Hashing)
	}
	return resolved, nil
}

// withSecurity returns a cache's servers as they are written in a pool.
func withSecurity(addresses []string, hasTLS bool) []string {
	var servers []string
	for _, server := range addresses {
		if hasTLS {
			server += ":ascii:ssl"
		}
		servers = append(servers, server)
	}
	return servers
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

// checkMcrouterCanFollow returns a Stall if a cache's own router has a hashing that engine mcrouter does not have.
func checkMcrouterCanFollow(cache *v1alpha1.Memcached, hashing v1alpha1.Hashing) error {
	if !cache.Spec.Router.On() || hashing == v1alpha1.HashingMcrouter {
		return nil
	}

	// An older memcached-controller changes its router's engine only once all followers run that, so refusing it here
	// would deadlock.
	resize := cache.Status.Resize
	if resize != nil && resize.To.Engine == v1alpha1.EngineMcrouter {
		return nil
	}
	return reconciler.Stall(v1alpha1.ReasonEngineDiffers, fmt.Sprintf(
		"Memcached %q has hashing Jump, which engine mcrouter does not have; "+
			"set its spec.router.hashing to Mcrouter, or spec.engine here to memcached-proxy", cache.Name,
	))
}

// checkReplicatedRoutes refuses a ReplicatedRoute over servers that are not a Replicated Memcached. That route marks
// a server that misses a write as stale, and only memcached-controller flushes such a server and removes the mark.
func checkReplicatedRoutes(resource *v1alpha1.Mcrouter, routes route.Config) error {
	// A Memcached's own router lists the servers directly.
	if belongsToCache(resource) {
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

		entry := v1alpha1.FollowedCache{
			Name:        name,
			Shards:      int32(len(cache.Servers)),
			Mode:        mode,
			ShardedOnly: engineName == v1alpha1.EngineMcrouter || usesSingleShards(routes, name),
			Hashing:     v1alpha1.HashingOf(engineName, cache.Hashing),
			CanMirror:   engineName == v1alpha1.EngineMemcachedProxy && canMirror(routes, name),
		}
		if cache.Mirror != nil {
			entry.MirrorShards = int32(len(cache.Mirror.Servers))
			entry.MirrorHashing = cache.Mirror.Hashing
		}
		followed = append(followed, entry)
	}
	return followed
}

// canMirror reports whether the routes could serve a mirror of every pool that names a Memcached.
func canMirror(routes route.Config, cacheName string) bool {
	return !slices.ContainsFunc(routes.UsedPools(), func(pool *route.Pool) bool {
		return pool.Follows == cacheName && !routes.CanMirror(pool)
	})
}

// usesSingleShards reports whether a route addresses the shards of a Memcached one by one, as "Pool|a" does.
func usesSingleShards(routes route.Config, cacheName string) bool {
	return slices.ContainsFunc(routes.Handles(), func(handle *route.Handle) bool {
		return handle.Type == route.Destination && handle.Pool.Follows == cacheName
	})
}
