package controller

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// takingOver is the reason of the Protected condition while the predecessor's pods run.
const takingOver = "TakingOver"

// load reads both StatefulSets and their pods. Those of the predecessor are touched
// only on request: two operators on one cluster would fight over its master.
func (r *run) load(ctx context.Context) error {
	if err := r.Find(ctx, r.cluster.Identity(build.Redis), r.cluster.RedisName(), &r.members.set); err != nil {
		return fmt.Errorf("reading the members' StatefulSet: %w", err)
	}
	if err := r.Find(ctx, r.cluster.Identity(build.Sentinel), r.cluster.SentinelName(), &r.sentinels.set); err != nil {
		return fmt.Errorf("reading the Sentinels' StatefulSet: %w", err)
	}
	r.cluster.LegacySelector = r.hasLegacySelector()

	for _, part := range []struct {
		group           *group
		component, name string
	}{{&r.members, build.Redis, r.cluster.RedisName()}, {&r.sentinels, build.Sentinel, r.cluster.SentinelName()}} {
		id, set := r.cluster.Identity(part.component), &part.group.set
		pods, err := r.Pods(ctx, id)
		if err != nil {
			return err
		}
		if set.Name != "" && !build.HasAgent(set.Spec.Template.Spec) {
			if r.cluster.Annotations[v1beta1.TakeoverAnnotation] != "true" {
				return reconciler.Stall("TakeoverNotRequested", fmt.Sprintf(
					"StatefulSet %s was made by another operator; stop that, then annotate this resource with %s=true", part.name, v1beta1.TakeoverAnnotation))
			}
			if pods, err = r.adopt(ctx, id); err != nil {
				return err
			}
		}
		part.group.pods = pods
	}
	r.cluster.NamespaceRequests = build.NamespaceRequests(&r.members.set, r.members.pods)
	return nil
}

// hasLegacySelector goes by a StatefulSet or, while both are gone, by the status.
func (r *run) hasLegacySelector() bool {
	for _, selector := range []*metav1.LabelSelector{r.members.set.Spec.Selector, r.sentinels.set.Spec.Selector} {
		if selector != nil {
			return build.IsLegacySelector(selector.MatchLabels)
		}
	}
	recorded, err := k8slabels.ConvertSelectorToLabelsMap(r.cluster.Status.Selector)
	return err == nil && build.IsLegacySelector(recorded)
}

// adopt labels the predecessor's pods and claims, which brings them into the cache.
func (r *run) adopt(ctx context.Context, id labels.Identity) ([]corev1.Pod, error) {
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	for _, list := range []client.ObjectList{&pods, &claims} {
		if err := r.Reader().List(ctx, list, client.InNamespace(r.cluster.Namespace), client.MatchingLabels(id.Selector)); err != nil {
			return nil, fmt.Errorf("listing what the other operator made: %w", err)
		}
	}
	var objects []client.Object
	for i := range pods.Items {
		objects = append(objects, &pods.Items[i])
	}
	for i := range claims.Items {
		objects = append(objects, &claims.Items[i])
	}
	for _, object := range objects {
		if err := r.Patch(ctx, object, func() { object.SetLabels(labels.Merge(object.GetLabels(), id.Pod())) }); err != nil {
			return nil, err
		}
	}
	return pods.Items, nil
}

// inherited reports whether any pod is still the predecessor's.
func (r *run) inherited() bool {
	return slices.ContainsFunc(slices.Concat(r.members.pods, r.sentinels.pods), func(pod corev1.Pod) bool { return !build.HasAgent(pod.Spec) })
}

// takingOver reports whether any pod is the predecessor's, or would be if it were made now.
func (r *run) takingOver() bool {
	isPredecessors := func(g *group) bool { return g.set.Name != "" && !build.HasAgent(g.set.Spec.Template.Spec) }
	return r.inherited() || isPredecessors(&r.members) || isPredecessors(&r.sentinels)
}

// finishTakeover deletes the predecessor's ConfigMaps, one of which holds the password,
// once no pod mounts them. Until that has worked, the Protected condition is the reminder.
func (r *run) finishTakeover(ctx context.Context) error {
	condition := meta.FindStatusCondition(r.cluster.Status.Conditions, v1beta1.Protected)
	// Suspending the resource hides the reminder.
	reminded := condition != nil && (condition.Reason == takingOver || condition.Status == metav1.ConditionUnknown)
	if reminded && !r.takingOver() {
		for _, name := range r.cluster.PredecessorConfigMaps() {
			var old corev1.ConfigMap
			err := r.Reader().Get(ctx, client.ObjectKey{Namespace: r.cluster.Namespace, Name: name}, &old)
			if err == nil && metav1.IsControlledBy(&old, r.cluster) && name != r.cluster.Spec.ShutdownConfigMap {
				err = r.Client().Delete(ctx, &old)
			}
			if client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("deleting ConfigMap %s: %w", name, err)
			}
		}
	}
	return nil
}
