package controller

import (
	"context"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// likePodName matches text that mentions Redis, or that is a name with an ordinal. A date or a number is neither.
var likePodName = regexp.MustCompile(`(?i)redis|^\s*[a-z]\S*-\d{1,2}\s*$`)

// switchoverTarget returns the member that a value of the annotation names, or topology.AnyReplica.
// It returns "" for a value that looks like a pod's name, and is not that of a member which is to stay.
func switchoverTarget(cluster build.Cluster, value string) string {
	for ordinal := range cluster.Spec.Size {
		if value == fmt.Sprint(cluster.RedisName(), "-", ordinal) {
			return value
		}
	}
	if likePodName.MatchString(value) {
		return ""
	}
	return topology.AnyReplica
}

// requestedSwitchover returns the target of a valid request that is not spent, and the
// member that led when it was first acted on.
func (r *run) requestedSwitchover() (target, from string) {
	status := &r.cluster.Status
	value := r.cluster.Annotations[v1beta1.SwitchoverAnnotation]
	if value == "" || value == status.Switchover {
		return "", ""
	}
	if pending := status.PendingSwitchover; pending != nil && pending.Value == value {
		from = pending.From
	}
	return switchoverTarget(r.cluster, value), from
}

// beginSwitchover records who leads before a request is acted on. Whatever then becomes of the
// controller or its next write, another master shows that the request is spent.
func (r *run) beginSwitchover(ctx context.Context, view topology.View, leader string) error {
	if view.Switchover == "" {
		return nil
	}
	if view.SwitchedOver(leader) {
		// This one is part of a roll, and must not bring a finished request back to life.
		r.spendSwitchover(view, topology.Plan{Leader: leader}, true)
	} else {
		value := r.cluster.Annotations[v1beta1.SwitchoverAnnotation]
		r.cluster.Status.PendingSwitchover = &v1beta1.PendingSwitchover{Value: value, From: leader}
	}
	if err := r.SaveStatus(ctx); err != nil {
		return fmt.Errorf("recording the switchover: %w", err)
	}
	return nil
}

// spendSwitchover records a request that is done with, and reports one that is not valid.
func (r *run) spendSwitchover(view topology.View, plan topology.Plan, serving bool) {
	status := &r.cluster.Status
	value := r.cluster.Annotations[v1beta1.SwitchoverAnnotation]
	// Read again, since this pass may have begun it.
	view.Switchover, view.SwitchoverFrom = r.requestedSwitchover()
	if view.SwitchoverFrom == "" {
		status.PendingSwitchover = nil
	}
	switch {
	case value == "" || value == status.Switchover:
		status.Switchover = value
	case view.Switchover == "":
		r.MarkStalled("InvalidSwitchover", fmt.Sprintf(
			"the annotation %s names no member; give one from %s-0 to %[2]s-%d, or the time for any replica",
			v1beta1.SwitchoverAnnotation, r.cluster.RedisName(), r.cluster.Spec.Size-1))
	case serving && view.SwitchedOver(plan.Leader):
		status.Switchover = value
		status.PendingSwitchover = nil
		if view.Switchover != topology.AnyReplica && view.Switchover != plan.Leader {
			r.Event(corev1.EventTypeWarning, "SwitchoverOvertaken",
				fmt.Sprintf("A failover made %s master during the switchover to %s", plan.Leader, value))
		}
	}
}
