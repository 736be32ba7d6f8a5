package sharded

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// How soon the servers are asked again.
const (
	recheckSettled = 5 * time.Second
	recheckUrgent  = 200 * time.Millisecond
)

// maxListed bounds the pods or ranges that a message lists.
const maxListed = 8

func isServing(plan topology.Plan) bool {
	return plan.Served == gossip.AllSlots()
}

// reportStatus writes what was observed and planned into the status. The order matters, because the Ready condition
// gets the first reason that is given.
func (p *clusterPass) reportStatus(observed observation, plan topology.Plan) {
	status := &p.cluster.Status
	status.Formed = status.Formed || isServing(plan)
	status.SlotsToMove = int32(plan.SlotsToMove)
	status.TLS = p.keeper.TLSStatus()
	status.OverlapEndsAt = p.keeper.OverlapEnd()

	p.reportNodes(observed.View)
	p.reportSlots(plan)
	p.reportReplicas(plan)
	p.reportDataLoss(observed.View)
	p.reportPromotion(observed.View, plan)
	for _, member := range observed.Members {
		p.reportObstacles(member)
	}
	p.reportReadiness(plan)
}

func (p *clusterPass) reportNodes(view topology.View) {
	status := &p.cluster.Status
	status.Nodes = nil
	status.NumberOfMaster = 0

	for _, member := range view.Members {
		myself := member.Nodes.Myself()
		ip, _ := conn.SplitAddress(member.Address)
		node := v1alpha1.Node{
			PodName:     member.Name,
			StatefulSet: p.shards[member.Shard].name,
			NodeName:    member.Node,
			IP:          ip,
			ID:          myself.ID,
			MasterRef:   myself.Follows,
			Slots:       strings.Fields(myself.Slots.String()),
		}

		switch {
		case !member.Answered:
			node.Role = v1alpha1.RoleNone
		case myself.Master:
			node.Role = v1alpha1.RoleMaster
		default:
			node.Role = v1alpha1.RoleReplica
		}
		if myself.Master && !myself.Slots.IsEmpty() {
			status.NumberOfMaster++
		}
		status.Nodes = append(status.Nodes, node)
	}
}

func (p *clusterPass) reportSlots(plan topology.Plan) {
	if isServing(plan) {
		p.SetCondition(v1alpha1.SlotsServed, true, v1beta1.ReasonAnswering, "")
		return
	}

	unserved := strings.Fields(gossip.AllSlots().Without(plan.Served).String())
	p.SetCondition(v1alpha1.SlotsServed, false, v1alpha1.ReasonSlotsUnserved, "no master answers for "+list(unserved))
}

func (p *clusterPass) reportReplicas(plan topology.Plan) {
	if len(plan.Behind) > 0 {
		p.SetCondition(v1beta1.ReplicasInSync, false, v1beta1.ReasonOutOfSync, "not in sync: "+list(plan.Behind))
		return
	}
	p.SetCondition(v1beta1.ReplicasInSync, true, v1beta1.ReasonInSync, "")
}

func list(items []string) string {
	if len(items) <= maxListed {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
}

// reportObstacles passes on what only a person can fix in a member.
func (p *clusterPass) reportObstacles(member topology.Member) {
	report := member.Report
	switch {
	case report.Shard.Unfit != "" && member.Outdated:
		p.MarkWaiting(v1beta1.ReasonRollingUpdate, agents.PodToReplaceMessage)
	case report.Shard.Unfit != "":
		p.MarkStalled(v1beta1.ReasonServerTooOld,
			fmt.Sprintf("spec.image: the server in pod %s cannot be used: %s", member.Name, report.Shard.Unfit))
	case report.VolumeFull:
		p.MarkStalled(v1beta1.ReasonVolumeFull,
			fmt.Sprintf("the volume of pod %s is full; make room on it, or raise spec.storage.size", member.Name))
	case report.Memory.Full && member.Nodes.Myself().Master:
		p.MarkStalled(v1beta1.ReasonMemoryFull, member.Name+" has reached maxmemory and refuses writes; delete keys, "+
			"raise spec.masterSize, the memory limit or maxmemory, or choose a maxmemory-policy that evicts")
	}
}

// reportReadiness passes on why the plan says that the cluster is not Ready, and schedules the next pass.
func (p *clusterPass) reportReadiness(plan topology.Plan) {
	notReady := plan.NotReady
	p.RequeueAfter(p.state.recheckInterval(plan, time.Now()))

	if notReady.Stalled {
		p.MarkStalled(notReady.Reason, notReady.Message)
	} else if notReady.Reason != "" {
		p.WaitForPods(notReady.Reason, notReady.Message, p.allPods())
	}

	spec := &p.cluster.Spec
	p.SetReadyMessage(fmt.Sprintf("%d shards serve all slots, and %d replicas are in sync",
		spec.MasterSize, int(spec.MasterSize)*p.cluster.Replicas()))
}

// recheckInterval grows while a cluster keeps waiting for the same thing. A change to a pod triggers a pass sooner.
func (s *clusterState) recheckInterval(plan topology.Plan, now time.Time) time.Duration {
	// An introduction succeeds even if the two servers cannot reach each other.
	makingProgress := slices.ContainsFunc(plan.Steps, func(step topology.Step) bool {
		_, isIntroduction := step.(topology.Meet)
		_, failed := s.failures[step.String()]
		return !isIntroduction && !failed
	})
	if plan.NotReady != s.waitingFor || makingProgress {
		s.waitingFor = plan.NotReady
		s.waitingSince = now
	}

	if plan.NotReady.Reason == "" && !makingProgress {
		return recheckSettled
	}
	return min(max(now.Sub(s.waitingSince)/16, recheckUrgent), recheckSettled)
}

// reportSummary keeps the predecessor's status.status working. err is the result of the pass.
func (p *clusterPass) reportSummary(err error) {
	status := &p.cluster.Status
	switch {
	case err == nil && !p.Waiting():
		status.Summary = v1alpha1.SummaryHealthy
	case reconciler.IsStall(err) || p.state.waitingFor.Stalled:
		status.Summary = v1alpha1.SummaryFailed
	case !status.Formed || p.isRestoring():
		status.Summary = v1alpha1.SummaryCreating
	case status.SlotsToMove > 0 || p.state.waitingFor.Reason == v1beta1.ReasonScalingDown:
		status.Summary = v1alpha1.SummaryScaling
	case p.state.waitingFor.Reason == v1beta1.ReasonRollingUpdate || p.state.waitingFor.Reason == "":
		status.Summary = v1alpha1.SummaryRollingUpdate
	default:
		status.Summary = v1alpha1.SummaryFailed
	}
}
