package build

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	portName = "http"
	nobody   = 65534
)

// Workloads returns the Deployment of each process, in their order, and then the budgets and CronJobs.
func (s Service) Workloads() (objects []client.Object) {
	for _, process := range s.Processes {
		objects = append(objects, s.deployment(process))
	}
	for _, process := range s.Processes {
		if s.Context.Section.Replicas > 1 {
			objects = append(objects, workload.Budget(s.Identity(process.Name), process.Name))
		}
	}
	for _, task := range s.Tasks {
		objects = append(objects, s.cronJob(task))
	}
	return objects
}

func (s Service) deployment(process service.Process) *appsv1.Deployment {
	container := corev1.Container{Env: slices.Clone(process.Env)}
	if process.Port != 0 {
		port := workload.Port(portName, process.Port)
		container.Command = s.uwsgi(process)
		container.Ports = []corev1.ContainerPort{port}
		container.LivenessProbe = workload.TCPProbe(port, 20, 6)
		container.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: process.Health, Port: intstr.FromString(portName)}},
			PeriodSeconds: 5, TimeoutSeconds: 15, FailureThreshold: 4,
		}
		// Requests keep coming until every node has heard that the pod is going.
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}}
	}
	if process.Command != nil {
		container.Command = append(container.Command, process.Command(s.Context)...)
	}
	id := s.Identity(process.Name)
	template := s.template(id, container)
	template.Spec.TerminationGracePeriodSeconds = new(cmp.Or(process.GraceSeconds, 60))

	// A second pod might land on a node that cannot attach the volume.
	storage := s.Context.Section.Storage
	return deployment(id, process.Name, cmp.Or(s.Context.Section.Replicas, 1), template, storage == nil || storage.AccessMode == corev1.ReadWriteMany)
}

// deployment rolls one pod at a time, and starts the new one first if overlap is set.
func deployment(id labels.Identity, name string, replicas int32, template corev1.PodTemplateSpec, overlap bool) *appsv1.Deployment {
	surge, unavailable := intstr.FromInt32(1), intstr.FromInt32(0)
	if !overlap {
		surge, unavailable = unavailable, surge
	}
	return &appsv1.Deployment{ObjectMeta: id.Meta(name), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas,
		Selector: id.LabelSelector(),
		Template: template,
		Strategy: appsv1.DeploymentStrategy{
			Type:          appsv1.RollingUpdateDeploymentStrategyType,
			RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: &surge, MaxUnavailable: &unavailable},
		},
	}}
}

func (s Service) uwsgi(process service.Process) []string {
	entry := "--module"
	if path.IsAbs(process.WSGI) {
		entry = "--wsgi-file"
	}
	return []string{
		"uwsgi-core", "--plugin", "python3", entry, process.WSGI, "--http-socket", fmt.Sprintf(":%d", process.Port),
		"--master", "--processes", s.Context.Workers(), "--threads", fmt.Sprint(max(process.Threads, 1)), "--enable-threads",
		"--lazy-apps", "--need-app", "--single-interpreter", "--thunder-lock",
		"--buffer-size", "65535", "--socket-timeout", "60", "--add-header", "Connection: close",
		// It allocates for every descriptor that it may open, and some nodes allow a billion.
		"--max-fd", "16384",
		// Finish the requests under way.
		"--die-on-term", "--hook-master-start", "unix_signal:15 gracefully_kill_them_all",
		"--worker-reload-mercy", fmt.Sprint(cmp.Or(process.GraceSeconds, 60)),
		"--log-x-forwarded-for", "--route-user-agent", "^kube-probe donotlog:",
	}
}

// template completes the one container of a pod of the service.
func (s Service) template(id labels.Identity, container corev1.Container) corev1.PodTemplateSpec {
	section, config := s.Context.Section, s.Config()
	container.Name, container.Image = s.Name, s.Image
	// Each worker has an interpreter of its own.
	workers := cmp.Or(section.Workers, 2)
	container.Resources = workload.Footprint("20m", fmt.Sprintf("%dMi", 128*workers), fmt.Sprintf("%dMi", 512*(workers+1)))

	for _, name := range slices.Sorted(maps.Keys(config.Data)) {
		if name == sentryEntry {
			container.Env = append(container.Env, corev1.EnvVar{Name: "SENTRY_DSN", ValueFrom: &corev1.EnvVarSource{
				SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}, Key: name},
			}})
			continue
		}
		// One by one, which leaves the image's paste files and templates in sight.
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "etc", MountPath: path.Join("/etc", s.Name, name), SubPath: name})
	}
	pod := corev1.PodSpec{
		Containers:  []corev1.Container{container},
		HostAliases: section.HostAliases,
		Volumes:     []corev1.Volume{{Name: "etc", VolumeSource: fromSecret(config.Name)}},
	}
	mount(&pod, "tmp", "/tmp", scratch())
	if s.Mounts != nil {
		for _, each := range s.Mounts(s.Context) {
			// Jobs do not need the claim, and could not attach it beside the API.
			if each.Source.PersistentVolumeClaim != nil && len(container.Ports) == 0 {
				each.Source = scratch()
			}
			mount(&pod, each.Name, each.Path, each.Source)
		}
	}
	return workload.Template(id, pod, nobody, section.PodSettings)
}

// SchemaIdentity labels the Jobs of the service's steps.
func (s Service) SchemaIdentity() labels.Identity { return s.Identity(s.Name + "-schema") }

// StepDigest identifies what a step does to the database. It leaves out the configuration
// and the pod's settings, so that editing those repeats no step.
func (s Service) StepDigest(step service.Step) string {
	inUse, _ := s.Connection(s.Context, s.Written)
	return Digest(s.Image, step, s.Context.DatabaseURL, inUse)
}

// Job returns the Job of a step, named by its template and database.
func (s Service) Job(step service.Step) *batchv1.Job {
	id := s.SchemaIdentity()
	template := s.template(id, corev1.Container{Command: step.Command, Env: slices.Clone(step.Env)})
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

func (s Service) cronJob(task service.Task) *batchv1.CronJob {
	id := s.Identity(task.Name + "-task")
	template := s.template(id, corev1.Container{Command: task.Command})
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.CronJob{ObjectMeta: id.Meta(task.Name), Spec: batchv1.CronJobSpec{
		Schedule:                   task.Schedule,
		ConcurrencyPolicy:          batchv1.ForbidConcurrent,
		SuccessfulJobsHistoryLimit: new(int32(1)),
		JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{
			Template: template, BackoffLimit: new(int32(2)), ActiveDeadlineSeconds: new(int64(3600)),
		}},
	}}
}
