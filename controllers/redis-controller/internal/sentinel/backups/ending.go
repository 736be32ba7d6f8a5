package backups

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ending says how a Job with one attempt of redis-backup has ended.
type Ending struct {
	// Time is zero while the Job is running.
	Time time.Time
	// Result is the message of a pod that succeeded. Failure is the cause otherwise, and is empty if the pod was removed.
	Result  string
	Failure string
}

// ReadEnding returns how a Job has ended. The cache could show that it has before it shows how its pod did, so reader
// must be the API server.
func ReadEnding(ctx context.Context, reader client.Reader, job *batchv1.Job) (Ending, error) {
	condition, ended := endOf(job)
	if !ended {
		return Ending{}, nil
	}
	pods, err := podsOf(ctx, reader, job)
	if err != nil {
		return Ending{}, err
	}

	ending := Ending{Time: condition.LastTransitionTime.Time}
	all := exits(pods)
	switch {
	case len(all) > 0 && all[0].ExitCode == 0:
		ending.Result = all[0].Message
	case len(all) > 0 || condition.Reason == batchv1.JobReasonDeadlineExceeded:
		ending.Failure = explainFailure(condition, pods)
	}
	return ending, nil
}

// endOf returns the condition which says that a Job has ended.
func endOf(job *batchv1.Job) (condition batchv1.JobCondition, ended bool) {
	for _, condition := range job.Status.Conditions {
		isEnd := condition.Type == batchv1.JobFailed || condition.Type == batchv1.JobComplete
		if isEnd && condition.Status == corev1.ConditionTrue {
			return condition, true
		}
	}
	return batchv1.JobCondition{}, false
}

func podsOf(ctx context.Context, reader client.Reader, job *batchv1.Job) ([]corev1.Pod, error) {
	var pods corev1.PodList
	ofJob := client.MatchingLabels{batchv1.ControllerUidLabel: string(job.UID)}
	if err := reader.List(ctx, &pods, client.InNamespace(job.Namespace), ofJob); err != nil {
		return nil, fmt.Errorf("listing the pods of Job %s: %w", job.Name, err)
	}
	return pods.Items, nil
}
