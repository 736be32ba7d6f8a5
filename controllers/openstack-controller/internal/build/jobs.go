package build

import (
	"math"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// SchemaIdentity labels the Jobs of the service's steps.
func (s Service) SchemaIdentity() labels.Identity { return s.Identity(s.Name + "-schema") }

// StepDigest identifies what a step does to the database. It leaves out the configuration,
// the pod's settings and the public URL, so that editing those repeats no step. The controller
// keeps that URL in the catalog by itself.
func (s Service) StepDigest(step service.Step) string {
	unpublished := s.Context
	unpublished.Section = new(*s.Context.Section)
	unpublished.Section.PublicURL, unpublished.Section.Hosts = "", nil
	for _, each := range s.Steps(unpublished) {
		if each.Name == step.Name {
			step = each
		}
	}
	return s.exactDigest(step)
}

// StepDone reports whether recorded, a digest from status, stands for step.
// The first release recorded digests that cover the public URL.
func (s Service) StepDone(step service.Step, recorded string) bool {
	return recorded == s.StepDigest(step) || recorded == s.exactDigest(step)
}

func (s Service) exactDigest(step service.Step) string {
	inUse, _ := s.Connection(s.Context, s.Written)
	return Digest(s.Image, step, strings.Join(s.Context.DatabaseURLs, " "), inUse)
}

// Job returns the Job of a step, named by its template and database.
func (s Service) Job(step service.Step) *batchv1.Job {
	id := s.SchemaIdentity()
	template := s.template(id, service.Process{}, corev1.Container{Command: step.Command, Env: slices.Clone(step.Env)})
	return job(id, s.Name+"-"+step.Name, template, s.StepDigest(step))
}

func job(id labels.Identity, prefix string, template corev1.PodTemplateSpec, digest string) *batchv1.Job {
	template.Spec.Containers[0].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	// The kubelet then retries in one pod, with backoff, and keeps the last output in its status.
	template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	// A migration cannot be rolled back. As a first process it ignores SIGTERM, and so has this long to end.
	template.Spec.TerminationGracePeriodSeconds = new(int64(300))
	return &batchv1.Job{
		ObjectMeta: id.Meta(prefix + "-" + Digest(template, digest)),
		Spec: batchv1.JobSpec{
			Template:     template,
			BackoffLimit: new(int32(math.MaxInt32)),
			// Two migrations must never run at once.
			PodReplacementPolicy: new(batchv1.Failed),
		},
	}
}

func (s Service) task(task service.Task) *batchv1.CronJob {
	id := s.Identity(task.Name + "-task")
	return cronJob(id, task.Name, task.Schedule, s.template(id, service.Process{}, corev1.Container{Command: task.Command}), time.Hour)
}

func cronJob(id labels.Identity, name, schedule string, template corev1.PodTemplateSpec, deadline time.Duration) *batchv1.CronJob {
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.CronJob{ObjectMeta: id.Meta(name), Spec: batchv1.CronJobSpec{
		Schedule:                   schedule,
		ConcurrencyPolicy:          batchv1.ForbidConcurrent,
		SuccessfulJobsHistoryLimit: new(int32(1)),
		JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{
			Template: template, BackoffLimit: new(int32(2)), ActiveDeadlineSeconds: new(int64(deadline.Seconds())),
		}},
	}}
}
