package sentinel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// readinessLag is how long after a cut-over the kubelet may take to see that the Sentinels are ready.
const readinessLag = 20 * time.Second

// applyAliases applies the Services in spec.services.aliases. One that cannot be applied holds up no other.
func (p *clusterPass) applyAliases(ctx context.Context) error {
	var errs []error
	for _, alias := range p.cluster.Spec.Services.Aliases {
		p.SkipPruning(func(child client.Object) bool { return child.GetName() == alias.Name })
		if !p.aliasesBelongToSource() {
			errs = append(errs, p.keeper.KeepGoing(p.applyAlias(ctx, alias), false))
		}
	}
	return errors.Join(errs...)
}

// aliasesBelongToSource is true until a restore or an import has its first master. An alias that moved earlier would
// have no endpoint. A node refuses only a few connections a second to such a Service, and lets the others time out.
func (p *clusterPass) aliasesBelongToSource() bool {
	status := &p.cluster.Status
	return p.cluster.IsBootstrapping() || (status.Bootstrap != nil && status.Master == "")
}

// divertAliases points the Services that are still someone else's at the cluster, with one write for each. It follows
// a promotion at once: kube-proxy applies changes once a second, so a later write can cost clients one more second.
func (p *clusterPass) divertAliases(ctx context.Context) {
	for _, alias := range p.cluster.Spec.Services.Aliases {
		_ = p.divertAlias(ctx, p.desiredAlias(alias)) // applyAliases tries again, and reports a failure.
	}
}

func (p *clusterPass) applyAlias(ctx context.Context, alias v1beta1.Alias) error {
	desired := p.desiredAlias(alias)
	if err := p.divertAlias(ctx, desired); err != nil {
		return err
	}
	return p.Apply(ctx, desired)
}

func (p *clusterPass) desiredAlias(alias v1beta1.Alias) *corev1.Service {
	desired := p.cluster.Alias(alias)
	state := p.cluster.Status.Bootstrap
	if alias.Role == v1beta1.AliasSentinel && state != nil && time.Since(state.CompletionTime.Time) < readinessLag {
		desired.Spec.PublishNotReadyAddresses = true
	}
	return desired
}

// divertAlias takes the Service of that name over, if it is someone else's.
func (p *clusterPass) divertAlias(ctx context.Context, desired *corev1.Service) error {
	other, err := p.findOthersService(ctx, desired)
	if err != nil || other == nil {
		return err
	}
	return p.Patch(ctx, other, func() { p.takeOver(other, desired) })
}

// takeOver keeps the Service's address, type and annotations.
func (p *clusterPass) takeOver(live, desired *corev1.Service) {
	owner.Set(p.cluster, v1beta1.GroupVersion.WithKind("RedisCluster"), live)
	live.Labels = labels.Merge(live.Labels, desired.Labels)
	live.Spec.Selector = desired.Spec.Selector
	live.Spec.PublishNotReadyAddresses = desired.Spec.PublishNotReadyAddresses

	wanted := desired.Spec.Ports[0]
	live.Spec.Ports = slices.DeleteFunc(live.Spec.Ports, func(port corev1.ServicePort) bool {
		return port.Port != wanted.Port
	})
	live.Spec.Ports[0].TargetPort = wanted.TargetPort
}

// checkAliases finds what would keep a Service from being taken over, while the source can still go on.
func (p *clusterPass) checkAliases(ctx context.Context) error {
	for _, alias := range p.cluster.Spec.Services.Aliases {
		if _, err := p.findOthersService(ctx, p.cluster.Alias(alias)); err != nil {
			return err
		}
	}
	return nil
}

// findOthersService returns someone else's Service that may be taken over, or nil if there is none of that name.
// The consent has to be on the Service, or whoever may write a RedisCluster could divert any Service.
func (p *clusterPass) findOthersService(ctx context.Context, desired *corev1.Service) (*corev1.Service, error) {
	live := &corev1.Service{}
	found, err := p.Get(ctx, client.ObjectKeyFromObject(desired), live)
	if err != nil || !found || metav1.IsControlledBy(live, p.cluster) {
		return nil, err
	}

	if live.Annotations[v1beta1.TakeoverAnnotation] != p.cluster.Name {
		return nil, reconciler.Stall(common.ReasonNameTaken, fmt.Sprintf(
			"spec.services.aliases: Service %s exists; to have it taken over, annotate it with %s=%s",
			live.Name, v1beta1.TakeoverAnnotation, p.cluster.Name))
	}

	wanted := desired.Spec.Ports[0].Port
	if !slices.ContainsFunc(live.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == wanted }) {
		return nil, reconciler.Stall(common.ReasonInvalidSpec, fmt.Sprintf(
			"spec.services.aliases: Service %s has no port %d; give the one that its clients use", live.Name, wanted))
	}
	return live, nil
}
