package workload

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// PodReady reports whether pod is Ready and not terminating.
func PodReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
		}
	}
	return false
}

// PodNotReadyMessage says why a pod is not Ready. It leaves out the messages that hold
// counters, which would rewrite status at every retry.
func PodNotReadyMessage(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return fmt.Sprintf("pod %s is terminating", pod.Name)
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return fmt.Sprintf("pod %s fits on no node yet", pod.Name)
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for _, status := range statuses {
			if problem := containerProblem(status); problem != "" {
				return fmt.Sprintf("container %s of pod %s %s", status.Name, pod.Name, problem)
			}
		}
	}
	return fmt.Sprintf("pod %s is not ready yet", pod.Name)
}

func containerProblem(status corev1.ContainerStatus) string {
	if waiting := status.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff":
			// The kubelet goes back and forth between the two.
			return fmt.Sprintf("cannot pull %s (ErrImagePull); check the name and imagePullSecrets", status.Image)
		case "ErrImageNeverPull", "InvalidImageName":
			return fmt.Sprintf("cannot pull %s (%s): %s", status.Image, waiting.Reason, waiting.Message)
		case "CreateContainerConfigError":
			return fmt.Sprintf("cannot be created (%s): %s", waiting.Reason, waiting.Message)
		case "CreateContainerError":
			return "cannot be created (CreateContainerError); see kubectl describe pod"
		}
	}
	// One restart is not a crash loop, and a running container may be about to become ready.
	if !status.Ready && status.RestartCount > 1 && status.State.Running == nil {
		ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		if ended == nil {
			return "keeps exiting; see kubectl logs --previous"
		}
		return fmt.Sprintf("keeps exiting (%s, exit code %d); see kubectl logs --previous", ended.Reason, ended.ExitCode)
	}
	return ""
}

// PodStuck reports whether a container of pod cannot be pulled, created or kept running.
func PodStuck(pod *corev1.Pod) bool {
	if pod.DeletionTimestamp != nil {
		return false
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if containerProblem(status) != "" {
			return true
		}
	}
	return false
}

// ReadyFor returns how long pod has been Ready, or 0.
func ReadyFor(pod *corev1.Pod, now time.Time) time.Duration {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && PodReady(pod) {
			return max(0, now.Sub(condition.LastTransitionTime.Time))
		}
	}
	return 0
}

// Outdated reports whether pod is known to come from an earlier template of set.
func Outdated(set *appsv1.StatefulSet, pod *corev1.Pod) bool {
	return set.Status.ObservedGeneration == set.Generation && set.Status.UpdateRevision != "" &&
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision
}

// StatefulSetRolloutMessage says what keeps set from having all its pods current and
// ready, or "" if nothing does.
func StatefulSetRolloutMessage(set *appsv1.StatefulSet, pods []corev1.Pod) string {
	return rolloutMessage("StatefulSet "+set.Name, set.Status.ObservedGeneration >= set.Generation,
		int(*set.Spec.Replicas), int(set.Status.UpdatedReplicas), pods)
}

// DeploymentRolloutMessage is StatefulSetRolloutMessage for a Deployment, whose terminating
// pods have already been replaced.
func DeploymentRolloutMessage(deployment *appsv1.Deployment, pods []corev1.Pod) string {
	return rolloutMessage("Deployment "+deployment.Name, deployment.Status.ObservedGeneration >= deployment.Generation,
		int(*deployment.Spec.Replicas), int(deployment.Status.UpdatedReplicas), NotTerminating(pods))
}

// DaemonSetRolloutMessage is StatefulSetRolloutMessage for a DaemonSet.
func DaemonSetRolloutMessage(set *appsv1.DaemonSet, pods []corev1.Pod) string {
	return rolloutMessage("DaemonSet "+set.Name, set.Status.ObservedGeneration >= set.Generation,
		int(set.Status.DesiredNumberScheduled), int(set.Status.UpdatedNumberScheduled), pods)
}

func rolloutMessage(workload string, observed bool, want, updated int, pods []corev1.Pod) string {
	for i := range pods {
		if !PodReady(&pods[i]) {
			return PodNotReadyMessage(&pods[i])
		}
	}
	switch {
	case !observed:
		return workload + " is starting its rollout"
	case len(pods) < want:
		return fmt.Sprintf("%s has %d of %d pods; if that lasts, see its events", workload, len(pods), want)
	case updated < want:
		return fmt.Sprintf("%s has updated %d of %d pods", workload, updated, want)
	case len(pods) > want:
		return fmt.Sprintf("%s has %d pods to remove", workload, len(pods)-want)
	}
	return ""
}

// NotTerminating returns the pods that are not terminating.
func NotTerminating(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// UnreachableMessage is the message for a Ready pod that does not answer the controller.
// It leaves out the error, whose port numbers differ every time.
func UnreachableMessage(pod *corev1.Pod, port int) string {
	return fmt.Sprintf(
		"pod %s does not answer on port %d; check its log, and that no NetworkPolicy blocks the controller", pod.Name, port,
	)
}

// MapConcurrently calls query for all pods at once, so that the hung ones share one deadline,
// and returns the results in the pods' order.
func MapConcurrently[T any](pods []corev1.Pod, query func(*corev1.Pod) T) []T {
	results := make([]T, len(pods))
	var group sync.WaitGroup
	for i := range pods {
		group.Go(func() { results[i] = query(&pods[i]) })
	}
	group.Wait()
	return results
}

// FindPod returns the pod of that name, or nil.
func FindPod(pods []corev1.Pod, name string) *corev1.Pod {
	for i := range pods {
		if pods[i].Name == name {
			return &pods[i]
		}
	}
	return nil
}
