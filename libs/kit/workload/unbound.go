package workload

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// NeverBound reports whether claim has no volume, and names none.
func NeverBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase == corev1.ClaimPending && claim.Spec.VolumeName == ""
}

// StartsWithData reports whether a claim asks for a copy of other data, or picks among volumes that exist.
func StartsWithData(spec corev1.PersistentVolumeClaimSpec) bool {
	return spec.DataSource != nil || spec.DataSourceRef != nil || spec.Selector != nil
}

// AnyBound reports whether a claim from that template of that StatefulSet has a volume.
func AnyBound(claims []corev1.PersistentVolumeClaim, set, template string) bool {
	return slices.ContainsFunc(claims, func(claim corev1.PersistentVolumeClaim) bool {
		return podOfClaim(&claim, set, template) != "" && !NeverBound(&claim)
	})
}

// ReplaceUnboundClaims deletes the claims of the live set that never bound and that an earlier
// template made, and returns their names. A StatefulSet uses any claim of the right name, so a
// misspelt storage class would otherwise outlast its correction.
//
// The controller's role needs the right to list and delete claims and pods.
func ReplaceUnboundClaims(ctx context.Context, c client.Client, set *appsv1.StatefulSet) ([]string, error) {
	// Not by the set's selector, which a claim kept from an earlier resource may lack.
	ours := []client.ListOption{client.InNamespace(set.Namespace), client.MatchingLabels{
		labels.Controller: set.Labels[labels.Controller],
		labels.Resource:   set.Labels[labels.Resource],
	}}
	var deleted []string
	for _, template := range set.Spec.VolumeClaimTemplates {
		names, err := replaceClaimsOf(ctx, c, set, template, ours)
		deleted = append(deleted, names...)
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// replaceClaimsOf is ReplaceUnboundClaims for one claim template.
func replaceClaimsOf(
	ctx context.Context,
	c client.Client,
	set *appsv1.StatefulSet,
	template corev1.PersistentVolumeClaim,
	ours []client.ListOption,
) ([]string, error) {
	var deleted []string
	var claims corev1.PersistentVolumeClaimList
	if err := c.List(ctx, &claims, ours...); err != nil {
		return deleted, fmt.Errorf("listing claims: %w", err)
	}
	for _, claim := range claims.Items {
		pod := podOfClaim(&claim, set.Name, template.Name)
		if pod == "" || !replaceable(&claim, set, template.Spec) {
			continue
		}
		// The version keeps a claim that has bound since it was read.
		err := c.Delete(ctx, &claim, client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion})
		if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return deleted, fmt.Errorf("deleting claim %s: %w", claim.Name, err)
		}
		deleted = append(deleted, claim.Name)
		if err := deleteUnscheduledPod(ctx, c, pod, ours); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// podOfClaim returns the pod that the StatefulSet made claim for, or "" if it is not from that template.
func podOfClaim(claim *corev1.PersistentVolumeClaim, set, template string) string {
	ordinal, found := strings.CutPrefix(claim.Name, template+"-"+set+"-")
	if _, err := strconv.ParseUint(ordinal, 10, 32); !found || err != nil {
		return ""
	}
	return set + "-" + ordinal
}

func replaceable(
	claim *corev1.PersistentVolumeClaim, set *appsv1.StatefulSet, want corev1.PersistentVolumeClaimSpec,
) bool {
	if !NeverBound(claim) || claim.DeletionTimestamp != nil {
		return false
	}
	// Templates cannot be edited, so a later claim is from this one, whatever admission made of it.
	if set.CreationTimestamp.Before(&claim.CreationTimestamp) {
		return false
	}
	have := claim.Spec
	if StartsWithData(have) && !StartsWithData(want) {
		// Someone is restoring data into it.
		return false
	}
	if want.StorageClassName == nil && claim.CreationTimestamp.Equal(&set.CreationTimestamp) {
		// Times are in seconds. This is most likely the set's own claim, which was given the default class.
		want.StorageClassName = have.StorageClassName
	}
	same := equality.Semantic.DeepEqual
	return !same(have.StorageClassName, want.StorageClassName) ||
		!slices.Equal(have.AccessModes, want.AccessModes) ||
		!same(have.VolumeMode, want.VolumeMode) ||
		!same(have.Resources.Requests, want.Resources.Requests) ||
		!same(have.Selector, want.Selector) ||
		want.DataSource != nil && !same(have.DataSource, want.DataSource)
}

// deleteUnscheduledPod has the StatefulSet make the pod again, and its claim with it.
func deleteUnscheduledPod(ctx context.Context, c client.Client, name string, ours []client.ListOption) error {
	var pods corev1.PodList
	if err := c.List(ctx, &pods, ours...); err != nil {
		return fmt.Errorf("listing pods: %w", err)
	}
	pod := FindPod(pods.Items, name)
	if pod == nil || pod.Spec.NodeName != "" {
		return nil
	}
	err := c.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("deleting pod %s: %w", name, err)
	}
	return nil
}
