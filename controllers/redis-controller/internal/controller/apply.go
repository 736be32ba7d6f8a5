package controller

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// apply brings the children in line with the spec. A part of it that is refused holds up no other.
func (r *run) apply(ctx context.Context, images build.Images, size int32) error {
	// The pods depend on these, and must not use someone else's of the same name.
	services := r.cluster.Services()
	children := []client.Object{r.cluster.Secret(r.settings)}
	for _, service := range services {
		children = append(children, service)
	}
	if err := r.Apply(ctx, children...); err != nil {
		return err
	}
	r.cluster.Status.Endpoint = r.cluster.Endpoint()
	r.cluster.Status.SentinelIP = services[0].Spec.ClusterIP

	memberBudget, sentinelBudget := r.cluster.Budgets()
	budgetsErr := r.Apply(ctx, memberBudget, sentinelBudget)
	membersErr := r.applyMembers(ctx, images, size)
	sentinelsErr := r.applySet(ctx, &r.sentinels.set, r.cluster.Sentinels(images))
	// The controller's own metrics feed some alerts, so there are rules without an exporter too.
	monitorErr := r.Monitor(ctx, r.cluster.Monitoring(), r.cluster.Spec.Monitoring, true)
	return errors.Join(budgetsErr, membersErr, sentinelsErr, monitorErr)
}

// applyMembers applies the members' StatefulSet. A refused script or size stays as it was.
func (r *run) applyMembers(ctx context.Context, images build.Images, size int32) error {
	cluster, live := r.cluster, &r.members.set
	scriptErr := r.checkShutdownScript(ctx)
	if reconciler.IsFailure(scriptErr) {
		return scriptErr
	}
	if scriptErr != nil && live.Name != "" {
		if !build.HasAgent(live.Spec.Template.Spec) {
			// The other operator's pods are replaced only by what the spec asks for.
			return scriptErr
		}
		cluster.RedisCluster = cluster.DeepCopy()
		cluster.Spec.ShutdownConfigMap = build.ShutdownConfigMap(live.Spec.Template.Spec)
	}
	members := cluster.Members(images, size)

	sizeErr, err := r.keepClaims(ctx, members)
	if err != nil {
		return err
	}
	err = r.applySet(ctx, live, members)
	if err == nil {
		err = r.replaceUnboundClaims(ctx, members)
	}
	return errors.Join(scriptErr, sizeErr, err)
}

// applySet applies a StatefulSet. seen is how it was when the pass began.
func (r *run) applySet(ctx context.Context, seen, desired *appsv1.StatefulSet) error {
	if err := r.Apply(ctx, desired); err != nil {
		return err
	}
	if seen.UID != desired.UID || seen.Status.ObservedGeneration != desired.Generation {
		r.MarkWaiting("RollingUpdate", "StatefulSet "+desired.Name+" is starting its rollout")
	}
	return nil
}
