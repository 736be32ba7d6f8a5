package sentinel

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// labelRolesEarly follows a failover from the pods that answer. A full observation would first wait for the silent
// master once more. Leaving that master early matters too: after each change, kube-proxy holds the next for a second.
func (p *clusterPass) labelRolesEarly(ctx context.Context) error {
	if !p.state.isSilentDuringFailover(p.cluster.Status.Master) {
		return nil
	}

	view := p.observeAnswering(ctx).View
	plan := topology.Decide(view)
	if plan.ServiceTarget != "" && !plan.IsServing() {
		// The target was not asked, and may have come back as a replica. The full observation decides.
		return nil
	}
	return p.labelRoles(ctx, view, plan.ServiceTarget)
}

// labelRoles points the master Service at master, which may be "", and the replica Service at the
// members that are in sync. The master is labelled last, so there may briefly be none, but never two.
func (p *clusterPass) labelRoles(ctx context.Context, view topology.View, master string) error {
	var errs []error
	otherHasMasterLabel := false
	for _, member := range view.Members {
		pod := p.members.pod(member.Name)
		if pod == nil || member.Name == master {
			continue
		}

		// Keep the label after a single timeout: the readiness probe removes a replica that is really down.
		if !member.Answered && member.Ready && pod.Labels[v1beta1.RoleLabel] == build.Replica {
			continue
		}

		// While there is no master, the replicas that were in sync go on serving reads.
		role := ""
		if member.Live && !member.Loading && (member.Linked || master == "") {
			role = build.Replica
		}
		errs = append(errs, p.setRole(ctx, pod, role))

		// The label is still there if the patch failed.
		if pod.Labels[v1beta1.RoleLabel] == build.Master {
			otherHasMasterLabel = true
		}
	}

	if pod := p.members.pod(master); pod != nil && !otherHasMasterLabel {
		errs = append(errs, p.setRole(ctx, pod, build.Master))
	}
	return errors.Join(errs...)
}

// setRole removes the label if role is "".
func (p *clusterPass) setRole(ctx context.Context, pod *corev1.Pod, role string) error {
	return p.Patch(ctx, pod, func() {
		if role == "" {
			delete(pod.Labels, v1beta1.RoleLabel)
		} else {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, v1beta1.RoleLabel, role)
		}
	})
}
