package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// keepClaims sets the owners of the members' claims, and grows them. If the spec's size is
// refused, it says why, and gives members the size that the spec can go back to.
func (r *run) keepClaims(ctx context.Context, members *appsv1.StatefulSet) (refusal, err error) {
	claims, err := r.listClaims(ctx)
	if err != nil {
		return nil, err
	}
	for i := range claims {
		claim := &claims[i]
		if err := r.Patch(ctx, claim, func() { claim.OwnerReferences = r.claimOwners(claim) }); err != nil {
			return nil, err
		}
	}
	if len(members.Spec.VolumeClaimTemplates) == 0 {
		return nil, nil
	}

	template := &members.Spec.VolumeClaimTemplates[0]
	if build.IsDefaultClaim(template) {
		return nil, r.growDefaultClaims(ctx, claims)
	}
	if !workload.AnyBound(claims, members.Name, template.Name) {
		return nil, nil
	}
	if err := workload.CheckClaimSize(&r.members.set, template); err != nil {
		r.keepClaimSize(template, nil)
		return reconciler.Stall("VolumeCannotShrink", "spec.storage.persistentVolumeClaim: "+err.Error()), nil
	}
	stuck, refused, err := r.growClaims(ctx, claims, template)
	if refused == nil {
		return nil, err
	}
	r.keepClaimSize(template, stuck)
	return reconciler.Stall("VolumeCannotGrow", "spec.storage.persistentVolumeClaim: "+
		"restore the size, or let the storage class expand volumes: "+refused.Error()), nil
}

// listClaims does not go by the selector, which claims kept from an earlier resource may lack.
func (r *run) listClaims(ctx context.Context) ([]corev1.PersistentVolumeClaim, error) {
	var claims corev1.PersistentVolumeClaimList
	ours := client.MatchingLabels{labels.Controller: build.Redis, labels.Resource: r.cluster.Name}
	if err := r.Client().List(ctx, &claims, client.InNamespace(r.cluster.Namespace), ours); err != nil {
		return nil, fmt.Errorf("listing claims: %w", err)
	}
	slices.SortFunc(claims.Items, func(a, b corev1.PersistentVolumeClaim) int { return strings.Compare(a.Name, b.Name) })
	return claims.Items, nil
}

// keepClaimSize gives template the size that the live StatefulSet has or, failing that, claim.
func (r *run) keepClaimSize(template, claim *corev1.PersistentVolumeClaim) {
	for _, live := range r.members.set.Spec.VolumeClaimTemplates {
		if live.Name == template.Name {
			claim = &live
		}
	}
	template.Spec.Resources.Requests = claim.Spec.Resources.Requests.DeepCopy()
}

// growClaims grows the claims to the template's size, and stops at the first that the API server refuses.
func (r *run) growClaims(
	ctx context.Context, claims []corev1.PersistentVolumeClaim, template *corev1.PersistentVolumeClaim,
) (stuck *corev1.PersistentVolumeClaim, refused, err error) {
	for i := range claims {
		claim := &claims[i]
		grown := workload.ExpandedClaim(claim, r.cluster.RedisName(), template)
		if grown == nil {
			continue
		}
		refused, err := r.ExpandClaim(ctx, claim, grown)
		if refused != nil || err != nil {
			return claim, refused, err
		}
	}
	return nil, nil, nil
}

// growDefaultClaims follows the memory limit. The spec names no size, so a refusal does not stall it.
func (r *run) growDefaultClaims(ctx context.Context, claims []corev1.PersistentVolumeClaim) error {
	size, limited := r.cluster.DefaultClaimSize()
	if !limited {
		return nil
	}
	_, refused, err := r.growClaims(ctx, claims, r.cluster.DefaultClaim(size))
	r.claimTooSmall = refused
	return err
}

func (r *run) replaceUnboundClaims(ctx context.Context, members *appsv1.StatefulSet) error {
	deleted, err := workload.ReplaceUnboundClaims(ctx, r.Client(), members)
	if len(deleted) > 0 {
		r.Event(corev1.EventTypeNormal, "ReplacingClaim",
			"Making claims again that never bound, and differ from the spec: "+strings.Join(deleted, ", "))
	}
	return err
}

func (r *run) claimOwners(claim *corev1.PersistentVolumeClaim) []metav1.OwnerReference {
	if r.keepsClaim(claim) {
		return slices.DeleteFunc(claim.OwnerReferences, r.isResource)
	}
	return r.withResource(claim.OwnerReferences)
}

// keepsClaim reports whether a claim is to outlive the resource.
func (r *run) keepsClaim(claim *corev1.PersistentVolumeClaim) bool {
	storage := r.cluster.Spec.Storage
	if storage.KeepAfterDeletion != nil {
		return *storage.KeepAfterDeletion
	}
	if !build.IsDefaultClaim(claim) {
		return true
	}
	// A template in the spec can take the default claims over, by having their name.
	return storage.PersistentVolumeClaim != nil &&
		strings.HasPrefix(claim.Name, r.cluster.ClaimTemplate().Name+"-"+r.cluster.RedisName()+"-")
}
