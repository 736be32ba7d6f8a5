package sharded

import (
	"context"
	"errors"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// apply brings the children in line with the spec and the plan. A shard that is refused holds up no other.
func (p *clusterPass) apply(ctx context.Context, images children.Images, observed observation, podCounts []int) error {
	// The pods depend on these, and must not use someone else's objects of the same names.
	if err := p.keeper.Store(ctx); err != nil {
		return err
	}
	if err := p.Apply(ctx, p.cluster.ClientService(), p.cluster.MembersService()); err != nil {
		return err
	}
	p.cluster.Status.Endpoint = p.cluster.Endpoint()

	var errs []error
	for number := range p.shards {
		switch {
		case number < len(podCounts):
			errs = append(errs, p.applyShard(ctx, number, images, podCounts[number]))
		case p.shards[number].presentCount() > 0:
			// Its pods would outlive the StatefulSet, so they go first. The rest is pruned afterwards.
			errs = append(errs, p.applyShard(ctx, number, images, 0))
			p.MarkWaiting(v1beta1.ReasonScalingDown, "the pods of StatefulSet "+p.shards[number].name+" are stopping")
		}
	}

	return errors.Join(append(errs, p.publish(ctx, observed), p.applyMonitoring(ctx))...)
}

// publish writes the connection Secrets. They ask for TLS only once every server has acknowledged that stage, because
// until then a server can send a TLS client to an address or a port whose certificate it cannot verify.
func (p *clusterPass) publish(ctx context.Context, observed observation) error {
	status := &p.cluster.Status
	if p.settings.TLS.Stage == protocol.TLSUsed && status.Binding != nil && !p.keeper.IsAcknowledged(observed.agents) {
		p.SkipPruning(func(child client.Object) bool { return strings.HasPrefix(child.GetName(), status.Binding.Name) })
		return nil
	}

	var err error
	status.Binding, err = p.keeper.Publish(ctx)
	return err
}

// applyShard applies a shard's StatefulSet and what goes with it. A volume size that is refused stays as it was.
func (p *clusterPass) applyShard(ctx context.Context, number int, images children.Images, pods int) error {
	if err := p.Apply(ctx, p.cluster.ShardService(number)); err != nil {
		return err
	}
	budgetErr := p.Apply(ctx, p.cluster.DisruptionBudget(number))

	before := &p.shards[number].statefulSet
	desired := p.cluster.Shard(number, images, pods)
	sizeErr, err := p.reconcileClaims(ctx, before, desired)
	if err != nil {
		return err
	}
	if err := p.Apply(ctx, desired); err != nil {
		return err
	}

	// This pass judged the pods by the StatefulSet as it was before.
	if before.UID != desired.UID || before.Status.ObservedGeneration != desired.Generation {
		p.MarkWaiting(v1beta1.ReasonRollingUpdate, "StatefulSet "+desired.Name+" is starting its rollout")
	}
	return errors.Join(budgetErr, sizeErr, p.tender().ReplaceUnboundClaims(ctx, desired))
}

func (p *clusterPass) applyMonitoring(ctx context.Context) error {
	given := p.cluster.Spec.Monitoring
	if p.cluster.HasExporter() {
		given.Labels = labels.Merge(p.cluster.Spec.Monitor.Prometheus.Labels, given.Labels)
	}
	// Some alerts use the controller's own metrics, so there are rules even without an exporter.
	return p.Monitor(ctx, p.cluster.Monitoring(), given, true)
}
