package build

import (
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	poolName     = "default"
	shardedRoute = "PoolRoute|" + poolName
	// ReplicatedRoute is the route of a Replicated cache's router.
	ReplicatedRoute = "ReplicatedRoute|" + poolName
)

// Router returns the Mcrouter in front of the shards.
func (c Cache) Router() *v1alpha1.Mcrouter {
	// The router must share no map or slice with the resource.
	spec := c.Spec.DeepCopy()
	layout := c.ResizeState().Layout

	settings := routerSettings(spec)
	settings.Engine = layout.Engine
	settings.Hashing = layout.Hashing
	pool := v1alpha1.Pool{Servers: c.poolServers(layout.Shards), Mirror: c.mirror(c.poolServers)}

	route := shardedRoute
	if layout.Mode == v1alpha1.ModeReplicated {
		route = ReplicatedRoute
	}

	router := &v1alpha1.Mcrouter{
		ObjectMeta: c.Identity().Meta(c.ChildName()),
		Spec: v1alpha1.McrouterSpec{
			Pools:          map[string]v1alpha1.Pool{poolName: pool},
			Route:          route,
			TLS:            spec.TLS,
			RouterSettings: settings,
			Monitoring:     spec.Monitoring,
			CommonLabels:   spec.CommonLabels,
		},
	}
	router.Annotations = workload.InheritedAnnotations(c.Memcached)
	return router
}

// routerSettings returns spec.router, with the shards' placement and pull secrets where it has none.
func routerSettings(spec *v1alpha1.MemcachedSpec) v1alpha1.RouterSettings {
	settings := spec.Router.RouterSettings
	if settings.NodeSelector == nil {
		settings.NodeSelector = spec.NodeSelector
	}
	if settings.Tolerations == nil {
		settings.Tolerations = spec.Tolerations
	}
	if settings.ImagePullSecrets == nil {
		settings.ImagePullSecrets = spec.ImagePullSecrets
	}
	return settings
}

// poolServers returns the first shards in the notation of an Mcrouter's pool.
func (c Cache) poolServers(shards int32) []string {
	var servers []string
	for position := range int(shards) {
		// The short name is what the predecessor wrote, so adopting its router changes no pool.
		server := fmt.Sprintf("%s.%s:%d", c.PodName(position), c.ChildName(), memcached.Port)
		if c.Spec.TLS != nil {
			// The router checks this name against the shard's certificate.
			server = fmt.Sprintf("%s:%d:ascii:ssl", c.Host(position), memcached.Port)
		}
		servers = append(servers, server)
	}
	return servers
}

// Endpoint returns what clients connect to.
func (c Cache) Endpoint() string {
	if !c.Spec.Router.On() {
		// Clients that resolved the headless Service instead would disagree on the order of the shards.
		return strings.Join(c.Servers(), ",")
	}
	return fmt.Sprintf("mcrouter-%s.%s.svc:%d", c.ChildName(), c.Namespace, memcached.Port)
}
