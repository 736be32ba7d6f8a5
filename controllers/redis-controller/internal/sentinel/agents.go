package sentinel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// adjustSettings changes the settings that depend on what the agents report.
func (p *clusterPass) adjustSettings(observed observation) {
	// This comes first, because it compares the agents' revisions with that of the unchanged settings.
	if p.isAcknowledged(observed) {
		p.advanceRotation(observed)
		p.advanceUsers(observed)
		p.advanceTLS(observed)
	}
	p.updateIsolation(observed)
	p.enableMaxMemory(observed)
}

// isAcknowledged reports whether every running pod has the settings as they are now. A change that takes several
// steps can then take its next without locking any pod out.
func (p *clusterPass) isAcknowledged(observed observation) bool {
	revision := protocol.Revision(p.settings.Encode())

	anyAcknowledged := false
	for _, agent := range observed.agents {
		acknowledged := agent.answered && !agent.isTooOld() && agent.Revision == revision
		// An agent reads the settings when it starts, so one that has not started cannot be locked out. One
		// that runs but does not answer may be serving with the old ones.
		yetToStart := !agent.answered && !isServerRunning(agent.pod) && build.HasCurrentProtocol(agent.pod.Spec)
		// A pod on a lost node stays for good. If the node returns, the pod is killed at once.
		deadline := agent.pod.DeletionTimestamp
		lost := !agent.answered && deadline != nil && deadline.Time.Before(time.Now())
		if !acknowledged && !yetToStart && !lost {
			return false
		}
		anyAcknowledged = anyAcknowledged || acknowledged
	}
	return anyAcknowledged
}

// advanceRotation takes the next step of a rotation of the internal passwords.
func (p *clusterPass) advanceRotation(observed observation) {
	var podIPs []string
	for _, agent := range observed.agents {
		if agent.pod.Status.PodIP != "" {
			podIPs = append(podIPs, agent.pod.Status.PodIP)
		}
	}
	p.settings.Rotation = p.settings.Rotation.Advance(podIPs)
}

func isServerRunning(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		isServer := status.Name == build.Redis || status.Name == build.Sentinel
		return isServer && status.State.Running != nil
	})
}

// updateIsolation sets settings.Isolated, which makes the servers log in to each other as our ACL users, once
// every server has those users. It changes nothing while that is unknown.
func (p *clusterPass) updateIsolation(observed observation) {
	lacksUsers := slices.ContainsFunc(observed.agents, func(a agentState) bool { return a.answered && !a.Users })
	if lacksUsers || p.hasPredecessorPods() {
		p.settings.Isolated = false
		return
	}

	allExist := len(observed.agents) == len(observed.Members)+len(observed.Sentinels)
	allConfigured := !slices.ContainsFunc(observed.agents, func(a agentState) bool { return a.RunID == "" })
	if allExist && allConfigured {
		p.settings.Isolated = true
	}
}

// awaitSettings asks the kubelet to refresh the settings in the pods whose agents have older ones, and
// reports the settings that a server refuses.
func (p *clusterPass) awaitSettings(ctx context.Context, observed observation) error {
	revision := protocol.Revision(p.settings.Encode())

	var errs []error
	for _, agent := range observed.agents {
		if !agent.answered || agent.pod.DeletionTimestamp != nil {
			continue
		}
		if agent.Revision != revision {
			errs = append(errs, p.deliverSettings(ctx, agent, revision))
			continue
		}

		if len(agent.Rejected) > 0 {
			p.reportRefusedSettings(agent)
		}
		p.reportRefusedRules(agent)
		p.reportRefusedTLS(agent)
	}
	return errors.Join(errs...)
}

func (p *clusterPass) deliverSettings(ctx context.Context, agent agentState, revision string) error {
	p.MarkWaiting(v1beta1.ReasonApplyingSettings,
		"not every server has the current settings; if that lasts, see their logs")

	// An agent that has acknowledged no revision has only just started, and has read the current settings.
	if agent.Revision == "" && p.settings.Isolated {
		return nil
	}

	refreshed, err := p.RefreshVolumes(ctx, agent.pod, revision)
	if refreshed {
		p.RequeueAfter(recheckUrgent)
	}
	return err
}

func (p *clusterPass) reportRefusedSettings(agent agentState) {
	set := &p.members
	field := "spec.config"
	if agent.pod.Labels[labels.Component] == build.Sentinel {
		set = &p.sentinels
		field = "spec.sentinel.customConfig"
	}

	if workload.Outdated(&set.statefulSet, agent.pod) {
		// The pod that replaces this one may have the image or the memory that the setting needs.
		p.MarkWaiting(v1beta1.ReasonRollingUpdate, podToReplaceMessage)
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
	p.MarkStalled(v1beta1.ReasonSettingRefused,
		fmt.Sprintf("%s: %s; correct or remove it", field, strings.Join(refusals, ", ")))
}
