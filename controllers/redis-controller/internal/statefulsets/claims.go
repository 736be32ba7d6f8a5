package statefulsets

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Resize grows the claims to the size in the first claim template of desired, which field in the spec gave it. If
// that size is refused, it returns that as stall, and puts the current size back into desired.
func (t Tender) Resize(
	ctx context.Context, field string, live, desired *appsv1.StatefulSet, claims []corev1.PersistentVolumeClaim,
) (stall, err error) {
	template := &desired.Spec.VolumeClaimTemplates[0]
	if !workload.AnyBound(claims, desired.Name, template.Name) {
		// No volume exists yet, so any size will do.
		return nil, nil
	}

	if tooSmall := workload.CheckClaimSize(live, template); tooSmall != nil {
		restoreClaimSize(live, template, nil)
		return reconciler.Stall(v1beta1.ReasonVolumeCannotShrink, field+": "+tooSmall.Error()), nil
	}

	refusal, err := t.growClaims(ctx, desired.Name, claims, template)
	if refusal == nil {
		return nil, err
	}
	restoreClaimSize(live, template, refusal.claim)
	message := field + ": restore the size, or let the storage class expand volumes: " + refusal.cause.Error()
	return reconciler.Stall(v1beta1.ReasonVolumeCannotGrow, message), nil
}

// ListClaims returns the claims of the StatefulSet named set. It does not use the selector, which claims that were
// kept from an earlier resource may not match.
func (t Tender) ListClaims(ctx context.Context, set string) ([]corev1.PersistentVolumeClaim, error) {
	var claims corev1.PersistentVolumeClaimList
	ours := client.MatchingLabels{labels.Controller: children.Redis, labels.Resource: t.Resource.GetName()}
	if err := t.Client().List(ctx, &claims, client.InNamespace(t.Resource.GetNamespace()), ours); err != nil {
		return nil, fmt.Errorf("listing claims: %w", err)
	}

	// The resource can have other StatefulSets, and a cluster of the other kind can have the same name.
	claims.Items = slices.DeleteFunc(claims.Items, func(claim corev1.PersistentVolumeClaim) bool {
		withoutOrdinal := strings.TrimRight(claim.Name, "0123456789")
		return !strings.HasSuffix(withoutOrdinal, "-"+set+"-")
	})
	slices.SortFunc(claims.Items, func(a, b corev1.PersistentVolumeClaim) int {
		return strings.Compare(a.Name, b.Name)
	})
	return claims.Items, nil
}

// restoreClaimSize gives template the size that the live StatefulSet has or, failing that, the size of fallback.
func restoreClaimSize(live *appsv1.StatefulSet, template, fallback *corev1.PersistentVolumeClaim) {
	current := fallback
	for _, claim := range live.Spec.VolumeClaimTemplates {
		if claim.Name == template.Name {
			current = &claim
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
func (t Tender) growClaims(
	ctx context.Context, set string, claims []corev1.PersistentVolumeClaim, template *corev1.PersistentVolumeClaim,
) (*refusedExpansion, error) {
	for i := range claims {
		claim := &claims[i]
		grown := workload.ExpandedClaim(claim, set, template)
		if grown == nil {
			continue
		}

		refused, err := t.ExpandClaim(ctx, claim, grown)
		if refused != nil {
			return &refusedExpansion{claim: claim, cause: refused}, err
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// ReplaceUnboundClaims deletes the claims that never bound, and differ from the template of a live StatefulSet.
func (t Tender) ReplaceUnboundClaims(ctx context.Context, set *appsv1.StatefulSet) error {
	deleted, err := workload.ReplaceUnboundClaims(ctx, t.Client(), set)
	if len(deleted) > 0 {
		t.Event(corev1.EventTypeNormal, v1beta1.ReasonReplacingClaim,
			"Making claims again that never bound, and differ from the spec: "+strings.Join(deleted, ", "))
	}
	return err
}
