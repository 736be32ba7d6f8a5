package controller

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// disposable reports whether claim is of our making, has never had a volume, and leads to no data.
func disposable(claim *corev1.PersistentVolumeClaim) bool {
	spec := claim.Spec
	return claim.Labels[labels.Controller] == build.Name && claim.Status.Phase == corev1.ClaimPending &&
		spec.VolumeName == "" && spec.Selector == nil && spec.DataSource == nil && spec.DataSourceRef == nil
}

// classDropped reports whether the spec once named live's class, and names none now.
// The cluster's default class is in the same field, but was applied by nobody.
func classDropped(live *corev1.PersistentVolumeClaim, want build.Claim) bool {
	applied := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil &&
			bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:storageClassName"`))
	}
	return want.Spec.StorageClassName == nil && slices.ContainsFunc(live.ManagedFields, applied)
}

// discardClaim deletes a disposable claim, for a later pass to make it as the spec now has it.
// The pod that waits for it goes by its name, and so takes the new one.
func (s store) discardClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.DeletionTimestamp == nil {
		// It may have been bound since it was read.
		unchanged := client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion}
		if err := s.Client().Delete(ctx, claim, unchanged); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting claim %s, which never bound: %w", claim.Name, err)
		}
	}
	return reconciler.Wait("ReplacingChild", fmt.Sprintf("claim %s never bound, and is made again as the spec has it", claim.Name))
}
