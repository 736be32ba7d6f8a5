package controller

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// recheck is how often settled shards are asked. A frozen one sends no event.
const recheck = 15 * time.Second

func (c *controller) checkShards(ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards *appsv1.StatefulSet) error {
	pods, err := pass.Pods(ctx, cache.Identity())
	if err != nil {
		return err
	}
	pass.WaitForPods("ShardsNotReady", workload.StatefulSetTrouble(shards, pods), pods)
	if shard := nextShard(shards, pods, time.Duration(cache.Spec.RolloutPauseSeconds)*time.Second, time.Now()); shard != nil {
		pass.Wait("ShardsNotReady", "replacing pod "+shard.Name)
		return pass.ReplacePod(ctx, shard)
	}
	if pass.Waiting() {
		return nil
	}
	faults := workload.Each(pods, func(pod *corev1.Pod) error {
		_, err := memcached.Query(ctx, c.address(pod), "version")
		return err
	})
	for i, err := range faults {
		if err != nil {
			pass.Wait("ShardUnreachable", workload.Unreachable(&pods[i], memcached.Port))
		}
	}
	pass.Ready(fmt.Sprintf("%d of %[1]d shards answer", len(pods)))
	pass.Again(recheck)
	return nil
}

// checkRouter passes on what the router's own controller says. A nil router is
// one whose CRD is missing.
func (c *controller) checkRouter(ctx context.Context, pass *reconciler.Pass, cache build.Cache, router *v1alpha1.Mcrouter) error {
	const fix = "install mcrouter-controller, or set spec.router.enabled to false"
	if router == nil {
		return reconciler.Stall("RouterNotInstalled", "the Mcrouter CRD is missing; "+fix)
	}
	conditions := router.Status.Conditions
	ready := meta.FindStatusCondition(conditions, common.Ready)
	backends := meta.FindStatusCondition(conditions, v1alpha1.BackendsReachable)
	title := "Mcrouter " + router.Name

	switch {
	case ready == nil || router.Status.ObservedGeneration != router.Generation:
		pass.Wait("RouterNotReconciled", title+" has not been reconciled; if that lasts, "+fix)
	case meta.IsStatusConditionTrue(conditions, common.Stalled):
		return reconciler.Stall("RouterStalled", title+": "+ready.Message)
	case ready.Status != metav1.ConditionTrue:
		pass.Wait("RouterNotReady", title+": "+ready.Message)
	case backends != nil && backends.Status != metav1.ConditionTrue:
		pass.Wait("RouterNotReady", title+": "+backends.Message)
	default:
		// Its status stays as it was when its controller is gone.
		if _, err := memcached.Query(ctx, c.resolve(cache.Endpoint()), "version"); err != nil {
			pass.Wait("RouterUnreachable", cache.Endpoint()+" does not answer; check that mcrouter-controller runs, and that no NetworkPolicy blocks this controller")
		}
	}
	return nil
}
