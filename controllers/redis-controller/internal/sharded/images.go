package sharded

import (
	"fmt"
	"regexp"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// oldRedisImage matches an image named redis whose tag is a version before 6.2. The agent refuses any other image
// that turns out to have such a server.
var oldRedisImage = regexp.MustCompile(`(^|/)redis:([1-5]|6\.[01])($|[^0-9a-z])`)

// checkImage returns a Stall error for a server that can neither pause writes nor have users.
func checkImage(image string) error {
	if !oldRedisImage.MatchString(image) {
		return nil
	}
	return reconciler.Stall(v1beta1.ReasonServerTooOld,
		fmt.Sprintf("spec.image: %s is older than Redis 6.2; name a later image", image))
}

// images returns the images to run. A cluster keeps the default images that it started with.
func (p *clusterPass) images(defaults children.Images) children.Images {
	cluster := p.cluster.DistributedRedisCluster
	running := p.shards[0].template()

	redis := cluster.Spec.Image
	if err := checkImage(redis); err != nil {
		p.ReportError(err)
		redis = workload.Container(running, children.Redis).Image
	}

	images := children.Images{
		Redis:  workload.Image(cluster, running, children.Redis, redis, defaults.Redis),
		Agent:  workload.Image(cluster, children.InitContainersOf(running), children.Agent, "", defaults.Agent),
		Backup: defaults.Backup,
	}
	if p.cluster.HasExporter() {
		images.Exporter = workload.Image(cluster, running, build.Exporter, cluster.Spec.Monitor.Image, defaults.Exporter)
	}
	return images
}
