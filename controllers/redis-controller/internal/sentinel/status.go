package sentinel

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// reportStatus writes what was observed and planned into the status. The order matters, because the
// Ready condition gets the first reason that is given.
func (p *clusterPass) reportStatus(observed observation, plan topology.Plan) {
	p.reportMaster(plan)
	p.cluster.Status.TLS = p.keeper.TLSStatus()
	p.cluster.Status.OverlapEndsAt = p.keeper.OverlapEnd()
	p.reportQuorum(observed.View)
	p.reportMembers(observed.View)
	p.reportFencedMaster(observed.View, plan)
	p.reportFullVolumes(observed)
	p.reportReplicas(observed.View, plan)
	p.reportDataLoss(observed.View)
	p.reportSwitchover(observed.View, plan)
	p.reportPromotion(plan)
	p.reportFailingSteps(observed.View, plan)
	p.reportReadiness(observed.View, plan)
}

func (p *clusterPass) reportMaster(plan topology.Plan) {
	status := &p.cluster.Status
	if plan.IsServing() {
		status.Master = plan.Leader
		p.SetCondition(v1beta1.MasterAvailable, true, v1beta1.ReasonAnswering, "")
	} else {
		p.SetCondition(v1beta1.MasterAvailable, false, plan.NotReady.Reason, plan.NotReady.Message)
	}

	if pod := p.members.pod(status.Master); pod != nil {
		status.MasterIP = pod.Status.PodIP
	}
}

func (p *clusterPass) reportQuorum(view topology.View) {
	if p.cluster.Spec.Size == 1 {
		p.SetUnknown(v1beta1.Quorum, v1beta1.ReasonOneMember, "a cluster of one has no Sentinels")
		return
	}
	if view.HasQuorum() {
		p.SetCondition(v1beta1.Quorum, true, v1beta1.ReasonReached, "")
		return
	}
	p.SetCondition(v1beta1.Quorum, false, v1beta1.ReasonTooFewSentinels,
		"too few Sentinels answer and agree for a failover; see their pods")
}

func (p *clusterPass) reportMembers(view topology.View) {
	status := &p.cluster.Status
	status.Size = int32(len(p.members.pods))
	status.Selector = metav1.FormatLabelSelector(p.cluster.Identity(build.Redis).LabelSelector())

	status.Members = nil
	for _, member := range view.Members {
		role, state := p.describeMember(member)
		status.Members = append(status.Members, v1beta1.Member{Name: member.Name, Role: role, State: state})
	}
}

func (p *clusterPass) describeMember(member topology.Member) (role, state string) {
	switch {
	case p.members.pod(member.Name) == nil:
		return "", v1beta1.MemberMissing
	case !member.Answered:
		return "", v1beta1.MemberUnreachable
	case member.Master:
		return build.Master, v1beta1.MemberServing
	case member.Loading:
		return build.Replica, v1beta1.MemberLoading
	case member.Linked:
		return build.Replica, v1beta1.MemberSynced
	case member.Follows != "":
		return build.Replica, v1beta1.MemberSyncing
	default:
		return build.Replica, v1beta1.MemberWaiting
	}
}

func (p *clusterPass) reportFencedMaster(view topology.View, plan topology.Plan) {
	if !view.MemberNamed(plan.Leader).Fenced {
		return
	}

	message := plan.Leader + " refuses writes, since it reaches neither all replicas nor a majority of " +
		"the Sentinels; check those pods and the network to them"
	p.SetCondition(v1beta1.MasterAvailable, false, v1beta1.ReasonMasterFenced, message)
	p.MarkWaiting(v1beta1.ReasonMasterFenced, message)
	p.RequeueAfter(recheckUnsettled)
}

func (p *clusterPass) reportFullVolumes(observed observation) {
	for _, agent := range observed.agents {
		if agent.VolumeFull {
			p.MarkStalled(v1beta1.ReasonVolumeFull, fmt.Sprintf(
				"%s of pod %s is full; make room on it, or a larger one in spec.storage",
				describeDataVolume(agent.Pod), agent.Pod.Name))
		}
	}
}

func describeDataVolume(pod *corev1.Pod) string {
	volume := ""
	for _, mount := range workload.Container(pod.Spec, build.Redis).VolumeMounts {
		if mount.MountPath == protocol.DataDir {
			volume = mount.Name
		}
	}

	if claim := children.ClaimName(pod, volume); claim != "" {
		return "the claim " + claim
	}
	return "the volume " + volume
}

// reportReplicas names the members that could not take over without losing writes.
func (p *clusterPass) reportReplicas(view topology.View, plan topology.Plan) {
	if !plan.IsServing() {
		p.SetUnknown(v1beta1.ReplicasInSync, v1beta1.ReasonNoMaster, "")
		return
	}

	leader := view.MemberNamed(plan.Leader)
	var behind []string
	for _, member := range view.Members[:view.Size] {
		if member.Name != leader.Name && !member.SyncedTo(&leader) {
			behind = append(behind, member.Name)
		}
	}

	if len(behind) > 0 {
		message := "not in sync: " + strings.Join(behind, ", ")
		p.SetCondition(v1beta1.ReplicasInSync, false, v1beta1.ReasonOutOfSync, message)
		return
	}
	p.SetCondition(v1beta1.ReplicasInSync, true, v1beta1.ReasonInSync, "")
}

// reportReadiness passes on why the plan says that the cluster is not Ready, and schedules the next pass.
func (p *clusterPass) reportReadiness(view topology.View, plan topology.Plan) {
	p.RequeueAfter(recheckSettled)
	notReady := plan.NotReady
	interval := p.state.polling.interval(notReady, time.Now())

	switch {
	case notReady.Stalled:
		p.MarkStalled(notReady.Reason, notReady.Message)
	case !notReady.IsZero():
		p.WaitForPods(notReady.Reason, notReady.Message, p.allPods())
		p.RequeueAfter(interval)
		if !plan.IsServing() && view.Leaderless < time.Minute && !p.cluster.IsBootstrapping() {
			p.RequeueAfter(recheckUrgent)
		}
	case view.HasOutdatedPod():
		p.MarkWaiting(v1beta1.ReasonRollingUpdate, agents.PodToReplaceMessage)
	}

	if len(view.Members) == 1 {
		p.SetReadyMessage(p.cluster.Status.Master + " is master, and the only member")
		return
	}
	p.SetReadyMessage(fmt.Sprintf("%s is master, with %d replicas in sync and %d Sentinels",
		p.cluster.Status.Master, len(view.Members)-1, len(view.Sentinels)))
}
