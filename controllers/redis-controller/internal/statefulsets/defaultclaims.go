package statefulsets

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// TryDefaultClaim chooses the storage of a new cluster whose spec names none. It creates the first claim of the
// StatefulSet named set as a dry run, in which admission fills in the default storage class.
// Listing the classes would need a ClusterRole.
func (t Tender) TryDefaultClaim(
	ctx context.Context, set string, resources *corev1.ResourceRequirements,
) (*v1beta1.DefaultStorage, error) {
	size, _ := children.DefaultClaimSize(resources)
	claim := children.DefaultClaim(t.identity(), size)
	claim.Namespace = t.Resource.GetNamespace()
	claim.Name += "-" + set + "-0"

	// A claim from an earlier resource of this name may hold its data.
	found, err := t.Get(ctx, client.ObjectKeyFromObject(claim), &corev1.PersistentVolumeClaim{})
	if err != nil {
		return nil, fmt.Errorf("reading claim %s: %w", claim.Name, err)
	}
	if found {
		return &v1beta1.DefaultStorage{ClaimSize: &size}, nil
	}

	err = t.Client().Create(ctx, claim, client.DryRunAll)
	switch {
	case isRefusedByNamespace(err):
		return &v1beta1.DefaultStorage{Reason: v1beta1.ReasonClaimRefused, Message: err.Error()}, nil
	case err != nil:
		return nil, fmt.Errorf("looking for a default storage class: %w", err)
	case claim.Spec.StorageClassName == nil:
		return &v1beta1.DefaultStorage{Reason: v1beta1.ReasonNoDefaultStorageClass}, nil
	default:
		return &v1beta1.DefaultStorage{ClaimSize: &size}, nil
	}
}

// isRefusedByNamespace reports whether a quota, a LimitRange or a policy refuses a claim.
func isRefusedByNamespace(err error) bool {
	if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		return false
	}

	// Neither of these is a reason to go without volumes for good.
	lacksPermission := strings.Contains(err.Error(), "cannot create resource")
	quotaNotCounted := strings.Contains(err.Error(), "status unknown for quota")
	return !lacksPermission && !quotaNotCounted
}

// GrowDefaultClaims grows the claims that the controller chose to the size that the memory limit calls for.
// The spec names no size, so the API server's refusal is no reason to stall.
func (t Tender) GrowDefaultClaims(
	ctx context.Context, set string, claims []corev1.PersistentVolumeClaim, resources *corev1.ResourceRequirements,
) (refused, err error) {
	size, hasLimit := children.DefaultClaimSize(resources)
	if !hasLimit {
		return nil, nil
	}

	refusal, err := t.growClaims(ctx, set, claims, children.DefaultClaim(t.identity(), size))
	if refusal != nil {
		return refusal.cause, err
	}
	return nil, err
}
