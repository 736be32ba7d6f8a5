package build

import (
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// ReplicatedRoute is the route of a cache in that mode.
const ReplicatedRoute = "ReplicatedRoute|default"

// Router returns the Mcrouter that spreads keys over the shards.
func (c Cache) Router() *v1alpha1.Mcrouter {
	spec := c.Spec.DeepCopy()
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

	layout := c.state().Layout
	settings.Engine = layout.Engine
	route := "PoolRoute|default"
	if layout.Mode == v1alpha1.ModeReplicated {
		route = ReplicatedRoute
	}
	servers := c.Servers()
	for position := range servers {
		if spec.TLS != nil {
			servers[position] += ":ascii:ssl"
		} else {
			// As the predecessor wrote them.
			servers[position] = fmt.Sprintf("%s.%s:%d", c.PodName(position), c.ChildName(), memcached.Port)
		}
	}

	router := &v1alpha1.Mcrouter{
		ObjectMeta: c.Identity().Meta(c.ChildName()),
		Spec: v1alpha1.McrouterSpec{
			Pools:          map[string]v1alpha1.Pool{"default": {Servers: servers}},
			Route:          route,
			TLS:            spec.TLS,
			RouterSettings: settings,
			Monitoring:     spec.Monitoring,
		},
	}
	router.Annotations = workload.InheritedAnnotations(c.Memcached)
	return router
}

// Endpoint returns what clients connect to.
func (c Cache) Endpoint() string {
	if !c.Spec.Router.On() {
		// Not the Service's own name: clients that each pick a shard from it would disagree.
		return strings.Join(c.Servers(), ",")
	}
	return fmt.Sprintf("mcrouter-%s.%s.svc:%d", c.ChildName(), c.Namespace, memcached.Port)
}
