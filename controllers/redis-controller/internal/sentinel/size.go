package sentinel

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// A member that is alone has no Sentinels, and never fences itself. With other members it needs both, or it would
// refuse writes. So it gets its Sentinels first, then learns of the other members, and only then are those created.
// On the way back to one, the order is the reverse.

// podCounts are the replicas of the two StatefulSets.
type podCounts struct {
	members   int32
	sentinels int32
	// keepTemplates is true while only the number of members may change.
	keepTemplates bool
}

// isAlone reports whether the cluster has one member, and no other on its way in or out.
func (p *clusterPass) isAlone() bool {
	return p.members.presentCount() == 1
}

// describeSize fills in the parts of a view that concern a cluster of one.
func (p *clusterPass) describeSize(observed *observation) {
	observed.Size = min(p.targetSize(*observed), len(observed.Members))

	// Persistence may have been turned on with the same edit that asks for a new pod.
	revision := protocol.Revision(p.settings.Encode())
	hasSettings := len(observed.agents) > 0 && strings.HasSuffix(observed.agents[0].Revision, revision)
	observed.MayRestartAlone = hasSettings && p.dataOutlivesPod(*observed)
}

// targetSize returns spec.size, except while the only member has to be replaced and cannot keep its data through
// that. A second member then takes over for the time of the update.
func (p *clusterPass) targetSize(observed observation) int {
	size := int(p.cluster.Spec.Size)
	if size > 1 || p.dataOutlivesPod(observed) || observed.New {
		return size
	}

	set := &p.members.statefulSet
	if set.Status.ObservedGeneration != set.Generation {
		// Nobody knows yet whether the pod is outdated, so a second member stays if there is one.
		return min(2, p.members.presentCount())
	}
	if first := observed.Members[0]; first.Started && (first.Outdated || p.firstPodLacksClaim()) {
		return 2
	}
	return 1
}

// dataOutlivesPod reports whether the first member would come back with its data if its pod were replaced.
func (p *clusterPass) dataOutlivesPod(observed observation) bool {
	// A server that refuses one setting keeps all its earlier ones, in which persistence may be off.
	refusesSettings := len(observed.agents) > 0 && len(observed.agents[0].Rejected) > 0
	hasClaim := p.cluster.ClaimTemplate() != nil && !p.firstPodLacksClaim()
	return hasClaim && p.savesData() && !refusesSettings && len(p.cluster.Spec.Command) == 0
}

func (p *clusterPass) firstPodLacksClaim() bool {
	pod := p.members.pod(p.members.podNames()[0])
	template := p.cluster.ClaimTemplate()
	return pod != nil && template != nil && children.ClaimName(pod, template.Name) == ""
}

// awaitsSecondCopy reports whether the members' StatefulSet has to keep its templates for now. Kubernetes fails on a
// pod that lacks its claim, and then creates no later one. So the first pod needs a replica to hand over to first.
func (p *clusterPass) awaitsSecondCopy(view topology.View) bool {
	first := view.Members[0]
	if p.cluster.Status.Master != first.Name || !p.firstPodLacksClaim() || !children.HasAgent(p.members.template()) {
		return false
	}

	alreadyChanged := slices.ContainsFunc(p.members.statefulSet.Spec.VolumeClaimTemplates,
		func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == p.cluster.ClaimTemplate().Name })
	hasReplica := slices.ContainsFunc(view.Members, func(m topology.Member) bool { return m.Ready && m.SyncedTo(&first) })
	return !alreadyChanged && !hasReplica
}

// chooseCounts returns how many pods there are to be now, and tells a member that is alone when others are coming.
func (p *clusterPass) chooseCounts(observed observation, plan topology.Plan) podCounts {
	target := p.targetSize(observed)
	counts := podCounts{
		members:       int32(target),
		sentinels:     p.cluster.Spec.Sentinel.Replicas,
		keepTemplates: p.awaitsSecondCopy(observed.View),
	}

	if !p.isAlone() {
		if !plan.MayShrink {
			// The plan still needs any surplus members.
			counts.members = int32(max(target, len(observed.Members)))
		}
		if len(observed.Members) == 1 {
			counts.sentinels = 0
		}
		return counts
	}

	if target == 1 {
		p.settings.Members = 1
		alreadyRemoved := ptr.Deref(p.sentinels.statefulSet.Spec.Replicas, 0) == 0
		if alreadyRemoved || p.keeper.IsAcknowledged(observed.agents) || !plan.IsServing() {
			counts.sentinels = 0
		}
		return counts
	}

	// A member that does not serve has no writes to refuse, and may need the others.
	if observed.HasQuorum() || !plan.IsServing() {
		p.settings.Members = target
	}
	knowsOfOthers := p.settings.Members > 1 && p.keeper.IsAcknowledged(observed.agents)
	if plan.IsServing() && !knowsOfOthers {
		counts.members = 1
		p.WaitForPods(v1beta1.ReasonSentinelsNotReady,
			"members are added once the Sentinels watch the master", p.sentinels.pods)
		p.RequeueAfter(recheckUnsettled)
	}
	return counts
}
