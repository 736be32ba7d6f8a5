package workload

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// ReplaceUnboundClaims deletes the claims of a live StatefulSet that never bound and that were made
// from an earlier template. A StatefulSet uses any claim that has the right name, so without this a
// misspelt storage class would stay in use after the spec has been corrected.
//
// It returns the names of the claims that it deleted, even with an error. The controller's role
// needs the right to list and delete claims and pods.
func ReplaceUnboundClaims(ctx context.Context, c client.Client, set *appsv1.StatefulSet) ([]string, error) {
	var deleted []string
	for _, template := range set.Spec.VolumeClaimTemplates {
		names, err := replaceClaimsOfTemplate(ctx, c, set, template)
		deleted = append(deleted, names...)
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

func replaceClaimsOfTemplate(
	ctx context.Context, c client.Client, set *appsv1.StatefulSet, template corev1.PersistentVolumeClaim,
) ([]string, error) {
	var claims corev1.PersistentVolumeClaimList
	if err := c.List(ctx, &claims, sameResourceAs(set)...); err != nil {
		return nil, fmt.Errorf("listing claims: %w", err)
	}

	var deleted []string
	for i := range claims.Items {
		claim := &claims.Items[i]
		podName := podOfClaim(claim, set.Name, template.Name)
		if podName == "" || !shouldReplaceClaim(claim, set, template.Spec) {
			continue
		}

		// The resourceVersion protects a claim that has bound since it was read.
		err := c.Delete(ctx, claim, client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion})
		if isGoneOrChanged(err) {
			continue
		}
		if err != nil {
			return deleted, fmt.Errorf("deleting claim %s: %w", claim.Name, err)
		}
		deleted = append(deleted, claim.Name)

		if err := deleteUnscheduledPod(ctx, c, set, podName); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// sameResourceAs selects the objects that belong to the same resource as set. It does not use the
// StatefulSet's selector, because a claim that was kept from an earlier resource may not match that.
func sameResourceAs(set *appsv1.StatefulSet) []client.ListOption {
	return []client.ListOption{
		client.InNamespace(set.Namespace),
		client.MatchingLabels{
			labels.Controller: set.Labels[labels.Controller],
			labels.Resource:   set.Labels[labels.Resource],
		},
	}
}

func shouldReplaceClaim(
	claim *corev1.PersistentVolumeClaim, set *appsv1.StatefulSet, template corev1.PersistentVolumeClaimSpec,
) bool {
	if !NeverBound(claim) || claim.DeletionTimestamp != nil {
		return false
	}

	// Claim templates cannot be edited. So a claim that is younger than the StatefulSet comes from
	// this template, and any difference was made by admission.
	if set.CreationTimestamp.Before(&claim.CreationTimestamp) {
		return false
	}

	// Someone is restoring data into it.
	if StartsWithData(claim.Spec) && !StartsWithData(template) {
		return false
	}

	// Timestamps are in whole seconds. A claim from the same second is most likely the StatefulSet's
	// own, to which admission gave the default class.
	if template.StorageClassName == nil && claim.CreationTimestamp.Equal(&set.CreationTimestamp) {
		template.StorageClassName = claim.Spec.StorageClassName
	}
	return !matchesTemplate(claim.Spec, template)
}

func matchesTemplate(claim, template corev1.PersistentVolumeClaimSpec) bool {
	equal := equality.Semantic.DeepEqual
	if template.DataSource != nil && !equal(claim.DataSource, template.DataSource) {
		return false
	}
	return equal(claim.StorageClassName, template.StorageClassName) &&
		slices.Equal(claim.AccessModes, template.AccessModes) &&
		equal(claim.VolumeMode, template.VolumeMode) &&
		equal(claim.Resources.Requests, template.Resources.Requests) &&
		equal(claim.Selector, template.Selector)
}

// deleteUnscheduledPod makes the StatefulSet create the pod again, and its claim with it.
func deleteUnscheduledPod(ctx context.Context, c client.Client, set *appsv1.StatefulSet, name string) error {
	var pods corev1.PodList
	if err := c.List(ctx, &pods, sameResourceAs(set)...); err != nil {
		return fmt.Errorf("listing pods: %w", err)
	}

	pod := FindPod(pods.Items, name)
	if pod == nil || pod.Spec.NodeName != "" {
		return nil
	}

	err := c.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	if err != nil && !isGoneOrChanged(err) {
		return fmt.Errorf("deleting pod %s: %w", name, err)
	}
	return nil
}

// isGoneOrChanged reports whether a delete with preconditions did not find the object as it was read.
func isGoneOrChanged(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsConflict(err)
}
