package workload

import (
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The messages in this file end up in conditions. They leave out whatever differs between retries,
// such as counters and port numbers, because each change would be a write to status.

// PodReady reports whether pod is Ready and not terminating.
func PodReady(pod *corev1.Pod) bool {
	ready := findCondition(pod, corev1.PodReady)
	return ready != nil && ready.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
}

// ReadyFor returns how long pod has been Ready, or 0 if it is not.
func ReadyFor(pod *corev1.Pod, now time.Time) time.Duration {
	if !PodReady(pod) {
		return 0
	}

	since := findCondition(pod, corev1.PodReady).LastTransitionTime.Time
	// The node's clock may be ahead of ours.
	return max(0, now.Sub(since))
}

func findCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == conditionType {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// PodStuck reports whether a container of pod cannot be pulled, created or kept running.
func PodStuck(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && stuckContainerMessage(pod) != ""
}

// PodNotReadyMessage says why a pod is not Ready.
func PodNotReadyMessage(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return fmt.Sprintf("pod %s is terminating", pod.Name)
	}

	scheduled := findCondition(pod, corev1.PodScheduled)
	if scheduled != nil && scheduled.Reason == corev1.PodReasonUnschedulable {
		return fmt.Sprintf("pod %s fits on no node yet", pod.Name)
	}

	if message := stuckContainerMessage(pod); message != "" {
		return message
	}
	return fmt.Sprintf("pod %s is not ready yet", pod.Name)
}

// stuckContainerMessage describes the first container of pod that has a problem, or returns "".
func stuckContainerMessage(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if problem := containerProblem(status); problem != "" {
			return fmt.Sprintf("container %s of pod %s %s", status.Name, pod.Name, problem)
		}
	}
	return ""
}

// containerProblem returns the end of a sentence that starts with the container's name, or "".
func containerProblem(status corev1.ContainerStatus) string {
	if waiting := status.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff":
			// The kubelet alternates between these two, so they get the same message.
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
	if status.Ready || status.RestartCount <= 1 || status.State.Running != nil {
		return ""
	}

	exit := status.State.Terminated
	if exit == nil {
		exit = status.LastTerminationState.Terminated
	}
	if exit == nil {
		return "keeps exiting; see kubectl logs --previous"
	}
	return fmt.Sprintf("keeps exiting (%s, exit code %d); see kubectl logs --previous", exit.Reason, exit.ExitCode)
}

// UnreachableMessage returns the message for a Ready pod that does not answer the controller.
func UnreachableMessage(pod *corev1.Pod, port int) string {
	const advice = "check its log, and that no NetworkPolicy blocks the controller"
	return fmt.Sprintf("pod %s does not answer on port %d; %s", pod.Name, port, advice)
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

// NotTerminating returns the pods that are not terminating. It does not change its argument.
func NotTerminating(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil
	})
}

// MapConcurrently calls query for all pods at once, and returns the results in the order of the
// pods. Several pods that hang therefore cost only one timeout.
func MapConcurrently[T any](pods []corev1.Pod, query func(*corev1.Pod) T) []T {
	results := make([]T, len(pods))

	var group sync.WaitGroup
	for i := range pods {
		group.Go(func() {
			results[i] = query(&pods[i])
		})
	}
	group.Wait()
	return results
}
