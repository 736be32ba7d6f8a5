package sentinel

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

func (p *clusterPass) specSetsMaxMemory() bool {
	return p.settings.Redis[protocol.MaxMemorySetting] != ""
}

// lacksMaxMemory reports whether a member has a memory limit, and nothing that keeps it below that.
func (p *clusterPass) lacksMaxMemory() bool {
	if !p.settings.Uncapped || p.specSetsMaxMemory() {
		return false
	}

	return slices.ContainsFunc(p.members.pods, func(pod corev1.Pod) bool {
		limits := workload.Container(pod.Spec, build.Redis).Resources.Limits
		return !limits.Memory().IsZero()
	})
}

// reportFullMaster says when clients cannot write for lack of memory.
func (p *clusterPass) reportFullMaster(observed observation) {
	for _, agent := range observed.agents {
		if agent.Memory.Full && agent.Pod.Name == p.cluster.Status.Master {
			p.MarkStalled(v1beta1.ReasonMemoryFull, agent.Pod.Name+" has reached maxmemory and refuses writes; "+
				"delete keys, raise the memory limit or maxmemory, or choose a maxmemory-policy that evicts")
		}
	}
}
