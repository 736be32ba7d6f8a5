package statefulsets

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// AdoptPods labels the predecessor's pods and claims, which brings them into the cache, and returns
// the pods. It does so only on request, because two operators would fight over the master.
func (t Tender) AdoptPods(ctx context.Context, set string, identity labels.Identity) ([]corev1.Pod, error) {
	if t.Resource.GetAnnotations()[v1beta1.TakeoverAnnotation] != "true" {
		return nil, reconciler.Stall(v1beta1.ReasonTakeoverNotRequested, fmt.Sprintf(
			"StatefulSet %s was made by another operator; stop that, then annotate this resource with %s=true",
			set, v1beta1.TakeoverAnnotation))
	}

	inNamespace := client.InNamespace(t.Resource.GetNamespace())
	selected := client.MatchingLabels(identity.Selector)

	var pods corev1.PodList
	if err := t.Reader().List(ctx, &pods, inNamespace, selected); err != nil {
		return nil, fmt.Errorf("listing the other operator's pods: %w", err)
	}
	var claims corev1.PersistentVolumeClaimList
	if err := t.Reader().List(ctx, &claims, inNamespace, selected); err != nil {
		return nil, fmt.Errorf("listing the other operator's claims: %w", err)
	}

	for i := range pods.Items {
		if err := t.addLabels(ctx, &pods.Items[i], identity.Pod()); err != nil {
			return nil, err
		}
	}
	for i := range claims.Items {
		if err := t.addLabels(ctx, &claims.Items[i], identity.Pod()); err != nil {
			return nil, err
		}
	}
	return pods.Items, nil
}

func (t Tender) addLabels(ctx context.Context, object client.Object, added map[string]string) error {
	return t.Patch(ctx, object, func() {
		object.SetLabels(labels.Merge(object.GetLabels(), added))
	})
}

// DeletePredecessorConfigMap deletes a ConfigMap, if the resource is its controller.
func (t Tender) DeletePredecessorConfigMap(ctx context.Context, name string) error {
	var configMap corev1.ConfigMap
	err := t.Reader().Get(ctx, client.ObjectKey{Namespace: t.Resource.GetNamespace(), Name: name}, &configMap)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading ConfigMap %s: %w", name, err)
	}

	if !metav1.IsControlledBy(&configMap, t.Resource) {
		return nil
	}
	if err := t.Client().Delete(ctx, &configMap); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting ConfigMap %s: %w", name, err)
	}
	return nil
}
