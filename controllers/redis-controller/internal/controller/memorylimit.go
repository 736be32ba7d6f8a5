package controller

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const noMaxMemoryMessage = "the cluster ran without maxmemory, and gets the default only once its data fits in " +
	"half of the memory limit; until then a member can be killed for memory. Raise the limit, or set maxmemory"

// capMemory gives the default maxmemory to a cluster that ran without one, once that
// neither evicts a key nor refuses a write.
func (r *run) capMemory(seen observation) {
	if !r.settings.Uncapped || r.inherited() {
		return
	}
	ready := 0
	for _, agent := range seen.agents {
		// The default takes the place of a custom command's maxmemory, but not of the spec's.
		unaffected := agent.Memory.Capped && r.settings.Redis[settings.MaxMemory] != ""
		// Only a member that has been in sync holds all the data.
		if agent.Live && (agent.Memory.Fits || unaffected) {
			ready++
		}
	}
	if ready > 0 && ready == len(seen.Members) {
		r.settings.Uncapped = false
	}
}

// lacksMaxMemory reports whether a member has a memory limit, and nothing to keep it below that.
func (r *run) lacksMaxMemory() bool {
	if !r.settings.Uncapped || r.settings.Redis[settings.MaxMemory] != "" {
		return false
	}
	for _, pod := range r.members.pods {
		server := workload.Container(pod.Spec, build.Redis)
		if !server.Resources.Limits.Memory().IsZero() {
			return true
		}
	}
	return false
}

// reportFullMaster says so when clients cannot write for lack of memory.
func (r *run) reportFullMaster(seen observation) {
	for _, agent := range seen.agents {
		if agent.Memory.Full && agent.pod.Name == r.cluster.Status.Master {
			r.MarkStalled("MemoryFull", fmt.Sprintf("%s has reached maxmemory and refuses writes; delete keys, "+
				"raise the memory limit or maxmemory, or choose a maxmemory-policy that evicts", agent.pod.Name))
		}
	}
}
