package sentinel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// reconcileClaims sets the owners of the members' PersistentVolumeClaims, and grows them. If the size in the
// spec is refused, it returns that as stall, and puts the current size back into the StatefulSet members.
func (p *clusterPass) reconcileClaims(ctx context.Context, members *appsv1.StatefulSet) (stall, err error) {
	claims, err := p.listClaims(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.setClaimOwners(ctx, claims); err != nil {
		return nil, err
	}
	if len(members.Spec.VolumeClaimTemplates) == 0 {
		return nil, nil
	}

	template := &members.Spec.VolumeClaimTemplates[0]
	if build.IsDefaultClaim(template) {
		return nil, p.growDefaultClaims(ctx, claims)
	}
	if !workload.AnyBound(claims, members.Name, template.Name) {
		// No volume exists yet, so any size will do.
		return nil, nil
	}

	const field = "spec.storage.persistentVolumeClaim: "
	if tooSmall := workload.CheckClaimSize(&p.members.statefulSet, template); tooSmall != nil {
		p.restoreClaimSize(template, nil)
		return reconciler.Stall(v1beta1.ReasonVolumeCannotShrink, field+tooSmall.Error()), nil
	}

	refusal, err := p.growClaims(ctx, claims, template)
	if refusal == nil {
		return nil, err
	}
	p.restoreClaimSize(template, refusal.claim)
	message := field + "restore the size, or let the storage class expand volumes: " + refusal.cause.Error()
	return reconciler.Stall(v1beta1.ReasonVolumeCannotGrow, message), nil
}

// listClaims does not use the selector, which claims that were kept from an earlier resource may not match.
func (p *clusterPass) listClaims(ctx context.Context) ([]corev1.PersistentVolumeClaim, error) {
	var claims corev1.PersistentVolumeClaimList
	ours := client.MatchingLabels{labels.Controller: build.Redis, labels.Resource: p.cluster.Name}
	if err := p.Client().List(ctx, &claims, client.InNamespace(p.cluster.Namespace), ours); err != nil {
		return nil, fmt.Errorf("listing claims: %w", err)
	}

	slices.SortFunc(claims.Items, func(a, b corev1.PersistentVolumeClaim) int {
		return strings.Compare(a.Name, b.Name)
	})
	return claims.Items, nil
}

// restoreClaimSize gives template the size that the live StatefulSet has or, failing that, the size of fallback.
func (p *clusterPass) restoreClaimSize(template, fallback *corev1.PersistentVolumeClaim) {
	current := fallback
	for _, live := range p.members.statefulSet.Spec.VolumeClaimTemplates {
		if live.Name == template.Name {
			current = &live
		}
	}
	template.Spec.Resources.Requests = current.Spec.Resources.Requests.DeepCopy()
}

// refusedExpansion is a claim that the API server refuses to grow.
type refusedExpansion struct {
	claim *corev1.PersistentVolumeClaim
	cause error
}

// growClaims grows the claims to the size of template, and stops at the first that is refused.
func (p *clusterPass) growClaims(
	ctx context.Context, claims []corev1.PersistentVolumeClaim, template *corev1.PersistentVolumeClaim,
) (*refusedExpansion, error) {
	for i := range claims {
		claim := &claims[i]
		grown := workload.ExpandedClaim(claim, p.cluster.RedisName(), template)
		if grown == nil {
			continue
		}

		refused, err := p.ExpandClaim(ctx, claim, grown)
		if refused != nil {
			return &refusedExpansion{claim: claim, cause: refused}, err
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// growDefaultClaims grows the claims that the controller chose to the size that the memory limit calls for.
// The spec names no size, so a refusal does not stall the resource.
func (p *clusterPass) growDefaultClaims(ctx context.Context, claims []corev1.PersistentVolumeClaim) error {
	size, hasLimit := p.cluster.DefaultClaimSize()
	if !hasLimit {
		return nil
	}

	refusal, err := p.growClaims(ctx, claims, p.cluster.DefaultClaim(size))
	if refusal != nil {
		p.defaultClaimRefusal = refusal.cause
	}
	return err
}

func (p *clusterPass) replaceUnboundClaims(ctx context.Context, members *appsv1.StatefulSet) error {
	deleted, err := workload.ReplaceUnboundClaims(ctx, p.Client(), members)
	if len(deleted) > 0 {
		p.Event(corev1.EventTypeNormal, v1beta1.ReasonReplacingClaim,
			"Making claims again that never bound, and differ from the spec: "+strings.Join(deleted, ", "))
	}
	return err
}
