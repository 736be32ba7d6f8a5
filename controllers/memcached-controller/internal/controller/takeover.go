package controller

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// begin records the layout of a cache that has none in its status. One that already runs
// starts from what it serves, so that only a real difference from the spec flushes it.
func (c *controller) begin(ctx context.Context, pass *reconciler.Pass, cache build.Cache, live *appsv1.StatefulSet, router *v1alpha1.Mcrouter) error {
	status := &cache.Status
	running := resize.Layout{Shards: int32(len(status.Servers)), Mode: v1alpha1.ModeSharded, Engine: cache.Spec.Router.Engine}
	if router.Name != "" {
		running.Engine = router.Spec.Engine
		if router.Spec.Route == build.ReplicatedRoute {
			running.Mode = v1alpha1.ModeReplicated
		}
	}
	if live.Name != "" {
		running.Shards = cmp.Or(running.Shards, *live.Spec.Replicas)
	}
	if running.Shards > 0 {
		status.Layout = &running
		return nil
	}

	old, err := predecessor(ctx, pass, cache)
	if err != nil {
		return err
	} else if old == nil {
		status.Layout = new(cache.Wanted())
		return nil
	}
	state := resize.Takeover(running, cache.Wanted())
	status.Layout, status.Resize = &state.Layout, state.Resize
	c.images(cache.Memcached, old.Spec.Template.Spec)
	// Once our StatefulSet exists, this could not be told from a cache that has moved already.
	return pass.SaveStatus(ctx)
}

// predecessor returns the Deployment in which the earliest releases ran the shards, or nil.
func predecessor(ctx context.Context, pass *reconciler.Pass, cache build.Cache) (*appsv1.Deployment, error) {
	ours, old := cache.Identity().Meta(cache.ChildName()), &appsv1.Deployment{}
	if err := pass.Reader().Get(ctx, client.ObjectKey{Namespace: ours.Namespace, Name: ours.Name}, old); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if mine := owner.Check(cache, old, &ours) == nil; !mine {
		return nil, nil
	}
	return old, nil
}

func deletePredecessor(ctx context.Context, pass *reconciler.Pass, cache build.Cache) error {
	old, err := predecessor(ctx, pass, cache)
	if old == nil {
		return err
	}
	return client.IgnoreNotFound(pass.Client().Delete(ctx, old, client.Preconditions{UID: &old.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// shardPods returns the shards' pods. Those that a predecessor's template made lack the
// labels that the cache filters on, so it gives them those, which restarts nothing.
func shardPods(ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards *appsv1.StatefulSet) ([]corev1.Pod, error) {
	pods, err := pass.Pods(ctx, cache.Identity())
	if err != nil || int(shards.Status.Replicas) <= len(pods) {
		return pods, err
	}
	var all corev1.PodList
	if err := pass.Reader().List(ctx, &all, client.InNamespace(cache.Namespace), client.MatchingLabels(shards.Spec.Selector.MatchLabels)); err != nil {
		return nil, fmt.Errorf("listing the shards: %w", err)
	}
	for _, pod := range all.Items {
		if pod.Labels[labels.Controller] != "" || !metav1.IsControlledBy(&pod, shards) {
			continue
		}
		if err := pass.Patch(ctx, &pod, func() { pod.Labels = labels.Merge(pod.Labels, cache.Identity().Pod()) }); err != nil {
			return nil, err
		}
	}
	return pods, nil
}
