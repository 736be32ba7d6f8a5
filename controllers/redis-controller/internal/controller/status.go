package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// How soon the servers are asked again.
const (
	recheckSettled   = 5 * time.Second
	recheckUnsettled = 500 * time.Millisecond
	recheckUrgent    = 150 * time.Millisecond
)

// healthy has the predecessor's name.
var healthy = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Name: "redis_operator_controller_cluster_healthy", Help: "1 while the RedisCluster is Ready.",
}, []string{"namespace", "name"})

func init() { metrics.Registry.MustRegister(healthy) }

// report writes what was seen and decided into the status.
func (r *run) report(seen observation, plan topology.Plan) {
	status := &r.cluster.Status
	status.Size, status.Selector = int32(len(r.members.pods)), metav1.FormatLabelSelector(r.cluster.Identity(build.Redis).LabelSelector())
	serving := plan.Leader != "" && plan.Route == plan.Leader
	if serving {
		status.Master = plan.Leader
		r.SetCondition(v1beta1.MasterAvailable, true, "Answering", "")
	} else {
		r.SetCondition(v1beta1.MasterAvailable, false, plan.Hold.Reason, plan.Hold.Message)
	}
	if pod := r.members.pod(status.Master); pod != nil {
		status.MasterIP = pod.Status.PodIP
	}
	if seen.HasQuorum() {
		r.SetCondition(v1beta1.Quorum, true, "Reached", "")
	} else {
		r.SetCondition(v1beta1.Quorum, false, "TooFewSentinels", "too few Sentinels answer and agree for a failover; see their pods")
	}
	status.Members = nil
	for _, member := range seen.Members {
		status.Members = append(status.Members, describeMember(member, r.members.pod(member.Name)))
	}
	r.reportAgents(seen, plan)
	r.reportReplicas(seen.View, plan, serving)
	r.reportData(seen.View)
	r.spendSwitchover(seen.View, plan, serving)
	r.spendPromotion(plan, serving)
	r.reportFailingStep(seen.View, plan)

	r.RequeueAfter(recheckSettled)
	interval := r.memory.polling.interval(plan.Hold, time.Now())
	switch {
	case plan.Hold.Stalled:
		r.MarkStalled(plan.Hold.Reason, plan.Hold.Message)
	case plan.Hold.Reason != "":
		r.WaitForPods(plan.Hold.Reason, plan.Hold.Message, slices.Concat(r.members.pods, r.sentinels.pods))
		r.RequeueAfter(interval)
		if !serving && seen.Leaderless < time.Minute {
			r.RequeueAfter(recheckUrgent)
		}
	case slices.ContainsFunc(seen.Members, func(m topology.Member) bool { return m.Outdated }) ||
		slices.ContainsFunc(seen.Sentinels, func(s topology.Sentinel) bool { return s.Outdated }):
		r.MarkWaiting("RollingUpdate", "a pod is still to be replaced")
	}
	r.SetReadyMessage(fmt.Sprintf("%s is master, with %d replicas in sync and %d Sentinels", status.Master, len(seen.Members)-1, len(seen.Sentinels)))
}

// reportReplicas names the members that could not take over without loss.
func (r *run) reportReplicas(view topology.View, plan topology.Plan, serving bool) {
	if !serving {
		r.SetUnknown(v1beta1.ReplicasInSync, "NoMaster", "")
		return
	}
	leader := memberNamed(view, plan.Leader)
	var behind []string
	for _, member := range view.Members[:view.Size] {
		if member.Name != leader.Name && !member.SyncedTo(&leader) {
			behind = append(behind, member.Name)
		}
	}
	if len(behind) > 0 {
		r.SetCondition(v1beta1.ReplicasInSync, false, "OutOfSync", "not in sync: "+strings.Join(behind, ", "))
		return
	}
	r.SetCondition(v1beta1.ReplicasInSync, true, "InSync", "")
}

// memberNamed returns the member of that name, or an empty one.
func memberNamed(view topology.View, name string) topology.Member {
	for _, member := range view.Members {
		if member.Name == name {
			return member
		}
	}
	return topology.Member{}
}

// spendPromotion records an override that is done with, so that it acts once.
func (r *run) spendPromotion(plan topology.Plan, serving bool) {
	status := &r.cluster.Status
	// An override holds until the other members have been attached.
	if named := r.cluster.Annotations[v1beta1.PromoteAnnotation]; named == "" || serving && (named != plan.Leader || len(plan.Steps) == 0) {
		status.Promote = named
	}
}

func describeMember(member topology.Member, pod *corev1.Pod) v1beta1.Member {
	described := v1beta1.Member{Name: member.Name, Role: build.Replica}
	switch {
	case pod == nil:
		described.Role, described.State = "", "Missing"
	case !member.Answered:
		described.Role, described.State = "", "Unreachable"
	case member.Master:
		described.Role, described.State = build.Master, "Serving"
	case member.Loading:
		described.State = "Loading"
	case member.Linked:
		described.State = "Synced"
	case member.Follows != "":
		described.State = "Syncing"
	default:
		described.State = "Waiting"
	}
	return described
}

// reportHealth serves the users of the predecessor's condition and metric, and drops its other conditions.
func (r *run) reportHealth(ready bool) {
	r.cluster.Status.Conditions = slices.DeleteFunc(r.cluster.Status.Conditions, func(condition metav1.Condition) bool {
		return slices.Contains([]string{"Creating", "Scaling", "Upgrading", "Updating", "Failed"}, condition.Type)
	})
	reason, value := "NotReady", 0.0
	if ready {
		reason, value = "Ready", 1
	}
	r.SetCondition(v1beta1.Healthy, ready, reason, "")
	healthy.WithLabelValues(r.cluster.Namespace, r.cluster.Name).Set(value)
}
