package sentinel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// silentPodTimeout is the timeout, during a failover, for a pod that did not answer last time. No other pass
// can start meanwhile, so the clients of the master Service may have to wait that long.
const silentPodTimeout = 200 * time.Millisecond

// observation is the view that the plan is made from, and what the agents reported besides.
type observation struct {
	topology.View
	// agents has an entry for each pod that has an agent.
	agents []agents.State
}

// podObservation is what one pod showed. At most one of member and sentinel is set.
type podObservation struct {
	pod topology.Pod
	// agent is nil for a pod without one.
	agent    *agents.State
	member   replication.ServerState
	sentinel replication.SentinelState
}

// observe asks every server and agent at once.
func (p *clusterPass) observe(ctx context.Context) observation {
	return p.observeWithTimeout(ctx, silentPodTimeout)
}

// observeAnswering is observe without any wait for the pods that are silent during a failover.
func (p *clusterPass) observeAnswering(ctx context.Context) observation {
	return p.observeWithTimeout(ctx, 0)
}

func (p *clusterPass) observeWithTimeout(ctx context.Context, silentTimeout time.Duration) observation {
	observed := observation{View: p.newView()}

	var members, sentinels []podObservation
	var group sync.WaitGroup
	group.Go(func() { members = p.observePods(ctx, &p.members, silentTimeout) })
	group.Go(func() { sentinels = p.observePods(ctx, &p.sentinels, silentTimeout) })
	group.Wait()

	for _, each := range members {
		observed.Members = append(observed.Members, topology.Member{Pod: each.pod, ServerState: each.member})
	}
	for _, each := range sentinels {
		observed.Sentinels = append(observed.Sentinels, topology.Sentinel{Pod: each.pod, SentinelState: each.sentinel})
	}
	p.markEmptyVolumes(ctx, &observed.View)

	p.state.silentPods = nil
	for _, each := range slices.Concat(members, sentinels) {
		if !each.member.Answered && !each.sentinel.Answered {
			p.state.silentPods = append(p.state.silentPods, each.pod.Name)
		}
		if each.agent != nil {
			observed.agents = append(observed.agents, *each.agent)
		}
	}
	p.describeSize(&observed)
	return observed
}

// newView returns the part of a view that does not come from the pods.
func (p *clusterPass) newView() topology.View {
	status := &p.cluster.Status
	hasClaims := p.cluster.ClaimTemplate() != nil || len(p.members.statefulSet.Spec.VolumeClaimTemplates) > 0
	target, from := p.requestedSwitchover()

	return topology.View{
		Size:           int(p.cluster.Spec.Size),
		Quorum:         p.settings.Quorum(),
		DownAfter:      p.settings.DownAfter(),
		Durable:        hasClaims,
		ExpectsData:    status.HadKeys && p.persistsEveryWrite(),
		New:            status.Master == "" && !p.hasPredecessorPods(),
		LastMaster:     status.Master,
		Leaderless:     p.state.leaderless(),
		Switchover:     target,
		SwitchoverFrom: from,
		Override:       p.requestedPromotion(),
	}
}

// answeringSentinels returns the addresses of the Sentinels that answered.
func answeringSentinels(view topology.View) []string {
	var addresses []string
	for _, sentinel := range view.Sentinels {
		if sentinel.Answered {
			addresses = append(addresses, sentinel.Address)
		}
	}
	return addresses
}

func (p *clusterPass) observePods(ctx context.Context, set *podSet, silentTimeout time.Duration) []podObservation {
	return server.MapConcurrently(set.podNames(), func(name string) podObservation {
		pod := set.pod(name)
		if pod == nil {
			problem := fmt.Sprintf("pod %s does not exist; if that lasts, see the events of StatefulSet %s",
				name, set.name)
			return podObservation{pod: topology.Pod{Name: name, Problem: problem}}
		}

		if p.state.isSilentDuringFailover(name) {
			shortCtx, cancel := context.WithTimeout(ctx, silentTimeout)
			defer cancel()
			return p.observePod(shortCtx, set, pod)
		}
		return p.observePod(ctx, set, pod)
	})
}

// observePod asks a pod that has an address even if the kubelet has not seen it run, because the
// kubelet's report is a second late.
func (p *clusterPass) observePod(ctx context.Context, set *podSet, pod *corev1.Pod) podObservation {
	observed := podObservation{pod: describePod(set, pod)}
	if children.HasAgent(pod.Spec) {
		observed.agent = &agents.State{Pod: pod, Outdated: workload.Outdated(&set.statefulSet, pod)}
	}
	if observed.pod.Address == "" {
		return observed
	}

	if observed.agent != nil {
		p.askAgent(ctx, set, &observed)
		if observed.agent.RunID == "" {
			// The server does not count until its agent has configured it.
			return observed
		}
	}

	err := p.askServer(ctx, set, &observed)
	switch {
	case errors.Is(err, conn.ErrLoginRefused):
		observed.pod.Problem = fmt.Sprintf("pod %s refuses the controller's password; "+
			"if that lasts, give the spec the password that it runs with", pod.Name)
	case err != nil && observed.agent != nil && observed.agent.AtMaxClients:
		observed.pod.Problem = fmt.Sprintf("pod %s has as many clients as maxclients allows; "+
			"close some, or raise it in spec.config", pod.Name)
	}
	return observed
}

func (p *clusterPass) dialerFor(set *podSet) conn.Dialer {
	if set.component == build.Sentinel {
		return conn.ToSentinels(p.settings)
	}
	return conn.ToMembers(p.settings)
}

func (p *clusterPass) askAgent(ctx context.Context, set *podSet, observed *podObservation) {
	report, err := p.dialerFor(set).FetchReport(ctx, observed.pod.Address)
	observed.agent.Report = report
	observed.agent.Answered = err == nil
	if err != nil && observed.pod.Ready {
		observed.pod.Problem = workload.UnreachableMessage(observed.agent.Pod, set.port+protocol.AgentPortOffset)
	}

	// A restart would not give the settings to a server with a custom command.
	if len(report.NeedRestart) > 0 && len(p.cluster.Spec.Command) == 0 {
		observed.pod.Outdated = true
	}
}

func (p *clusterPass) askServer(ctx context.Context, set *podSet, observed *podObservation) error {
	var err error
	if set.component == build.Sentinel {
		observed.sentinel, err = server.ObserveSentinel(ctx, p.dialerFor(set), observed.pod.Address)
		return err
	}

	var report protocol.Report
	if observed.agent != nil {
		report = observed.agent.Report
	}
	observed.member, err = server.ObserveMember(ctx, p.dialerFor(set), observed.pod.Address, report)

	if observed.agent != nil && observed.member.RunID != report.RunID {
		// The server restarted after its agent answered, so the report describes another process.
		observed.member = replication.ServerState{}
	}
	return err
}

// describePod returns what Kubernetes knows about a pod.
func describePod(set *podSet, pod *corev1.Pod) topology.Pod {
	// Deleting a pod is of no use while the StatefulSet would bring back the predecessor's, or none.
	replaceable := children.HasAgent(set.template()) && set.statefulSet.DeletionTimestamp == nil

	described := topology.Pod{
		Name:        pod.Name,
		Ready:       workload.PodReady(pod),
		Terminating: pod.DeletionTimestamp != nil,
		Outdated:    replaceable && workload.Outdated(&set.statefulSet, pod),
		Problem:     workload.PodNotReadyMessage(pod),
	}
	if described.Ready {
		described.Problem = workload.UnreachableMessage(pod, set.port)
	}
	if pod.Status.PodIP != "" {
		described.Address = conn.Address(pod.Status.PodIP, set.port)
	}

	for _, claim := range set.statefulSet.Spec.VolumeClaimTemplates {
		described.LacksClaim = described.Outdated && children.ClaimName(pod, claim.Name) == ""
	}
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == set.component {
			hasExited := status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
			described.Running = status.State.Running != nil
			described.Started = described.Running || hasExited
		}
	}
	return described
}
