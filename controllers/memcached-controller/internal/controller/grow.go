package controller

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// When a cache with spec.megabytes loses shards, those that stay need more memory. Replacing their pods would empty
// them, so they grow while they run: first the container, and then memcached's own limit.

// growShards returns the names of the pods that were started too small, and now have their full size.
func growShards(ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards observedShards) []string {
	if cache.Status.Revisions == nil || cache.Spec.Mode == v1alpha1.ModeReplicated {
		return nil
	}

	var grown []string
	for position := range min(int(cache.Spec.Shards), len(shards.servers)) {
		pod := workload.FindPod(shards.pods, cache.PodName(position))
		if shards.servers[position] == nil || !differsOnlyInSize(cache, pod) || startedLargeEnough(cache, pod) {
			continue
		}

		hasRoom, err := growContainer(ctx, pass, shards.statefulSet, pod)
		if err == nil && hasRoom {
			// This is repeated in every pass, because a container that restarts has its first size again.
			err = shards.servers.RaiseLimit(ctx, position, cache.DividedMegabytes())
		}
		if err != nil {
			// Kubernetes before 1.33 cannot do it, for one. The pod is then replaced after the resize.
			log.FromContext(ctx).Info("Cannot grow a shard in place", "pod", pod.Name, "error", err.Error())
		} else if hasRoom {
			grown = append(grown, pod.Name)
		}
	}
	return grown
}

// growContainer asks for the memory of the template, and reports whether the node has granted it.
func growContainer(ctx context.Context, pass *reconciler.Pass, set *appsv1.StatefulSet, pod *corev1.Pod) (bool, error) {
	wanted := workload.Container(set.Spec.Template.Spec, build.Name).Resources
	isEnough := func(resources *corev1.ResourceRequirements) bool {
		return resources != nil && resources.Limits.Memory().Cmp(*wanted.Limits.Memory()) >= 0
	}

	index := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == build.Name })
	if !isEnough(&pod.Spec.Containers[index].Resources) {
		resized := pod.DeepCopy()
		resized.Spec.Containers[index].Resources = wanted
		if err := pass.Client().SubResource("resize").Patch(ctx, resized, client.StrategicMergeFrom(pod)); err != nil {
			return false, fmt.Errorf("resizing the container: %w", err)
		}
		return false, nil
	}

	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.Name == build.Name && isEnough(status.Resources)
	}), nil
}
