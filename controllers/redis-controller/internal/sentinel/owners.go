package sentinel

import (
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// setPodOwners makes the RedisCluster a second owner of each pod, so that deleting a StatefulSet does not
// delete the pods and their data.
func (p *clusterPass) setPodOwners(ctx context.Context) error {
	var errs []error
	for _, set := range p.podSets() {
		for i := range set.pods {
			pod := &set.pods[i]
			err := p.Patch(ctx, pod, func() { pod.OwnerReferences = p.podOwners(pod, set) })
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (p *clusterPass) podOwners(pod *corev1.Pod, set *podSet) []metav1.OwnerReference {
	if pod.DeletionTimestamp != nil {
		return p.terminatingPodOwners(pod, set)
	}

	// The garbage collector spares a pod that has a second owner, in a background deletion and in a
	// foreground one. It only removes the reference to the old StatefulSet, and the next one adopts the pod.
	if metav1.IsControlledBy(pod, &set.statefulSet) {
		return p.withClusterAsOwner(pod.OwnerReferences)
	}
	return pod.OwnerReferences
}

// terminatingPodOwners lets a terminating master get the new replica that it waits for. Kubernetes
// would not create one: the pod holds up a foreground deletion of its StatefulSet, and the next
// StatefulSet does not adopt a terminating pod, but stops at its name.
func (p *clusterPass) terminatingPodOwners(pod *corev1.Pod, set *podSet) []metav1.OwnerReference {
	owners := pod.OwnerReferences
	statefulSet := &set.statefulSet

	olderThanCluster := pod.CreationTimestamp.Before(&p.cluster.CreationTimestamp)
	ofEarlierCluster := olderThanCluster && !slices.ContainsFunc(owners, p.refersToCluster)
	if ofEarlierCluster || !set.exists() {
		return owners
	}

	if statefulSet.DeletionTimestamp != nil {
		return slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == statefulSet.UID })
	}
	if metav1.IsControlledBy(pod, statefulSet) {
		return owners
	}

	owners = slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "StatefulSet" && owner.Name == statefulSet.Name
	})
	return append(owners, metav1.OwnerReference{
		APIVersion: appsv1.SchemeGroupVersion.String(),
		Kind:       "StatefulSet",
		Name:       statefulSet.Name,
		UID:        statefulSet.UID,
		Controller: new(true),
	})
}

// setClaimOwners has the claims deleted with the resource, unless they are to outlive it.
func (p *clusterPass) setClaimOwners(ctx context.Context, claims []corev1.PersistentVolumeClaim) error {
	for i := range claims {
		claim := &claims[i]
		err := p.Patch(ctx, claim, func() {
			if p.outlivesCluster(claim) {
				claim.OwnerReferences = slices.DeleteFunc(claim.OwnerReferences, p.refersToCluster)
			} else {
				claim.OwnerReferences = p.withClusterAsOwner(claim.OwnerReferences)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *clusterPass) outlivesCluster(claim *corev1.PersistentVolumeClaim) bool {
	storage := p.cluster.Spec.Storage
	if storage.KeepAfterDeletion != nil {
		return *storage.KeepAfterDeletion
	}
	if !build.IsDefaultClaim(claim) {
		return true
	}
	if storage.PersistentVolumeClaim == nil {
		return false
	}

	// A template in the spec takes the default claims over if it has their name.
	return strings.HasPrefix(claim.Name, p.cluster.ClaimTemplate().Name+"-"+p.cluster.RedisName()+"-")
}

func (p *clusterPass) refersToCluster(owner metav1.OwnerReference) bool {
	return owner.UID == p.cluster.UID
}

// withClusterAsOwner adds the resource to owners, though not as the controller.
func (p *clusterPass) withClusterAsOwner(owners []metav1.OwnerReference) []metav1.OwnerReference {
	if slices.ContainsFunc(owners, p.refersToCluster) {
		return owners
	}

	return append(owners, metav1.OwnerReference{
		APIVersion: v1beta1.GroupVersion.String(),
		Kind:       "RedisCluster",
		Name:       p.cluster.Name,
		UID:        p.cluster.UID,
	})
}
