package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/replica"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// How often settled shards are asked. Neither a frozen one nor a new mark sends an event.
const (
	recheck         = 15 * time.Second
	recheckReplicas = 3 * time.Second
)

func podAt(cache build.Cache, pods []corev1.Pod, position int) *corev1.Pod {
	return workload.FindPod(pods, cache.PodName(position))
}

// reach asks the Ready shards whether they are there.
func (c *controller) reach(
	ctx context.Context, cache build.Cache, pods []corev1.Pod, count int32, credentials certs.Credentials,
) shard.Set {
	answered := map[string]*memcached.Server{}
	for i, server := range workload.MapConcurrently(pods, func(pod *corev1.Pod) *memcached.Server {
		if !workload.PodReady(pod) {
			return nil
		}
		server := &memcached.Server{Address: c.address(pod), TLS: memcached.SpeaksTLS(pod.Spec), Identity: credentials.Identity}
		if _, err := server.Query(ctx, "version"); err != nil {
			return nil
		}
		return server
	}) {
		answered[pods[i].Name] = server
	}
	servers := make(shard.Set, count)
	for position := range servers {
		servers[position] = answered[cache.PodName(position)]
	}
	return servers
}

func checkShards(ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards *appsv1.StatefulSet, pods []corev1.Pod, servers shard.Set) error {
	pass.WaitForPods("ShardsNotReady", workload.StatefulSetRolloutMessage(shards, pods), pods)
	for position, server := range servers {
		if pod := podAt(cache, pods, position); server == nil && pod != nil {
			pass.MarkWaiting("ShardUnreachable", workload.UnreachableMessage(pod, memcached.Port))
		}
	}
	if err := readmit(ctx, pass, cache, servers); err != nil {
		return err
	}

	// A restart must not take what a resize is about to flush, or the one current replica.
	calm := cache.Status.Resize == nil && len(cache.Status.StaleMembers) == 0 &&
		(cache.Status.Layout.Mode != v1alpha1.ModeReplicated || !slices.Contains(servers, nil))
	if pod := nextShard(shards, pods, time.Duration(cache.Spec.RolloutPauseSeconds)*time.Second, time.Now()); pod != nil && (calm || !serves(shards, pod)) {
		pass.MarkWaiting("ShardsNotReady", "replacing pod "+pod.Name)
		return pass.DeletePod(ctx, pod)
	}
	pass.SetReadyMessage(fmt.Sprintf("%d of %[1]d shards answer", len(pods)) + sizeNote(cache, pods))
	if len(pods) > 0 || cache.Spec.TLS != nil {
		pass.RequeueAfter(recheck)
	}
	return nil
}

// sizeNote says so if a Replicated cache holds less than its spec.megabytes.
func sizeNote(cache build.Cache, pods []corev1.Pod) string {
	if cache.Spec.Mode != v1alpha1.ModeReplicated || cache.Spec.Megabytes == nil {
		return ""
	}
	size := cache.ShardMegabytes()
	if size < int64(*cache.Spec.Megabytes) {
		return fmt.Sprintf("; each holds only the %d MiB that fit in spec.resources.limits.memory", size)
	}
	for _, pod := range pods {
		if has := build.MegabytesOf(pod.Spec); has < size {
			return fmt.Sprintf("; pod %s holds %d of %d MiB until it is next replaced", pod.Name, has, size)
		}
	}
	return ""
}

// keepReadmitting is for a refused spec, under which marks must not pile up until no member serves.
func (c *controller) keepReadmitting(ctx context.Context, pass *reconciler.Pass, cache build.Cache) error {
	layout := cache.Status.Layout
	if layout == nil || layout.Mode != v1alpha1.ModeReplicated {
		return nil
	}
	pods, err := pass.Pods(ctx, cache.Identity())
	if err != nil {
		return err
	}
	var credentials certs.Credentials
	if cache.Spec.TLS.Mutual() {
		// With an unfit Secret no member answers, and the refusal is reported already.
		credentials, _ = readSecret(ctx, pass, cache)
	}
	return readmit(ctx, pass, cache, c.reach(ctx, cache, pods, layout.Shards, credentials))
}

// readmit flushes the replicas that missed writes, so that routers read from them again.
func readmit(ctx context.Context, pass *reconciler.Pass, cache build.Cache, servers shard.Set) error {
	status := &cache.Status
	if status.Layout.Mode != v1alpha1.ModeReplicated {
		status.StaleMembers = nil
		return nil
	}
	pass.RequeueAfter(recheckReplicas)
	members := servers[:min(len(servers), int(status.Layout.Shards))]
	marks, err := replica.Marks(ctx, members)
	if err != nil {
		return err
	}
	stale := replica.Stale(status.StaleMembers, marks, len(members))
	if !slices.Equal(stale, status.StaleMembers) {
		status.StaleMembers = stale
		if err := pass.SaveStatus(ctx); err != nil {
			return err
		}
	}
	status.StaleMembers, err = replica.Readmit(ctx, members, stale, marks)
	for _, position := range stale {
		if name := cache.PodName(int(position)); slices.Contains(status.StaleMembers, position) {
			pass.MarkWaiting("ReplicaStale", fmt.Sprintf("pod %s misses writes, and serves no read until every router reaches it; if that lasts, see the router's BackendsReachable", name))
		} else {
			pass.Event(corev1.EventTypeNormal, "Readmitted", fmt.Sprintf("Flushed pod %s, which had missed writes", name))
		}
	}
	return err
}
