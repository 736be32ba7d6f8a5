package sentinel

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// adoptPods labels the predecessor's pods and claims, which brings them into the cache, and returns
// the pods. It does so only on request, because two operators would fight over the master.
func (p *clusterPass) adoptPods(ctx context.Context, set *podSet) ([]corev1.Pod, error) {
	if p.cluster.Annotations[v1beta1.TakeoverAnnotation] != "true" {
		return nil, reconciler.Stall(v1beta1.ReasonTakeoverNotRequested, fmt.Sprintf(
			"StatefulSet %s was made by another operator; stop that, then annotate this resource with %s=true",
			set.name, v1beta1.TakeoverAnnotation))
	}

	identity := p.cluster.Identity(set.component)
	inNamespace := client.InNamespace(p.cluster.Namespace)
	selected := client.MatchingLabels(identity.Selector)

	var pods corev1.PodList
	if err := p.Reader().List(ctx, &pods, inNamespace, selected); err != nil {
		return nil, fmt.Errorf("listing the other operator's pods: %w", err)
	}
	var claims corev1.PersistentVolumeClaimList
	if err := p.Reader().List(ctx, &claims, inNamespace, selected); err != nil {
		return nil, fmt.Errorf("listing the other operator's claims: %w", err)
	}

	for i := range pods.Items {
		if err := p.addLabels(ctx, &pods.Items[i], identity.Pod()); err != nil {
			return nil, err
		}
	}
	for i := range claims.Items {
		if err := p.addLabels(ctx, &claims.Items[i], identity.Pod()); err != nil {
			return nil, err
		}
	}
	return pods.Items, nil
}

func (p *clusterPass) addLabels(ctx context.Context, object client.Object, added map[string]string) error {
	return p.Patch(ctx, object, func() {
		object.SetLabels(labels.Merge(object.GetLabels(), added))
	})
}

// hasPredecessorPods reports whether any pod is still the predecessor's.
func (p *clusterPass) hasPredecessorPods() bool {
	return slices.ContainsFunc(p.allPods(), func(pod corev1.Pod) bool { return !build.HasAgent(pod.Spec) })
}

// isTakingOver reports whether any pod is the predecessor's, or would be if it were created now.
func (p *clusterPass) isTakingOver() bool {
	return p.hasPredecessorPods() || p.members.hasPredecessorTemplate() || p.sentinels.hasPredecessorTemplate()
}

// finishTakeover deletes the predecessor's ConfigMaps once no pod mounts them. One holds the password.
// The reason of the Protected condition is the only record that this is still to be done.
func (p *clusterPass) finishTakeover(ctx context.Context) error {
	protected := meta.FindStatusCondition(p.cluster.Status.Conditions, v1beta1.Protected)
	if protected == nil || p.isTakingOver() {
		return nil
	}
	// Suspending the resource makes the condition Unknown, and so hides its reason.
	if protected.Reason != v1beta1.ReasonTakingOver && protected.Status != metav1.ConditionUnknown {
		return nil
	}

	for _, name := range p.cluster.PredecessorConfigMaps() {
		if err := p.deletePredecessorConfigMap(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (p *clusterPass) deletePredecessorConfigMap(ctx context.Context, name string) error {
	var configMap corev1.ConfigMap
	err := p.Reader().Get(ctx, p.key(name), &configMap)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading ConfigMap %s: %w", name, err)
	}

	if !metav1.IsControlledBy(&configMap, p.cluster) || name == p.cluster.Spec.ShutdownConfigMap {
		return nil
	}
	if err := p.Client().Delete(ctx, &configMap); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting ConfigMap %s: %w", name, err)
	}
	return nil
}
