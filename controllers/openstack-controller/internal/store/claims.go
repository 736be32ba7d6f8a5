package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// ApplyClaim creates a claim, or changes an existing one as far as Kubernetes allows. What cannot be
// changed is returned as refusal, a Stall error for which the workload does not have to stop.
func (p Pass) ApplyClaim(ctx context.Context, wanted build.Claim) (refusal, err error) {
	var live corev1.PersistentVolumeClaim
	found, err := p.Lookup(ctx, wanted.Name, &live)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, p.ApplyUnowned(ctx, wanted.PersistentVolumeClaim)
	}

	refusal = checkImmutableFields(&live, wanted)
	if isDisposable(&live) && (refusal != nil || classWasRemoved(&live, wanted)) {
		return nil, p.deleteUnboundClaim(ctx, &live)
	}

	if live.Labels[labels.Controller] == build.Name {
		if err := p.LabelClaim(ctx, &live, labels.Name); err != nil {
			return nil, err
		}
	}

	// Only a bound claim can be expanded.
	size := live.Spec.Resources.Requests.Storage()
	if live.Status.Phase != corev1.ClaimBound || wanted.Spec.Resources.Requests.Storage().Cmp(*size) <= 0 {
		return refusal, nil
	}

	// This is a patch, so the other fields stay as whoever created the claim set them.
	expanded := live.DeepCopy()
	expanded.Spec.Resources.Requests = wanted.Spec.Resources.Requests
	refused, err := p.ExpandClaim(ctx, &live, expanded)
	if refused != nil {
		refusal = volumeUnchanged(wanted, "size", fmt.Sprintf(
			"claim %s cannot grow; allow that in its StorageClass, or ask for %s: %s", wanted.Name, size, refused))
	}
	return refusal, err
}

// ApplyClaims is ApplyClaim for several, and returns the first refusal.
func (p Pass) ApplyClaims(ctx context.Context, claims []build.Claim) (refusal, err error) {
	for _, claim := range claims {
		refused, err := p.ApplyClaim(ctx, claim)
		if err != nil {
			return nil, err
		}
		refusal = cmp.Or(refusal, refused)
	}
	return refusal, nil
}

// checkImmutableFields returns a Stall error if wanted differs from live in a way that cannot be applied.
func checkImmutableFields(live *corev1.PersistentVolumeClaim, wanted build.Claim) error {
	wantsSharing := wanted.Spec.AccessModes[0] == corev1.ReadWriteMany
	if wantsSharing && !slices.Contains(live.Spec.AccessModes, corev1.ReadWriteMany) {
		return volumeUnchanged(wanted, "accessMode", "claim "+wanted.Name+" has another mode, which cannot change")
	}

	wantedClass := wanted.Spec.StorageClassName
	liveClass := live.Spec.StorageClassName
	if wantedClass != nil && (liveClass == nil || *liveClass != *wantedClass) {
		return volumeUnchanged(wanted, "storageClassName", "claim "+wanted.Name+" has another class, which cannot change")
	}

	size := live.Spec.Resources.Requests.Storage()
	if wanted.SizeFromSpec && wanted.Spec.Resources.Requests.Storage().Cmp(*size) < 0 {
		return volumeUnchanged(wanted, "size", fmt.Sprintf("volumes cannot shrink; ask for %s or more", size))
	}
	return nil
}

func volumeUnchanged(claim build.Claim, field, message string) error {
	return reconciler.Stall(v1alpha1.ReasonVolumeUnchanged, claim.Field+"."+field+": "+message)
}

// isDisposable reports whether this controller created claim, and it neither has nor refers to any data.
func isDisposable(claim *corev1.PersistentVolumeClaim) bool {
	spec := claim.Spec
	refersToData := spec.VolumeName != "" || spec.Selector != nil || spec.DataSource != nil || spec.DataSourceRef != nil
	return claim.Labels[labels.Controller] == build.Name && claim.Status.Phase == corev1.ClaimPending && !refersToData
}

// classWasRemoved reports whether live's class came from the spec, which no longer names one. The
// cluster's default class is in the same field, but no manager has applied it.
func classWasRemoved(live *corev1.PersistentVolumeClaim, wanted build.Claim) bool {
	if wanted.Spec.StorageClassName != nil {
		return false
	}
	return slices.ContainsFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		if entry.Operation != metav1.ManagedFieldsOperationApply || entry.FieldsV1 == nil {
			return false
		}
		return bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:storageClassName"`))
	})
}

// deleteUnboundClaim lets a later pass create the claim as the spec has it. A pending pod refers to
// the claim by name, and so uses the replacement. It returns a Wait error on success.
func (p Pass) deleteUnboundClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.DeletionTimestamp == nil {
		// The claim may have been bound since it was read.
		unchanged := client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion}
		if err := p.Client().Delete(ctx, claim, unchanged); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting claim %s, which never bound: %w", claim.Name, err)
		}
	}
	message := fmt.Sprintf("claim %s never bound, and is made again as the spec has it", claim.Name)
	return reconciler.Wait(common.ReasonReplacingChild, message)
}
