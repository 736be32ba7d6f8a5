package controller

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// observedShards is what one pass has seen of the shards.
type observedShards struct {
	statefulSet *appsv1.StatefulSet
	// pods are sorted by name, which is not the order of their positions.
	pods []corev1.Pod
	// servers has an entry for each replica of the StatefulSet.
	servers shard.Set
}

// observeShards lists the shards' pods, brings their labels up to date, and finds out which answer.
func (c *controller) observeShards(
	ctx context.Context,
	pass *reconciler.Pass,
	cache build.Cache,
	statefulSet *appsv1.StatefulSet,
	credentials certs.Credentials,
) (observedShards, error) {
	pods, err := pass.Pods(ctx, cache.Identity())
	if err != nil {
		return observedShards{}, err
	}

	if int(statefulSet.Status.Replicas) > len(pods) {
		if err := labelPredecessorPods(ctx, pass, cache, statefulSet); err != nil {
			return observedShards{}, err
		}
	}

	servers := c.probeShards(ctx, cache, pods, *statefulSet.Spec.Replicas, credentials)
	shards := observedShards{statefulSet: statefulSet, pods: pods, servers: servers}
	if err := keepPodsThroughResize(ctx, pass, cache, shards); err != nil {
		return observedShards{}, err
	}
	return shards, nil
}

// probeShards returns the first count shards, with nil for each that is not Ready or does not answer.
func (c *controller) probeShards(
	ctx context.Context, cache build.Cache, pods []corev1.Pod, count int32, credentials certs.Credentials,
) shard.Set {
	results := workload.MapConcurrently(pods, func(pod *corev1.Pod) *memcached.Server {
		return c.probeShard(ctx, pod, credentials)
	})
	byPodName := map[string]*memcached.Server{}
	for i, server := range results {
		byPodName[pods[i].Name] = server
	}

	servers := make(shard.Set, count)
	for position := range servers {
		servers[position] = byPodName[cache.PodName(position)]
	}
	return servers
}

func (c *controller) probeShard(ctx context.Context, pod *corev1.Pod, credentials certs.Credentials) *memcached.Server {
	if !workload.PodReady(pod) {
		return nil
	}

	server := &memcached.Server{
		Address:  c.podAddress(pod),
		TLS:      memcached.SpeaksTLS(pod.Spec),
		Identity: credentials.Identity,
	}
	if _, err := server.Query(ctx, "version"); err != nil {
		return nil
	}
	return server
}

// checkShards reports the shards that do not serve, repairs stale members, and replaces one
// outdated pod if it is time for that.
func checkShards(ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards observedShards) error {
	rollout := workload.StatefulSetRolloutMessage(shards.statefulSet, shards.pods)
	pass.WaitForPods(v1alpha1.ReasonShardsNotReady, rollout, shards.pods)

	for position, server := range shards.servers {
		pod := workload.FindPod(shards.pods, cache.PodName(position))
		if server == nil && pod != nil {
			pass.MarkWaiting(v1alpha1.ReasonShardUnreachable, workload.UnreachableMessage(pod, memcached.Port))
		}
	}

	if err := readmitStaleMembers(ctx, pass, cache, shards.servers); err != nil {
		return err
	}

	if pod := podToReplace(cache, shards, time.Now()); pod != nil {
		pass.MarkWaiting(v1alpha1.ReasonShardsNotReady, "replacing pod "+pod.Name)
		return pass.DeletePod(ctx, pod)
	}

	pass.SetReadyMessage(readyMessage(cache, shards.pods))
	// A cache without pods needs no polling, because creating a pod triggers a pass. A change of the TLS
	// Secret triggers none.
	if len(shards.pods) > 0 || cache.Spec.TLS != nil {
		pass.RequeueAfter(recheckInterval)
	}
	return nil
}

// readyMessage also says so if the members of a Replicated cache hold less than spec.megabytes.
func readyMessage(cache build.Cache, pods []corev1.Pod) string {
	message := fmt.Sprintf("%d of %d shards answer", len(pods), len(pods))
	if cache.Spec.Mode != v1alpha1.ModeReplicated || cache.Spec.Megabytes == nil {
		return message
	}

	size := cache.ShardMegabytes()
	if size < int64(*cache.Spec.Megabytes) {
		return fmt.Sprintf("%s; each holds only the %d MiB that fit in spec.resources.limits.memory", message, size)
	}
	for _, pod := range pods {
		podSize := build.MegabytesOf(pod.Spec)
		if podSize < size {
			return fmt.Sprintf("%s; pod %s holds %d of %d MiB until it is next replaced", message, pod.Name, podSize, size)
		}
	}
	return message
}
