package controller

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// The predecessor ran the shards in a StatefulSet, which is adopted as it is applied. Its earliest
// releases ran them in a Deployment. A resize moves the router off that, and then deletes it.

// recordFirstLayout sets status.layout for a cache that has none. A cache that already runs starts
// from the layout that it serves, so that it is flushed only if the spec asks for another.
func (c *controller) recordFirstLayout(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, existing children,
) error {
	running := runningLayout(cache, existing)
	if running.Shards > 0 {
		cache.Status.Layout = &running
		return nil
	}

	deployment, err := findPredecessorDeployment(ctx, pass, cache)
	if err != nil {
		return err
	}
	if deployment == nil {
		cache.Status.Layout = new(cache.WantedLayout())
		return nil
	}

	recordResizeState(cache, resize.Takeover(running, cache.WantedLayout()))
	c.recordImages(cache, deployment.Spec.Template.Spec)
	// Save this at once. Once our StatefulSet exists, a pass that found no layout would assume that the
	// router already uses it.
	return pass.SaveStatus(ctx)
}

// runningLayout reads the layout off the children. It has no shards if there is no StatefulSet.
func runningLayout(cache build.Cache, existing children) resize.Layout {
	layout := resize.Layout{Mode: v1alpha1.ModeSharded, Engine: cache.Spec.Router.Engine}
	if exists(existing.statefulSet) {
		layout.Shards = *existing.statefulSet.Spec.Replicas
	}
	if exists(existing.router) {
		layout.Engine = existing.router.Spec.Engine
		layout.Hashing = existing.router.Spec.Hashing
		if existing.router.Spec.Route == build.ReplicatedRoute {
			layout.Mode = v1alpha1.ModeReplicated
		}
	}
	return layout
}

// findPredecessorDeployment returns the Deployment of the predecessor's shards, or nil.
func findPredecessorDeployment(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache,
) (*appsv1.Deployment, error) {
	deployment := &appsv1.Deployment{}
	key := client.ObjectKey{Namespace: cache.Namespace, Name: cache.ChildName()}
	err := pass.Reader().Get(ctx, key, deployment)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading Deployment %s: %w", key.Name, err)
	}

	childMeta := cache.Identity().Meta(cache.ChildName())
	belongsToCache := owner.Check(cache, deployment, &childMeta) == nil
	if !belongsToCache {
		return nil, nil
	}
	return deployment, nil
}

func deletePredecessorDeployment(ctx context.Context, pass *reconciler.Pass, cache build.Cache) error {
	deployment, err := findPredecessorDeployment(ctx, pass, cache)
	if err != nil {
		return err
	}
	if deployment == nil {
		return nil
	}

	sameObject := client.Preconditions{UID: &deployment.UID}
	err = pass.Client().Delete(ctx, deployment, sameObject, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Deployment %s: %w", deployment.Name, err)
	}
	return nil
}

// labelPredecessorPods adds our labels to the pods that were made from the predecessor's template.
// The informer cache holds only pods with those labels, so a later pass sees them. It restarts nothing.
func labelPredecessorPods(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, statefulSet *appsv1.StatefulSet,
) error {
	var pods corev1.PodList
	selector := client.MatchingLabels(statefulSet.Spec.Selector.MatchLabels)
	if err := pass.Reader().List(ctx, &pods, client.InNamespace(cache.Namespace), selector); err != nil {
		return fmt.Errorf("listing the shards: %w", err)
	}

	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.Labels[labels.Controller] != "" || !metav1.IsControlledBy(pod, statefulSet) {
			continue
		}

		err := pass.Patch(ctx, pod, func() {
			pod.Labels = labels.Merge(pod.Labels, cache.Identity().Pod())
		})
		if err != nil {
			return fmt.Errorf("labelling the predecessor's pods: %w", err)
		}
	}
	return nil
}
