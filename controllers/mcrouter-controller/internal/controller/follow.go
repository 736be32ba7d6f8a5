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
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// resolver reads the Memcached that a pool names. It polls, because the CRD may be
// missing, and few routers would use a cache of them all.
func resolver(ctx context.Context, pass *reconciler.Pass, namespace string, engine v1alpha1.Engine) route.Resolver {
	return func(name string) (route.Cache, error) {
		pass.RequeueAfter(recheckUnwatched)
		var cache v1alpha1.Memcached
		switch err := pass.Reader().Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &cache); {
		case meta.IsNoMatchError(err):
			return route.Cache{}, reconciler.Stall("CacheNotInstalled", fmt.Sprintf("a pool names Memcached %q, but that CRD is missing; install memcached-controller", name))
		case apierrors.IsNotFound(err):
			return route.Cache{}, reconciler.Wait("CacheNotFound", fmt.Sprintf("a pool names Memcached %q, which does not exist; create it, or correct the name", name))
		case err != nil:
			return route.Cache{}, fmt.Errorf("reading Memcached %s: %w", name, err)
		case len(cache.Status.Servers) == 0:
			return route.Cache{}, reconciler.Wait("CacheNotFound", fmt.Sprintf("Memcached %q lists no servers yet; if that lasts, see its conditions", name))
		}
		if err := checkEngine(&cache, engine); err != nil {
			return route.Cache{}, err
		}

		// From status, which trails the spec until the shards are fit for the change.
		found := route.Cache{Replicated: cmp.Or(cache.Status.Layout, &v1alpha1.MemcachedLayout{}).Mode == v1alpha1.ModeReplicated}
		for _, server := range cache.Status.Servers {
			if cache.Status.TLS {
				server += ":ascii:ssl"
			}
			found.Servers = append(found.Servers, server)
		}
		return found, nil
	}
}

// checkEngine refuses to place keys otherwise than the cache's own router. While that is
// about to change, a follower goes first, and the cache's flushes come after.
func checkEngine(cache *v1alpha1.Memcached, engine v1alpha1.Engine) error {
	var named v1alpha1.Engine
	if resize := cache.Status.Resize; resize != nil && cmp.Or(resize.To.Engine, cache.Status.AdoptedEngine, v1alpha1.EngineMemcachedProxy) == engine {
		return nil
	} else if layout := cache.Status.Layout; layout != nil {
		named = layout.Engine
	}
	if theirs := cmp.Or(named, cache.Status.AdoptedEngine, v1alpha1.EngineMemcachedProxy); cache.Spec.Router.On() && theirs != engine {
		return reconciler.Stall("EngineDiffers", fmt.Sprintf("the router of Memcached %q runs engine %s, which places keys elsewhere; set spec.engine to that", cache.Name, theirs))
	}
	return nil
}

// checkReplicas refuses a ReplicatedRoute whose marks no controller would clear.
func checkReplicas(router *v1alpha1.Mcrouter, config route.Config) error {
	if parent := metav1.GetControllerOfNoCopy(router); parent != nil && parent.Kind == "Memcached" {
		return nil
	}
	for _, handle := range config.Handles() {
		if handle.Type == route.ReplicatedRoute && !handle.Pool.Replicated {
			return route.Faults{handle.Fault("only a Memcached in mode Replicated has its stale members flushed; name one in the pool, or use AllSyncRoute")}
		}
	}
	return nil
}

// followed describes the caches that config uses, for their resizes to check.
func followed(config route.Config, engine v1alpha1.Engine) (caches []v1alpha1.FollowedCache) {
	for _, name := range slices.Sorted(maps.Keys(config.Follows)) {
		cache := v1alpha1.FollowedCache{Name: name, Shards: int32(len(config.Follows[name].Servers)), Mode: v1alpha1.ModeSharded}
		if config.Follows[name].Replicated {
			cache.Mode = v1alpha1.ModeReplicated
		}
		cache.ShardedOnly = engine == v1alpha1.EngineMcrouter || slices.ContainsFunc(config.Handles(), func(handle *route.Handle) bool {
			return handle.Type == route.Destination && handle.Pool.Follows == name
		})
		caches = append(caches, cache)
	}
	return caches
}
