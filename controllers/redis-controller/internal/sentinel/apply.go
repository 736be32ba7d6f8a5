package sentinel

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// apply brings the children in line with the spec. A part of the spec that is refused holds up no other.
func (p *clusterPass) apply(ctx context.Context, images build.Images, counts podCounts) error {
	// The pods depend on these, and must not use someone else's objects of the same names.
	if err := p.keeper.Store(ctx); err != nil {
		return err
	}
	services := p.cluster.Services()
	for _, service := range services {
		if err := p.Apply(ctx, service); err != nil {
			return err
		}
	}
	p.cluster.Status.Endpoint = p.cluster.Endpoint()
	p.cluster.Status.SentinelIP = services[0].Spec.ClusterIP

	// The API server can refuse the type or the annotations that the spec gives these.
	masterService, replicaService := p.cluster.RoleServices()
	servicesErr := errors.Join(p.Apply(ctx, masterService), p.Apply(ctx, replicaService))

	memberBudget, sentinelBudget := p.cluster.DisruptionBudgets()
	budgetsErr := p.Apply(ctx, memberBudget, sentinelBudget)
	membersErr := p.applyMembers(ctx, images, counts)
	sentinelsErr := p.applyStatefulSet(ctx, &p.sentinels, p.cluster.Sentinels(images, counts.sentinels))
	binding, connectionsErr := p.keeper.Publish(ctx)
	p.cluster.Status.Binding = binding
	// Some alerts use the controller's own metrics, so there are rules even without an exporter.
	monitorErr := p.Monitor(ctx, p.cluster.Monitoring(), p.cluster.Spec.Monitoring, true)

	return errors.Join(servicesErr, budgetsErr, membersErr, sentinelsErr, connectionsErr, monitorErr)
}

// applyMembers applies the members' StatefulSet. A shutdown script or a volume size that is refused stays as it was.
func (p *clusterPass) applyMembers(ctx context.Context, images build.Images, counts podCounts) error {
	scriptErr := p.checkShutdownScript(ctx)
	if reconciler.IsFailure(scriptErr) {
		return scriptErr
	}
	if scriptErr != nil && p.members.hasPredecessorTemplate() {
		// The other operator's pods are replaced only by what the spec asks for.
		return scriptErr
	}

	cluster := p.cluster
	if scriptErr != nil && p.members.exists() {
		cluster.RedisCluster = cluster.DeepCopy()
		cluster.Spec.ShutdownConfigMap = build.ShutdownConfigMap(p.members.template())
	}
	members := cluster.Members(images, counts.members)
	if counts.keepTemplates {
		members.Spec.Template = *p.members.statefulSet.Spec.Template.DeepCopy()
		members.Spec.VolumeClaimTemplates = p.members.statefulSet.DeepCopy().Spec.VolumeClaimTemplates
		return errors.Join(scriptErr, p.applyStatefulSet(ctx, &p.members, members))
	}

	sizeErr, err := p.reconcileClaims(ctx, members)
	if err != nil {
		return err
	}

	err = p.applyStatefulSet(ctx, &p.members, members)
	if err == nil {
		err = p.tender().ReplaceUnboundClaims(ctx, members)
	}
	return errors.Join(scriptErr, sizeErr, err)
}

func (p *clusterPass) applyStatefulSet(ctx context.Context, set *podSet, desired *appsv1.StatefulSet) error {
	if err := p.Apply(ctx, desired); err != nil {
		return err
	}

	// This pass judged the pods by the StatefulSet as it was before.
	before := &set.statefulSet
	if before.UID != desired.UID || before.Status.ObservedGeneration != desired.Generation {
		p.MarkWaiting(v1beta1.ReasonRollingUpdate, "StatefulSet "+desired.Name+" is starting its rollout")
	}
	return nil
}

// checkShutdownScript keeps a rolling update from starting pods that would not have the script.
func (p *clusterPass) checkShutdownScript(ctx context.Context) error {
	name := p.cluster.Spec.ShutdownConfigMap
	if name == "" {
		return nil
	}

	var configMap corev1.ConfigMap
	if err := p.Reader().Get(ctx, p.key(name), &configMap); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading ConfigMap %s: %w", name, err)
	}
	if configMap.Data[build.ShutdownKey] == "" {
		return reconciler.Stall(v1beta1.ReasonShutdownScriptMissing,
			fmt.Sprintf("spec.shutdownConfigMap: create ConfigMap %q with the key %s", name, build.ShutdownKey))
	}
	return nil
}
