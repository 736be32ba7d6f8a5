package mariadb

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// CheckReady returns nil if the built-in server takes connections, and otherwise a Wait or Stall error.
func CheckReady(set *appsv1.StatefulSet, pods []corev1.Pod) error {
	if len(pods) == 1 && workload.PodReady(&pods[0]) {
		return nil
	}
	message := cmp.Or(workload.StatefulSetRolloutMessage(set, pods), "MariaDB is starting")
	return reconciler.CheckPods(v1alpha1.ReasonDatabaseStarting, message, pods)
}

// RestartPending reports whether the server's pod is older than its StatefulSet, or may turn out to be
// once the StatefulSet's controller has seen the latest change.
func RestartPending(set *appsv1.StatefulSet, pods []corev1.Pod) bool {
	if len(pods) != 1 {
		return false
	}
	return workload.Outdated(set, &pods[0]) || set.Status.ObservedGeneration < set.Generation
}
