package sentinel

import (
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// images returns the images to run. A cluster keeps the default images that it started with, except for the
// withdrawn ones, which are unsafe.
func (p *clusterPass) images(defaults build.Images) build.Images {
	cluster := p.cluster.RedisCluster
	spec := &cluster.Spec
	members := p.members.template()
	sentinels := p.sentinels.template()

	return build.Images{
		Redis: workload.Image(cluster, members, build.Redis, spec.Image,
			defaults.Redis, children.WithdrawnRedisImage),
		Sentinel: workload.Image(cluster, sentinels, build.Sentinel, spec.Sentinel.Image,
			defaults.Redis, children.WithdrawnRedisImage),
		Exporter: workload.Image(cluster, members, build.Exporter, spec.Exporter.Image,
			defaults.Exporter, children.WithdrawnExporterImage),
		Agent: workload.Image(cluster, children.InitContainersOf(members), build.Agent, "", defaults.Agent),
	}
}
