package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// With spec.megabytes, the number of shards decides each one's size, and so the pod template.
// A restart would empty a shard. So one that differs from the template by nothing else, and
// is large enough, stays as it is.

// maxRevisions is the CRD's limit.
const maxRevisions = 16

// settingsDigest identifies all that goes into a shard, apart from the number of shards.
func settingsDigest(cache build.Cache, images build.Images, clientAuthority string) (string, error) {
	single := build.Cache{Memcached: cache.DeepCopy()}
	single.Spec.Shards = 1
	template, err := json.Marshal(single.StatefulSet(images).Spec.Template)
	if err != nil {
		return "", fmt.Errorf("encoding the shards' template: %w", err)
	}
	sum := sha256.Sum256(fmt.Append(template, cache.Spec.Mode, clientAuthority))
	return hex.EncodeToString(sum[:8]), nil
}

// trackSettings starts a new list of revisions when the settings change. It runs before the
// StatefulSet is applied.
func trackSettings(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, live *appsv1.StatefulSet, settings string,
) error {
	status := &cache.Status
	if cache.Spec.Megabytes == nil {
		status.Revisions = nil
		return nil
	}
	if status.Revisions != nil && status.Revisions.Settings == settings {
		return nil
	}
	untracked := status.Revisions == nil
	status.Revisions = &v1alpha1.MemcachedRevisions{Settings: settings}
	if !untracked || !hasDividedReplicas(cache, live) {
		return nil
	}
	// Once the template has changed, that revision could not be found again.
	status.Revisions.Names = []string{live.Status.UpdateRevision}
	return pass.SaveStatus(ctx)
}

// hasDividedReplicas recognises the members that an earlier release made from the present spec.
// It gave each only a share of spec.megabytes, and an upgrade must not empty them for that.
func hasDividedReplicas(cache build.Cache, live *appsv1.StatefulSet) bool {
	ready := meta.FindStatusCondition(cache.Status.Conditions, common.Ready)
	return cache.Spec.Mode == v1alpha1.ModeReplicated &&
		ready != nil && ready.ObservedGeneration == cache.Generation &&
		live.Status.UpdateRevision != "" &&
		build.MegabytesOf(live.Spec.Template.Spec) == cache.Share()
}

// spareShards marks the shards that need no restart as being of the present revision.
func spareShards(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, set *appsv1.StatefulSet, pods []corev1.Pod,
) error {
	revisions := cache.Status.Revisions
	current := set.Status.UpdateRevision
	if revisions == nil || current == "" || set.Status.ObservedGeneration != set.Generation {
		return nil
	}
	if !slices.Contains(revisions.Names, current) {
		names := append(slices.Clone(revisions.Names), current)
		revisions.Names = names[max(0, len(names)-maxRevisions):]
	}

	for i := range pods {
		pod := &pods[i]
		sameSettings := slices.Contains(revisions.Names, pod.Labels[appsv1.ControllerRevisionHashLabelKey])
		largeEnough := cache.Spec.Mode == v1alpha1.ModeReplicated || build.MegabytesOf(pod.Spec) >= cache.Share()
		if !workload.Outdated(set, pod) || !sameSettings || !largeEnough {
			continue
		}
		err := pass.Patch(ctx, pod, func() { pod.Labels[appsv1.ControllerRevisionHashLabelKey] = current })
		if err != nil {
			return fmt.Errorf("keeping pod %s through the change of size: %w", pod.Name, err)
		}
	}
	return nil
}
