package plan

import (
	"cmp"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// This file says whether the actions that take time are finished.

// CheckJobMayStart returns a Wait error while another Job with the same labels still has a pod, since
// two must never migrate one database at once. pods are those of all these Jobs.
func CheckJobMayStart(job *batchv1.Job, pods []corev1.Pod) error {
	for _, pod := range pods {
		if other := pod.Labels[batchv1.JobNameLabel]; other != job.Name {
			message := fmt.Sprintf("Job %s has to end before %s starts", other, job.Name)
			return reconciler.Wait(v1alpha1.ReasonJobRunning, message)
		}
	}
	return nil
}

// CheckJob returns nil if a live Job has succeeded, and otherwise a Wait or Stall error. The message
// of a failure has the end of the Job's output, without secrets.
func CheckJob(job *batchv1.Job, pods []corev1.Pod, secrets []string) error {
	if job.Status.Succeeded > 0 {
		return nil
	}
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			if err := checkLastExit(job, container, secrets); err != nil {
				return err
			}
		}
	}

	message := "Job " + job.Name + " is running"
	if len(pods) == 0 {
		message = "Job " + job.Name + " has no pod; if that lasts, see its events"
	} else if pods[0].Status.Phase == corev1.PodPending {
		message = workload.PodNotReadyMessage(&pods[0])
	}
	return reconciler.CheckPods(v1alpha1.ReasonJobRunning, message, pods)
}

func checkLastExit(job *batchv1.Job, container corev1.ContainerStatus, secrets []string) error {
	exit := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
	if exit == nil || exit.ExitCode == 0 {
		return nil
	}

	message := fmt.Sprintf("Job %s failed with status %d (%s) and is retried; it ended with: %s",
		job.Name, exit.ExitCode, exit.Reason, lastLines(exit.Message, secrets))
	// An early failure is often just a server that is still starting.
	if container.RestartCount <= 1 {
		return reconciler.Wait(v1alpha1.ReasonJobRunning, message)
	}
	return reconciler.Stall(v1alpha1.ReasonJobFailed, message)
}

// AnyRunning reports whether a container of one of pods is running.
func AnyRunning(pods []corev1.Pod) bool {
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			if container.State.Running != nil {
				return true
			}
		}
	}
	return false
}

// Check returns nil if one of the live workloads is rolled out, and otherwise a Wait or Stall error.
func (a AwaitWorkloads) Check(live client.Object, pods []corev1.Pod) error {
	var (
		message      string
		onlyUpToDate bool
	)
	switch live := live.(type) {
	case *appsv1.Deployment:
		message = workload.DeploymentRolloutMessage(live, pods)
		allReady := live.Status.ReadyReplicas == live.Status.Replicas
		allUpdated := live.Status.UpdatedReplicas == live.Status.Replicas
		onlyUpToDate = allReady && allUpdated
	case *appsv1.DaemonSet:
		// A rollout goes on past a node that is down, whose pod is replaced when that returns.
		var down []corev1.Pod
		pods, down = SplitByNode(pods, time.Now())
		message, onlyUpToDate = agentRollout(live, pods, down)
	}

	// The cached pods can be older or newer than the workload's status, so both have to agree.
	noneTerminating := len(workload.NotTerminating(pods)) == len(pods)
	oldPodsGone := onlyUpToDate && noneTerminating
	if message == "" && a.NoOldPods && !oldPodsGone {
		message = fmt.Sprintf("an old pod of %s is still stopping", live.GetName())
	}
	return reconciler.CheckPods(v1alpha1.ReasonRollingOut, message, pods)
}
