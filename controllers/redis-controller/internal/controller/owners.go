package controller

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// ownPods keeps the deletion of a StatefulSet from taking the data with it.
func (r *run) ownPods(ctx context.Context) error {
	var faults []error
	for _, g := range []*group{&r.members, &r.sentinels} {
		for i := range g.pods {
			pod := &g.pods[i]
			faults = append(faults, r.Patch(ctx, pod, func() { pod.OwnerReferences = r.podOwners(pod, &g.set) }))
		}
	}
	return errors.Join(faults...)
}

// podOwners returns the owners that a pod of set should have. set is empty if there is none.
func (r *run) podOwners(pod *corev1.Pod, set *appsv1.StatefulSet) []metav1.OwnerReference {
	owners := pod.OwnerReferences
	if pod.DeletionTimestamp == nil {
		// The garbage collector spares a pod that has another owner, in a background deletion
		// and in a foreground one. It takes the old StatefulSet off it, and the next adopts it.
		if metav1.IsControlledBy(pod, set) {
			return r.withResource(owners)
		}
		return owners
	}

	// A terminating master waits for a new replica, which Kubernetes would not make: the pod holds
	// up a foreground deletion, and the next StatefulSet does not adopt it, but stops at its name.
	ofEarlierResource := pod.CreationTimestamp.Before(&r.cluster.CreationTimestamp) &&
		!slices.ContainsFunc(owners, r.isResource)
	switch {
	case ofEarlierResource || set.Name == "":
		return owners
	case set.DeletionTimestamp != nil:
		return slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == set.UID })
	case metav1.IsControlledBy(pod, set):
		return owners
	}
	owners = slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "StatefulSet" && owner.Name == set.Name
	})
	return append(owners, metav1.OwnerReference{
		APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "StatefulSet", Name: set.Name, UID: set.UID,
		Controller: new(true),
	})
}

func (r *run) isResource(owner metav1.OwnerReference) bool { return owner.UID == r.cluster.UID }

// withResource adds the resource to owners, though not as the controller.
func (r *run) withResource(owners []metav1.OwnerReference) []metav1.OwnerReference {
	if slices.ContainsFunc(owners, r.isResource) {
		return owners
	}
	return append(owners, metav1.OwnerReference{
		APIVersion: v1beta1.GroupVersion.String(), Kind: "RedisCluster", Name: r.cluster.Name, UID: r.cluster.UID,
	})
}
