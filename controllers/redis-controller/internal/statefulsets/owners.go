package statefulsets

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetPodOwners makes the resource a second owner of each pod, so that deleting the StatefulSet does not
// delete the pods and their data. set is empty if there is none.
func (t Tender) SetPodOwners(ctx context.Context, set *appsv1.StatefulSet, pods []corev1.Pod) error {
	var errs []error
	for i := range pods {
		pod := &pods[i]
		errs = append(errs, t.Patch(ctx, pod, func() { pod.OwnerReferences = t.podOwners(pod, set) }))
	}
	return errors.Join(errs...)
}

// SetClaimOwners has the claims deleted with the resource, except those that are to outlive it.
func (t Tender) SetClaimOwners(
	ctx context.Context, claims []corev1.PersistentVolumeClaim, outlives func(*corev1.PersistentVolumeClaim) bool,
) error {
	for i := range claims {
		claim := &claims[i]
		err := t.Patch(ctx, claim, func() {
			if outlives(claim) {
				claim.OwnerReferences = slices.DeleteFunc(claim.OwnerReferences, t.refersToCluster)
			} else {
				claim.OwnerReferences = t.withClusterAsOwner(claim.OwnerReferences)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t Tender) podOwners(pod *corev1.Pod, set *appsv1.StatefulSet) []metav1.OwnerReference {
	if pod.DeletionTimestamp != nil {
		return t.terminatingPodOwners(pod, set)
	}

	// The garbage collector spares a pod that has a second owner, in a background deletion and in a
	// foreground one. It only removes the reference to the old StatefulSet, and the next one adopts the pod.
	if metav1.IsControlledBy(pod, set) {
		return t.withClusterAsOwner(pod.OwnerReferences)
	}
	return pod.OwnerReferences
}

// terminatingPodOwners lets a terminating master get the new replica that it waits for. Kubernetes
// would not create one: the pod holds up a foreground deletion of its StatefulSet, and the next
// StatefulSet does not adopt a terminating pod, but stops at its name.
func (t Tender) terminatingPodOwners(pod *corev1.Pod, set *appsv1.StatefulSet) []metav1.OwnerReference {
	owners := pod.OwnerReferences

	olderThanCluster := pod.CreationTimestamp.Before(new(t.Resource.GetCreationTimestamp()))
	ofEarlierCluster := olderThanCluster && !slices.ContainsFunc(owners, t.refersToCluster)
	if ofEarlierCluster || set.Name == "" {
		return owners
	}

	if set.DeletionTimestamp != nil {
		return slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == set.UID })
	}
	if metav1.IsControlledBy(pod, set) {
		return owners
	}

	owners = slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "StatefulSet" && owner.Name == set.Name
	})
	return append(owners, metav1.OwnerReference{
		APIVersion: appsv1.SchemeGroupVersion.String(),
		Kind:       "StatefulSet",
		Name:       set.Name,
		UID:        set.UID,
		Controller: new(true),
	})
}

func (t Tender) refersToCluster(owner metav1.OwnerReference) bool {
	return owner.UID == t.Resource.GetUID()
}

// withClusterAsOwner adds the resource to owners, though not as the controller.
func (t Tender) withClusterAsOwner(owners []metav1.OwnerReference) []metav1.OwnerReference {
	if slices.ContainsFunc(owners, t.refersToCluster) {
		return owners
	}

	return append(owners, metav1.OwnerReference{
		APIVersion: t.Kind.GroupVersion().String(),
		Kind:       t.Kind.Kind,
		Name:       t.Resource.GetName(),
		UID:        t.Resource.GetUID(),
	})
}
