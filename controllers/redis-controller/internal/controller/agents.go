package controller

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// describeToAgents puts into the settings what the agents cannot see from their pods.
func (r *run) describeToAgents() {
	spec := &r.cluster.Spec
	r.settings.Members = r.members.count(spec.Size)
	r.settings.Sentinels = r.sentinels.count(spec.Sentinel.Replicas)
	r.settings.MembersHost = r.cluster.RedisName() + "." + r.cluster.Namespace + ".svc"
	r.settings.Ephemeral = spec.DisablePersistence
}

// count returns the wanted number of pods, or more while some that are to go are still there.
func (g *group) count(wanted int32) int { return max(int(wanted), len(g.pods)) }

// reportAgents reports what only the agents know: a master that refuses writes, and a full volume.
func (r *run) reportAgents(seen observation, plan topology.Plan) {
	for _, member := range seen.Members {
		if member.Name == plan.Leader && member.Fenced {
			message := member.Name + " refuses writes, since it reaches neither all replicas nor a majority of " +
				"the Sentinels; check those pods and the network to them"
			r.SetCondition(v1beta1.MasterAvailable, false, "MasterFenced", message)
			r.MarkWaiting("MasterFenced", message)
			r.RequeueAfter(recheckUnsettled)
		}
	}
	for _, agent := range seen.agents {
		if agent.VolumeFull {
			r.MarkStalled("VolumeFull", fmt.Sprintf("%s of pod %s is full; make room on it, or a larger one in spec.storage",
				describeDataVolume(agent.pod), agent.pod.Name))
		}
	}
}

func describeDataVolume(pod *corev1.Pod) string {
	name := ""
	for _, mount := range workload.Container(pod.Spec, build.Redis).VolumeMounts {
		if mount.MountPath == settings.DataDir {
			name = mount.Name
		}
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Name == name && volume.PersistentVolumeClaim != nil {
			return "the claim " + volume.PersistentVolumeClaim.ClaimName
		}
	}
	return "the volume " + name
}
