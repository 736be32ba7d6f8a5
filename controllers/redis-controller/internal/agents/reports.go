package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// State is the report of the agent in a pod. The report is zero if it did not answer.
type State struct {
	protocol.Report
	Pod      *corev1.Pod
	Answered bool
	// Outdated is true if the pod comes from an earlier template.
	Outdated bool
}

// isTooOld is true for an agent that cannot act on all the settings, whatever it acknowledges.
func (s State) isTooOld() bool {
	return s.Answered && s.Protocol < protocol.Version
}

func (s State) isSentinel() bool {
	return s.Pod.Spec.Containers[0].Name == children.Sentinel
}

// Advance takes the next step of each change that has several, if every pod has the last. It compares the agents'
// revisions with that of the settings, so it comes before any other change that follows from their reports.
func (k *Keeper) Advance(agents []State) {
	if k.IsAcknowledged(agents) {
		k.reportPasswords()
		k.advanceRotation(agents)
		k.advanceUsers(agents)
		k.advanceTLS(agents)
	}
}

// IsAcknowledged reports whether every running pod has the settings as they are now. A change that takes several
// steps can then take its next without locking any pod out.
func (k *Keeper) IsAcknowledged(agents []State) bool {
	revision := protocol.Revision(k.Settings.Encode())

	anyAcknowledged := false
	for _, agent := range agents {
		acknowledged := agent.Answered && !agent.isTooOld() && agent.Revision == revision
		// An agent reads the settings when it starts, so one that has not started cannot be locked out. One
		// that runs but does not answer may be serving with the old ones.
		yetToStart := !agent.Answered && !isServerRunning(agent.Pod) && children.HasCurrentProtocol(agent.Pod.Spec)
		// A pod on a lost node stays for good. If the node returns, the pod is killed at once.
		deadline := agent.Pod.DeletionTimestamp
		lost := !agent.Answered && deadline != nil && deadline.Time.Before(time.Now())
		if !acknowledged && !yetToStart && !lost {
			return false
		}
		anyAcknowledged = anyAcknowledged || acknowledged
	}
	return anyAcknowledged
}

// advanceRotation takes the next step of a rotation of the internal passwords.
func (k *Keeper) advanceRotation(agents []State) {
	var podIPs []string
	for _, agent := range agents {
		if agent.Pod.Status.PodIP != "" {
			podIPs = append(podIPs, agent.Pod.Status.PodIP)
		}
	}
	k.Settings.Rotation = k.Settings.Rotation.Advance(podIPs)
}

func isServerRunning(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		isServer := status.Name == children.Redis || status.Name == children.Sentinel
		return isServer && status.State.Running != nil
	})
}

// AwaitSettings asks the kubelet to refresh the settings in the pods whose agents have older ones, and
// reports the settings that a server refuses, or that were changed by hand.
func (k *Keeper) AwaitSettings(ctx context.Context, agents []State) error {
	revision := protocol.Revision(k.Settings.Encode())

	var errs []error
	for _, agent := range agents {
		if !agent.Answered || agent.Pod.DeletionTimestamp != nil {
			continue
		}
		k.reportUndone(agent)
		if agent.Revision != revision {
			errs = append(errs, k.deliverSettings(ctx, agent, revision))
			continue
		}

		if len(agent.Rejected) > 0 {
			k.reportRefusedSettings(agent)
		}
		k.reportRefusedRules(agent)
		k.reportRefusedTLS(agent)
	}
	return errors.Join(errs...)
}

func (k *Keeper) deliverSettings(ctx context.Context, agent State, revision string) error {
	k.MarkWaiting(v1beta1.ReasonApplyingSettings,
		"not every server has the current settings; if that lasts, see their logs")

	// An agent that has acknowledged no revision has only just started, and has read the current settings.
	if agent.Revision == "" && k.Settings.Isolated {
		return nil
	}

	refreshed, err := k.RefreshVolumes(ctx, agent.Pod, revision)
	if refreshed {
		k.RequeueAfter(recheckDelivery)
	}
	return err
}

func (k *Keeper) reportRefusedSettings(agent State) {
	field := "spec.config"
	if agent.isSentinel() {
		field = "spec.sentinel.customConfig"
	}

	if agent.Outdated {
		// The pod that replaces this one may have the image or the memory that the setting needs.
		k.MarkWaiting(v1beta1.ReasonRollingUpdate, PodToReplaceMessage)
		return
	}

	var refusals []string
	for _, name := range agent.Rejected {
		refusal := name + " is refused"
		if reason := agent.Reasons[name]; reason != "" {
			refusal += " (" + reason + ")"
		}
		refusals = append(refusals, refusal)
	}
	k.MarkStalled(v1beta1.ReasonSettingRefused,
		fmt.Sprintf("%s: %s; correct or remove it", field, strings.Join(refusals, ", ")))
}

// UpdateIsolation sets Settings.Isolated, which makes the servers log in to each other as our ACL users, once
// every server has those users. It changes nothing while that is unknown. podCount is how many pods there should be.
func (k *Keeper) UpdateIsolation(agents []State, podCount int, hasPredecessorPods bool) {
	lacksUsers := slices.ContainsFunc(agents, func(agent State) bool { return agent.Answered && !agent.Users })
	if lacksUsers || hasPredecessorPods {
		k.Settings.Isolated = false
		return
	}

	allConfigured := !slices.ContainsFunc(agents, func(agent State) bool { return agent.RunID == "" })
	if len(agents) == podCount && allConfigured {
		k.Settings.Isolated = true
	}
}

// EnableMaxMemory gives the default maxmemory to a cluster that ran without one, once that would
// neither evict a key nor refuse a write. memberCount is how many Redis pods there should be.
func (k *Keeper) EnableMaxMemory(agents []State, memberCount int) {
	safe := 0
	for _, agent := range agents {
		// The default replaces the maxmemory of a custom command, but not that of the spec.
		unaffected := agent.Memory.Capped && k.Settings.Redis[protocol.MaxMemorySetting] != ""
		// Only a member that has been in sync holds all the data.
		if agent.Live && (agent.Memory.Fits || unaffected) {
			safe++
		}
	}

	if safe > 0 && safe == memberCount {
		k.Settings.Uncapped = false
	}
}
