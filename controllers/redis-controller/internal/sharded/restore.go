package sharded

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// isRestoring reports whether the cluster is kept closed for the data of spec.restore or spec.init.
func (p *clusterPass) isRestoring() bool {
	if p.cluster.Status.Bootstrap == nil && p.isTakingOver() {
		return false
	}
	return p.cluster.IsBootstrapping()
}

// reconcileRestore takes the next step of a restore. The steps are to record that the cluster is empty, to run a Job
// until one has filled the masters, to wait for the replicas, and to record that. The Job is pruned afterwards.
func (p *clusterPass) reconcileRestore(
	ctx context.Context, images children.Images, observed observation, plan topology.Plan,
) error {
	if !p.cluster.IsBootstrapping() {
		return nil
	}
	if !p.isRestoring() {
		// The predecessor has done its own restore, and its manifests keep spec.init afterwards.
		return p.saveBootstrap(ctx, &v1beta1.Bootstrap{Phase: v1beta1.BootstrapCompleted})
	}

	// What holds the restore up does not end the pass, which has the members to apply and to prune.
	err := p.restore(ctx, images, observed.View, plan)
	if err != nil {
		p.ReportError(err)
	}
	if reconciler.IsFailure(err) {
		return err
	}
	return nil
}

// restore returns nil without having completed if the cluster itself is not in order, which the plan then explains.
func (p *clusterPass) restore(
	ctx context.Context, images children.Images, view topology.View, plan topology.Plan,
) error {
	if !p.cluster.WantsRestore() {
		return p.abandonRestore(ctx, view)
	}

	fit := isFitForData(view, plan)
	if p.cluster.Status.Bootstrap == nil {
		if err := p.beginRestore(ctx, view, fit); err != nil {
			return err
		}
	}

	job, err := p.chooseFillJob(ctx, images)
	if err != nil {
		return err
	}
	filled, err := p.runFillJob(ctx, job, fit)
	if err != nil || filled == nil {
		return err
	}
	return p.completeRestore(ctx, *filled)
}

// isFitForData reports whether every member is in its place, and is going to stay there.
func isFitForData(view topology.View, plan topology.Plan) bool {
	unsettled := slices.ContainsFunc(view.Members, func(member topology.Member) bool {
		return !member.Answered || member.Loading || member.Down || member.Outdated || member.Terminating
	})
	return !unsettled && isServing(plan) && plan.SlotsToMove+len(plan.Behind)+len(plan.Steps) == 0
}

// beginRestore records that the members are empty, before any is given data.
func (p *clusterPass) beginRestore(ctx context.Context, view topology.View, fit bool) error {
	if at := slices.IndexFunc(view.Members, hasKeys); at >= 0 {
		field := p.restoreField()
		return reconciler.Stall(v1beta1.ReasonDataExists, fmt.Sprintf("%s: pod %s has the keys of an earlier cluster, "+
			"which are never overwritten; to use them, remove %s, or else choose another name or delete this cluster "+
			"and its claims", field, view.Members[at].Name, field))
	}
	if !fit {
		return nil
	}
	return p.saveBootstrap(ctx, &v1beta1.Bootstrap{Phase: v1beta1.BootstrapLoading})
}

func hasKeys(member topology.Member) bool {
	return member.Keys > 0
}

// isLoading reports whether the members' keys are those of a restore that can start again.
func (p *clusterPass) isLoading() bool {
	return p.cluster.Status.Bootstrap != nil && p.cluster.IsBootstrapping()
}

// completeRestore also records that there are keys, so that losing them from now on is noticed.
func (p *clusterPass) completeRestore(ctx context.Context, filled protocol.Filled) error {
	done := v1beta1.Bootstrap{Phase: v1beta1.BootstrapCompleted, Backup: filled.Backup}
	done.CompletionTime = new(metav1.Now().Rfc3339Copy())
	message := fmt.Sprintf("Restored %s, with %d keys", filled.Backup, filled.Keys)
	if !filled.AsOf.IsZero() {
		done.RestoredTo = new(metav1.NewTime(filled.AsOf).Rfc3339Copy())
		message += ", to " + filled.AsOf.UTC().Format(time.RFC3339)
	}

	p.cluster.Status.HadKeys = filled.Keys > 0
	if err := p.saveBootstrap(ctx, &done); err != nil {
		p.cluster.Status.HadKeys = false
		return err
	}
	p.Event(corev1.EventTypeNormal, v1beta1.ReasonRestored, message)

	p.RequeueAfter(recheckUrgent)
	return reconciler.Wait(v1beta1.ReasonRestoring, "the data is restored, and the members are opening to clients")
}

// abandonRestore lets a cluster start empty whose restore has been removed before it gave any data.
func (p *clusterPass) abandonRestore(ctx context.Context, view topology.View) error {
	if at := slices.IndexFunc(view.Members, hasKeys); at >= 0 {
		return reconciler.Stall(v1beta1.ReasonDataIncomplete, "pod "+view.Members[at].Name+
			" has data of a restore that has not completed; delete this cluster and its claims")
	}
	for _, member := range view.Members {
		if !member.Answered || member.Loading {
			return reconciler.Wait(v1beta1.ReasonMembersNotReady, member.Problem)
		}
	}

	if err := p.awaitFillPodsGone(ctx); err != nil {
		return err
	}
	return p.saveBootstrap(ctx, nil)
}

// saveBootstrap leaves the status as it was if it cannot be saved, so that nothing acts on an unrecorded step.
func (p *clusterPass) saveBootstrap(ctx context.Context, next *v1beta1.Bootstrap) error {
	before := p.cluster.Status.Bootstrap
	p.cluster.Status.Bootstrap = next
	if err := p.SaveStatus(ctx); err != nil {
		p.cluster.Status.Bootstrap = before
		return fmt.Errorf("recording the step of the restore: %w", err)
	}
	return nil
}
