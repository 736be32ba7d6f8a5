package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// observation is a view, and what the agents said besides.
type observation struct {
	topology.View
	agents []agentState
}

type agentState struct {
	settings.Report
	pod      *corev1.Pod
	answered bool
}

// sighting is what one pod showed.
type sighting struct {
	pod   topology.Pod
	agent agentState
	redis topology.Redis
	watch topology.Watch
}

// observe asks every server at once.
func (r *run) observe(ctx context.Context) observation {
	spec, status := &r.cluster.Spec, &r.cluster.Status
	seen := observation{View: topology.View{
		Size: int(spec.Size), Quorum: r.settings.Quorum(), DownAfter: r.settings.DownAfter(),
		Durable:     r.cluster.ClaimTemplate() != nil || len(r.members.set.Spec.VolumeClaimTemplates) > 0,
		ExpectsData: status.HadKeys && r.writesEveryChange(),
		New:         status.Master == "" && !r.inherited(),
		LastMaster:  status.Master, Leaderless: r.memory.leaderless(),
	}}
	if meta.FindStatusCondition(status.Conditions, v1beta1.MasterAvailable) == nil {
		// It came with a restored manifest, and was meant for another occasion.
		status.Promote = r.cluster.Annotations[v1beta1.PromoteAnnotation]
	}
	seen.Switchover, seen.SwitchoverFrom = r.requestedSwitchover()
	if named := r.cluster.Annotations[v1beta1.PromoteAnnotation]; named != status.Promote {
		seen.Override = named
	}

	var members, sentinels []sighting
	var asking sync.WaitGroup
	asking.Go(func() { members = r.sight(ctx, &r.members, r.cluster.RedisName(), build.Redis, spec.Size) })
	asking.Go(func() {
		sentinels = r.sight(ctx, &r.sentinels, r.cluster.SentinelName(), build.Sentinel, spec.Sentinel.Replicas)
	})
	asking.Wait()
	for _, member := range members {
		seen.Members = append(seen.Members, topology.Member{Pod: member.pod, Redis: member.redis})
	}
	for _, sentinel := range sentinels {
		seen.Sentinels = append(seen.Sentinels, topology.Sentinel{Pod: sentinel.pod, Watch: sentinel.watch})
	}
	r.markUnusedVolumes(ctx, &seen.View)
	r.memory.silent = nil
	for _, each := range slices.Concat(members, sentinels) {
		if !each.redis.Answered && !each.watch.Answered {
			r.memory.silent = append(r.memory.silent, each.pod.Name)
		}
		if each.agent.pod != nil {
			seen.agents = append(seen.agents, each.agent)
		}
	}
	return seen
}

// sight returns a sighting for each ordinal that is wanted, or that the StatefulSet or a pod still has.
func (r *run) sight(ctx context.Context, g *group, set, container string, wanted int32) []sighting {
	count := int(wanted)
	if g.set.Spec.Replicas != nil {
		count = max(count, int(*g.set.Spec.Replicas))
	}
	for _, pod := range g.pods {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, set+"-")); err == nil && ordinal < maxOrdinals {
			count = max(count, ordinal+1)
		}
	}
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(set, "-", i)
	}
	return server.Each(names, func(name string) sighting {
		pod := g.pod(name)
		if pod == nil {
			return sighting{pod: topology.Pod{Name: name, Trouble: fmt.Sprintf("pod %s does not exist; if that lasts, see the events of StatefulSet %s", name, set)}}
		}
		if r.memory.hurrying(pod.Name) {
			ctx, cancel := context.WithTimeout(ctx, hurriedTimeout)
			defer cancel()
			return r.ask(ctx, g, pod, container)
		}
		return r.ask(ctx, g, pod, container)
	})
}

// hurriedTimeout is all that a silent pod gets during a failover. Clients of the master
// Service wait for every pass, and so for its slowest pod.
const hurriedTimeout = 200 * time.Millisecond

// maxOrdinals is the most pods that a StatefulSet here can have.
const maxOrdinals = 64

func (g *group) pod(name string) *corev1.Pod { return workload.FindPod(g.pods, name) }

func (r *run) ask(ctx context.Context, g *group, pod *corev1.Pod, container string) sighting {
	port, password := settings.RedisPort, r.settings.Password
	if container == build.Sentinel {
		port, password = settings.SentinelPort, r.settings.SentinelPassword
	}
	seen := sighting{pod: describe(g, pod, container, port)}
	if build.HasAgent(pod.Spec) {
		seen.agent.pod = pod
	}
	if seen.pod.Address == "" {
		return seen
	}

	// Also when the kubelet has not seen it run yet: that news is a second late.
	var err error
	if seen.agent.pod != nil {
		seen.agent.Report, err = server.Ask(ctx, seen.pod.Address)
		if seen.agent.answered = err == nil; err != nil && seen.pod.Ready {
			seen.pod.Trouble = workload.UnreachableMessage(pod, port+settings.AgentOffset)
		}
		if seen.agent.RunID == "" {
			return seen
		}
		seen.pod.Outdated = seen.pod.Outdated || len(seen.agent.AtStart) > 0 && len(r.cluster.Spec.Command) == 0
	}
	logins := server.Logins(r.settings, password)
	if container == build.Sentinel {
		seen.watch, err = server.ObserveSentinel(ctx, seen.pod.Address, logins)
	} else if seen.redis, err = server.ObserveMember(ctx, seen.pod.Address, logins, seen.agent.Report); seen.agent.pod != nil && seen.redis.RunID != seen.agent.RunID {
		// It restarted between the two questions.
		seen.redis = topology.Redis{}
	}
	if err != nil && seen.agent.AtMaxClients {
		seen.pod.Trouble = fmt.Sprintf("pod %s has as many clients as maxclients allows; close some, or raise it in spec.config", pod.Name)
	}
	if errors.Is(err, server.ErrRefused) {
		seen.pod.Trouble = fmt.Sprintf("pod %s refuses the controller's password; if that lasts, give the spec the password that it runs with", pod.Name)
	}
	return seen
}

func describe(g *group, pod *corev1.Pod, container string, port int) topology.Pod {
	described := topology.Pod{
		Name: pod.Name, Ready: workload.PodReady(pod), Leaving: pod.DeletionTimestamp != nil,
		// The predecessor's template would only bring back the same pod.
		Outdated: workload.Outdated(&g.set, pod) && build.HasAgent(g.set.Spec.Template.Spec) && g.set.DeletionTimestamp == nil,
		Trouble:  workload.PodNotReadyMessage(pod),
	}
	for _, claim := range g.set.Spec.VolumeClaimTemplates {
		described.Misfit = described.Outdated && !slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.Name == claim.Name && volume.PersistentVolumeClaim != nil
		})
	}
	if described.Ready {
		described.Trouble = workload.UnreachableMessage(pod, port)
	}
	if pod.Status.PodIP != "" {
		described.Address = server.Address(pod.Status.PodIP, port)
	}
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == container {
			described.Running = status.State.Running != nil
			described.Started = described.Running || status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
		}
	}
	return described
}
