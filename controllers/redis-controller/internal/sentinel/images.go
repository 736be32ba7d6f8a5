package sentinel

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	redisImage    = "redis:8.2.11"
	exporterImage = "quay.io/oliver006/redis_exporter:v1.88.0"

	// withdrawnRedisImage lets a Lua script run any code: https://www.cve.org/CVERecord?id=CVE-2025-49844
	withdrawnRedisImage = "redis:8.0.3"
	// withdrawnExporterImage cannot turn off /scrape, by which any caller chooses what it reads.
	withdrawnExporterImage = "quay.io/oliver006/redis_exporter:v1.74.0"
)

// images returns the images to run. A cluster keeps the default images that it started with, except for the
// two withdrawn ones above, which are unsafe.
func (p *clusterPass) images(defaults build.Images) build.Images {
	cluster := p.cluster.RedisCluster
	spec := &cluster.Spec
	members := p.members.template()
	sentinels := p.sentinels.template()

	return build.Images{
		Redis: workload.Image(cluster, members, build.Redis, spec.Image,
			defaults.Redis, withdrawnRedisImage),
		Sentinel: workload.Image(cluster, sentinels, build.Sentinel, spec.Sentinel.Image,
			defaults.Redis, withdrawnRedisImage),
		Exporter: workload.Image(cluster, members, build.Exporter, spec.Exporter.Image,
			defaults.Exporter, withdrawnExporterImage),
		Agent: workload.Image(cluster, initContainersOf(members), build.Agent, "", defaults.Agent),
	}
}

// initContainersOf presents a pod's init containers to the functions that look only at ordinary ones.
func initContainersOf(pod corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{Containers: pod.InitContainers}
}

// isTooOld is true for an agent that cannot act on all the settings, whatever it acknowledges.
func (a agentState) isTooOld() bool {
	return a.answered && a.Protocol < protocol.Version
}

// upgradeAgents makes image the cluster's agent image if any agent is too old. A rolling update then replaces
// the pods.
func (p *clusterPass) upgradeAgents(observed observation, image string) {
	for _, agent := range observed.agents {
		if !agent.isTooOld() {
			continue
		}
		p.recordAgentImage(image)

		installer := workload.Container(initContainersOf(agent.pod.Spec), build.Agent)
		alreadyReplaced := installer.Image == image && build.HasCurrentProtocol(agent.pod.Spec)
		if alreadyReplaced {
			p.MarkStalled(v1beta1.ReasonAgentTooOld, fmt.Sprintf("pod %s has an agent from an earlier release; "+
				"give the controller an --agent-image of its own release in place of %s", agent.pod.Name, image))
		} else {
			p.MarkWaiting(v1beta1.ReasonRollingUpdate,
				"pods are being replaced one at a time, to give them the current agent")
		}
	}
}

// recordAgentImage replaces the image that the cluster would otherwise keep.
func (p *clusterPass) recordAgentImage(image string) {
	status := &p.cluster.Status
	for i := range status.Images {
		if status.Images[i].Name == build.Agent {
			status.Images[i].Image = image
			return
		}
	}
	status.Images = append(status.Images, common.Image{Name: build.Agent, Image: image})
}
