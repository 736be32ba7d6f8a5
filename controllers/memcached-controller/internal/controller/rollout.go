package controller

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The StatefulSet's update strategy is OnDelete, so the controller rolls out a changed template by
// deleting one outdated pod at a time. This file decides which pod, and when.

// podToReplace returns the outdated pod to delete in this pass, or nil.
func podToReplace(cache build.Cache, shards observedShards, now time.Time) *corev1.Pod {
	pause := time.Duration(cache.Spec.RolloutPauseSeconds) * time.Second
	pod := nextOutdatedPod(shards.statefulSet, shards.pods, pause, now)
	if pod == nil {
		return nil
	}
	if servesClients(shards.statefulSet, pod) && !canRestartShard(cache, shards) {
		return nil
	}
	return pod
}

// canRestartShard reports whether it is safe to restart a shard that is serving clients.
func canRestartShard(cache build.Cache, shards observedShards) bool {
	status := &cache.Status
	if status.Resize != nil || status.Layout.Shards != cache.Spec.Shards {
		// The present resize, or the next, may be about to flush the shard or to copy its keys.
		return false
	}

	// Stale members of a Replicated cache have missed writes, so the shard to restart may be the only one
	// that has them all.
	if len(status.StaleMembers) > 0 {
		return false
	}

	// A Replicated cache survives only one failure at a time. Ready does not show that the other members work:
	// the readiness probe only opens a TCP connection, which succeeds even if memcached hangs.
	return status.Layout.Mode != v1alpha1.ModeReplicated || shards.servers.AllAnswer()
}

// nextOutdatedPod returns the last outdated pod whose turn has come, or nil. A pod that serves
// clients has to wait until every other pod has been Ready for the pause.
func nextOutdatedPod(set *appsv1.StatefulSet, pods []corev1.Pod, pause time.Duration, now time.Time) *corev1.Pod {
	allPodsExist := len(pods) == int(*set.Spec.Replicas)

	for i := range slices.Backward(pods) {
		pod := &pods[i]
		if !workload.Outdated(set, pod) || pod.DeletionTimestamp != nil {
			continue
		}
		if !servesClients(set, pod) {
			return pod
		}
		if allPodsExist && othersWarmedUp(pods, pod, pause, now) {
			return pod
		}
	}
	return nil
}

func othersWarmedUp(pods []corev1.Pod, except *corev1.Pod, pause time.Duration, now time.Time) bool {
	for i := range pods {
		other := &pods[i]
		if other.Name != except.Name && workload.ReadyFor(other, now) < pause {
			return false
		}
	}
	return true
}

// servesClients reports whether clients can use a pod. They cannot use even a Ready one after TLS
// has been turned on or off, or after the authority of the clients' certificates has changed.
func servesClients(set *appsv1.StatefulSet, pod *corev1.Pod) bool {
	template := set.Spec.Template
	sameProtocol := memcached.SpeaksTLS(pod.Spec) == memcached.SpeaksTLS(template.Spec)
	sameAuthority := memcached.ClientAuthority(pod.ObjectMeta) == memcached.ClientAuthority(template.ObjectMeta)
	return workload.PodReady(pod) && sameProtocol && sameAuthority
}
