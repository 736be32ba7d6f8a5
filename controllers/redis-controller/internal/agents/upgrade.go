package agents

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// UpgradeAgents makes image the cluster's agent image if any agent is too old. A rolling update then replaces
// the pods.
func (k *Keeper) UpgradeAgents(agents []State, image string) {
	for _, agent := range agents {
		if !agent.isTooOld() {
			continue
		}
		k.recordAgentImage(image)

		installer := workload.Container(children.InitContainersOf(agent.Pod.Spec), children.Agent)
		alreadyReplaced := installer.Image == image && children.HasCurrentProtocol(agent.Pod.Spec)
		if alreadyReplaced {
			k.MarkStalled(v1beta1.ReasonAgentTooOld, fmt.Sprintf("pod %s has an agent from an earlier release; "+
				"give the controller an --agent-image of its own release in place of %s", agent.Pod.Name, image))
		} else {
			k.MarkWaiting(v1beta1.ReasonRollingUpdate,
				"pods are being replaced one at a time, to give them the current agent")
		}
	}
}

// recordAgentImage replaces the image that the cluster would otherwise keep.
func (k *Keeper) recordAgentImage(image string) {
	status := k.Resource.CommonStatus()
	for i := range status.Images {
		if status.Images[i].Name == children.Agent {
			status.Images[i].Image = image
			return
		}
	}
	status.Images = append(status.Images, common.Image{Name: children.Agent, Image: image})
}
