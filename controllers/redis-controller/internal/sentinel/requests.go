package sentinel

import (
	"context"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// Users ask for a switchover or a promotion with an annotation. Each value acts once: the request is
// done when the status repeats the value.

// looksLikePodName matches text that mentions Redis, or a name with an ordinal. A date or a number is neither.
var looksLikePodName = regexp.MustCompile(`(?i)redis|^\s*[a-z]\S*-\d{1,2}\s*$`)

// switchoverTarget returns the member that a value of the annotation names, or topology.AnyReplica.
// It returns "" for a value that looks like the name of a pod, but is not that of a wanted member,
// and if there is no replica.
func switchoverTarget(cluster build.Cluster, value string) string {
	for ordinal := range cluster.Spec.Size {
		if value == fmt.Sprintf("%s-%d", cluster.RedisName(), ordinal) {
			return value
		}
	}

	if looksLikePodName.MatchString(value) || cluster.Spec.Size == 1 {
		return ""
	}
	return topology.AnyReplica
}

// requestedSwitchover returns the target of a valid request that is not done, and the member that
// was master when the request was first acted on.
func (p *clusterPass) requestedSwitchover() (target, from string) {
	status := &p.cluster.Status
	value := p.cluster.Annotations[v1beta1.SwitchoverAnnotation]
	if value == "" || value == status.Switchover {
		return "", ""
	}

	if pending := status.PendingSwitchover; pending != nil && pending.Value == value {
		from = pending.From
	}
	return switchoverTarget(p.cluster, value), from
}

// beginSwitchover records who is master before a request is acted on. If the controller then crashes,
// or its next write fails, a different master shows that the request is done.
func (p *clusterPass) beginSwitchover(ctx context.Context, view topology.View, leader string) error {
	if view.Switchover == "" {
		return nil
	}

	if view.SwitchedOver(leader) {
		// This switchover belongs to a rolling update, and must not revive a request that is done.
		p.reportSwitchover(view, topology.Plan{Leader: leader, ServiceTarget: leader})
	} else {
		value := p.cluster.Annotations[v1beta1.SwitchoverAnnotation]
		p.cluster.Status.PendingSwitchover = &v1beta1.PendingSwitchover{Value: value, From: leader}
	}

	if err := p.SaveStatus(ctx); err != nil {
		return fmt.Errorf("recording the switchover: %w", err)
	}
	return nil
}

// reportSwitchover records a request that is done, and reports one that is not valid.
func (p *clusterPass) reportSwitchover(view topology.View, plan topology.Plan) {
	status := &p.cluster.Status
	value := p.cluster.Annotations[v1beta1.SwitchoverAnnotation]

	// This pass may have begun the switchover since the view was made.
	view.Switchover, view.SwitchoverFrom = p.requestedSwitchover()
	if view.SwitchoverFrom == "" {
		status.PendingSwitchover = nil
	}

	switch {
	case value == "" || value == status.Switchover:
		status.Switchover = value

	case view.Switchover == "" && p.cluster.Spec.Size == 1:
		p.MarkStalled(v1beta1.ReasonInvalidSwitchover, fmt.Sprintf(
			"a cluster of one has no replica to switch over to; remove the annotation %s", v1beta1.SwitchoverAnnotation))

	case view.Switchover == "":
		name := p.cluster.RedisName()
		p.MarkStalled(v1beta1.ReasonInvalidSwitchover, fmt.Sprintf(
			"the annotation %s names no member; give one from %s-0 to %s-%d, or the time for any replica",
			v1beta1.SwitchoverAnnotation, name, name, p.cluster.Spec.Size-1))

	case plan.IsServing() && view.SwitchedOver(plan.Leader):
		status.Switchover = value
		status.PendingSwitchover = nil
		if view.Switchover != topology.AnyReplica && view.Switchover != plan.Leader {
			p.Event(corev1.EventTypeWarning, v1beta1.ReasonSwitchoverOvertaken,
				fmt.Sprintf("A failover made %s master during the switchover to %s", plan.Leader, value))
		}
	}
}

// ignoreInitialPromoteAnnotation marks the promote annotation as done if the resource was created with it. It
// then came with a manifest that was restored from a backup, and obeying it could discard data.
func (p *clusterPass) ignoreInitialPromoteAnnotation() {
	status := &p.cluster.Status
	if meta.FindStatusCondition(status.Conditions, v1beta1.MasterAvailable) == nil {
		status.Promote = p.cluster.Annotations[v1beta1.PromoteAnnotation]
	}
}

// requestedPromotion returns the member that a request which is not done names, or "".
func (p *clusterPass) requestedPromotion() string {
	named := p.cluster.Annotations[v1beta1.PromoteAnnotation]
	if named == p.cluster.Status.Promote {
		return ""
	}
	return named
}

// reportPromotion records a request that is done.
func (p *clusterPass) reportPromotion(plan topology.Plan) {
	named := p.cluster.Annotations[v1beta1.PromoteAnnotation]

	// The request stays in force until the other members and the Sentinels have been pointed at the leader.
	stillAttaching := named == plan.Leader && len(plan.Steps) > 0
	if named == "" || (plan.IsServing() && !stillAttaching) {
		p.cluster.Status.Promote = named
	}
}
