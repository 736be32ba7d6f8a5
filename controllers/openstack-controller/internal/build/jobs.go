package build

import (
	"math"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// StepJobsIdentity labels the Jobs of the service's steps.
func (s Service) StepJobsIdentity() labels.Identity { return s.instanceIdentity(s.Name + "-schema") }

// StepJob returns the Job of a step.
func (s Service) StepJob(step service.Step) *batchv1.Job {
	id := s.StepJobsIdentity()
	main := corev1.Container{Command: step.Command, Env: slices.Clone(step.Env)}
	template := s.podTemplate(id, service.Process{}, main)
	return Job(id, s.Name+"-"+step.Name, template, s.StepDigest(step))
}

// StepDigest identifies what a step does to the database. It leaves out the configuration, the pod's
// settings and the public URL, so that editing those repeats no step. The controller itself keeps
// that URL up to date in the catalog.
func (s Service) StepDigest(step service.Step) string {
	section := *s.Context.Section
	section.PublicURL = ""
	section.Hosts = nil
	withoutPublicURL := s.Context
	withoutPublicURL.Section = &section

	for _, candidate := range s.Steps(withoutPublicURL) {
		if candidate.Name == step.Name {
			step = candidate
		}
	}
	return s.literalDigest(step)
}

// StepDone reports whether recorded, a digest from status, stands for step. It also accepts the
// digests of the first release, which include the public URL.
func (s Service) StepDone(step service.Step, recorded string) bool {
	return recorded == s.StepDigest(step) || recorded == s.literalDigest(step)
}

func (s Service) literalDigest(step service.Step) string {
	provided := strings.Join(s.Context.DatabaseURLs, " ")
	configured := strings.Join(s.Connections(s.Context), " ")
	return Digest(s.Image, step, provided, configured)
}

// Job returns a Job that retries until it succeeds. Its name ends in a digest of template and input,
// so a change to either gives another Job.
func Job(id labels.Identity, prefix string, template corev1.PodTemplateSpec, input string) *batchv1.Job {
	// The kubelet retries in the same pod, with backoff, and keeps the last output in the pod's status.
	template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	template.Spec.Containers[0].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	// A migration cannot be rolled back. As process 1 it ignores SIGTERM, and so has this long to finish.
	template.Spec.TerminationGracePeriodSeconds = new(int64(300))

	return &batchv1.Job{
		ObjectMeta: id.Meta(prefix + "-" + Digest(template, input)),
		Spec: batchv1.JobSpec{
			Template:     template,
			BackoffLimit: new(int32(math.MaxInt32)),
			// Do not start a replacement while a pod is terminating: two migrations must never run at once.
			PodReplacementPolicy: new(batchv1.Failed),
		},
	}
}

func (s Service) taskCronJob(task service.Task) *batchv1.CronJob {
	id := s.instanceIdentity(task.Name + "-task")
	template := s.podTemplate(id, service.Process{}, corev1.Container{Command: task.Command})
	return cronJob(id.Meta(task.Name), task.Schedule, template, time.Hour)
}

func cronJob(
	object metav1.ObjectMeta, schedule string, template corev1.PodTemplateSpec, deadline time.Duration,
) *batchv1.CronJob {
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	job := batchv1.JobSpec{
		Template:              template,
		BackoffLimit:          new(int32(2)),
		ActiveDeadlineSeconds: new(int64(deadline.Seconds())),
	}
	return &batchv1.CronJob{
		ObjectMeta: object,
		Spec: batchv1.CronJobSpec{
			Schedule:                   schedule,
			ConcurrencyPolicy:          batchv1.ForbidConcurrent,
			SuccessfulJobsHistoryLimit: new(int32(1)),
			JobTemplate:                batchv1.JobTemplateSpec{Spec: job},
		},
	}
}
