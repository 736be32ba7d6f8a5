package controller

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// tooOld is true for an agent that cannot act on all the settings, whatever it acknowledges.
func (a agentState) tooOld() bool { return a.answered && a.Protocol < settings.Protocol }

// renewAgent moves a cluster that has an agent which is too old to image. The ordinary roll does the rest.
func (r *run) renewAgent(seen observation, image string) {
	for _, agent := range seen.agents {
		if !agent.tooOld() {
			continue
		}
		r.recordAgentImage(image)
		installer := workload.Container(corev1.PodSpec{Containers: agent.pod.Spec.InitContainers}, build.Agent)
		if installer.Image == image && madeForProtocol(agent.pod) {
			r.MarkStalled("AgentTooOld", fmt.Sprintf("pod %s has an agent from an earlier release; "+
				"give the controller an --agent-image of its own release in place of %s", agent.pod.Name, image))
		} else {
			r.MarkWaiting("RollingUpdate", "pods are being replaced one at a time, to give them the current agent")
		}
	}
}

// recordAgentImage replaces the image that the resource would otherwise keep.
func (r *run) recordAgentImage(image string) {
	status := &r.cluster.Status
	for i := range status.Images {
		if status.Images[i].Name == build.Agent {
			status.Images[i].Image = image
			return
		}
	}
	status.Images = append(status.Images, common.Image{Name: build.Agent, Image: image})
}

// madeForProtocol reports whether pod comes from a template of this protocol.
func madeForProtocol(pod *corev1.Pod) bool {
	current := corev1.EnvVar{Name: settings.EnvProtocol, Value: strconv.Itoa(settings.Protocol)}
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return slices.Contains(container.Env, current)
	})
}
