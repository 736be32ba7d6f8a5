package controller

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// serves reports whether clients can use a shard. After TLS is turned on or off, or the
// clients' authority changes, they cannot.
func serves(set *appsv1.StatefulSet, shard *corev1.Pod) bool {
	template := set.Spec.Template
	return workload.PodReady(shard) &&
		memcached.SpeaksTLS(shard.Spec) == memcached.SpeaksTLS(template.Spec) &&
		memcached.ClientAuthority(shard.ObjectMeta) == memcached.ClientAuthority(template.ObjectMeta)
}

// nextShard returns the outdated shard to replace now, or nil. One that serves goes
// only when every other has been serving for the pause.
func nextShard(set *appsv1.StatefulSet, pods []corev1.Pod, pause time.Duration, now time.Time) *corev1.Pod {
	for i := range slices.Backward(pods) {
		shard := &pods[i]
		if !workload.Outdated(set, shard) || shard.DeletionTimestamp != nil {
			continue
		}
		othersWarm := len(pods) == int(*set.Spec.Replicas) && !slices.ContainsFunc(pods, func(other corev1.Pod) bool {
			return other.Name != shard.Name && workload.ReadyFor(&other, now) < pause
		})
		if othersWarm || !serves(set, shard) {
			return shard
		}
	}
	return nil
}
