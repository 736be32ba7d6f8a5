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

// PodReady reports whether pod is Ready and not on its way out.
func PodReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
		}
	}
	return false
}

// PodTrouble says why a pod is not Ready. It leaves out the messages that hold
// counters, which would rewrite status at every retry.
func PodTrouble(pod *corev1.Pod) string {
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
			if trouble := containerTrouble(status); trouble != "" {
				return fmt.Sprintf("container %s of pod %s %s", status.Name, pod.Name, trouble)
			}
		}
	}
	return fmt.Sprintf("pod %s is not ready yet", pod.Name)
}

func containerTrouble(status corev1.ContainerStatus) string {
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
	// Ending once is no pattern yet, and one that runs again may be on its way up.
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
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses),
		func(status corev1.ContainerStatus) bool { return containerTrouble(status) != "" })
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

// StatefulSetTrouble says what keeps set from having all its pods current and
// ready, or "" if nothing does.
func StatefulSetTrouble(set *appsv1.StatefulSet, pods []corev1.Pod) string {
	return rolloutTrouble("StatefulSet "+set.Name, set.Status.ObservedGeneration >= set.Generation,
		int(*set.Spec.Replicas), int(set.Status.UpdatedReplicas), pods)
}

// DeploymentTrouble is StatefulSetTrouble for a Deployment, whose terminating
// pods have already been replaced.
func DeploymentTrouble(deployment *appsv1.Deployment, pods []corev1.Pod) string {
	return rolloutTrouble("Deployment "+deployment.Name, deployment.Status.ObservedGeneration >= deployment.Generation,
		int(*deployment.Spec.Replicas), int(deployment.Status.UpdatedReplicas), Staying(pods))
}

// DaemonSetTrouble is StatefulSetTrouble for a DaemonSet.
func DaemonSetTrouble(set *appsv1.DaemonSet, pods []corev1.Pod) string {
	return rolloutTrouble("DaemonSet "+set.Name, set.Status.ObservedGeneration >= set.Generation,
		int(set.Status.DesiredNumberScheduled), int(set.Status.UpdatedNumberScheduled), pods)
}

func rolloutTrouble(workload string, observed bool, want, updated int, pods []corev1.Pod) string {
	for i := range pods {
		if !PodReady(&pods[i]) {
			return PodTrouble(&pods[i])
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

// Staying returns the pods that are not terminating.
func Staying(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// Unreachable is the message for a Ready pod that does not answer the controller.
// It leaves out the error, whose port numbers differ every time.
func Unreachable(pod *corev1.Pod, port int) string {
	return fmt.Sprintf("pod %s does not answer on port %d; check its log, and that no NetworkPolicy blocks the controller", pod.Name, port)
}

// Each calls ask for all pods at once, so that the hung ones share one deadline,
// and returns the answers in the pods' order.
func Each[T any](pods []corev1.Pod, ask func(*corev1.Pod) T) []T {
	answers := make([]T, len(pods))
	var asking sync.WaitGroup
	for i := range pods {
		asking.Go(func() { answers[i] = ask(&pods[i]) })
	}
	asking.Wait()
	return answers
}

// Named returns the pod of that name, or nil.
func Named(pods []corev1.Pod, name string) *corev1.Pod {
	for i := range pods {
		if pods[i].Name == name {
			return &pods[i]
		}
	}
	return nil
}
