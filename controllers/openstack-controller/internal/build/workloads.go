package build

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// upgradedAnnotation restarts the pods of a service that pins its RPC versions. It changes once an
// upgrade has reached every pod.
const upgradedAnnotation = "flotilla.dev/upgraded-to"

// certificateAnnotation replaces the pods of an API when its certificate is renewed.
const certificateAnnotation = "flotilla.dev/certificate"

// ProcessIdentity labels the workload of a process.
func (s Service) ProcessIdentity(process service.Process) labels.Identity {
	return s.instanceIdentity(cmp.Or(process.Instance, process.Name))
}

// Workload returns the Deployment or DaemonSet of a process.
func (s Service) Workload(process service.Process) client.Object {
	template := s.podTemplate(s.ProcessIdentity(process), process, s.container(process))
	template.Spec.TerminationGracePeriodSeconds = new(graceSeconds(process))
	if s.PinsRPCVersions {
		upgraded := map[string]string{upgradedAnnotation: Digest(cmp.Or(s.PinnedImage, s.Image))}
		template.Annotations = labels.Merge(template.Annotations, upgraded)
	}

	// uWSGI reads its certificate only as it starts.
	if process.WSGI != "" && s.Context.ServesTLS() {
		digest := map[string]string{certificateAnnotation: s.CertificateDigest}
		template.Annotations = labels.Merge(template.Annotations, digest)
	}

	if process.Agent != nil {
		return s.daemonSet(process, template)
	}
	s.placeReplicas(&template, process)
	return s.deployment(process, template)
}

func (s Service) deployment(process service.Process, template corev1.PodTemplateSpec) *appsv1.Deployment {
	id := s.ProcessIdentity(process)
	deployment := &appsv1.Deployment{
		ObjectMeta: id.Meta(process.Name),
		Spec: appsv1.DeploymentSpec{
			Selector:        id.LabelSelector(),
			Template:        template,
			Strategy:        s.strategy(process),
			MinReadySeconds: minReadySeconds(process),
		},
	}
	if !s.Autoscaled() {
		deployment.Spec.Replicas = new(s.Replicas(process))
	}
	return deployment
}

func (s Service) strategy(process service.Process) appsv1.DeploymentStrategy {
	switch {
	case process.Singleton:
		return appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	case s.HasOneNodeVolume() && s.Context.Section.Affinity != nil:
		// The user's affinity replaces the one that starts the new pod beside the old.
		return StopFirst()
	default:
		return StartFirst()
	}
}

// HasOneNodeVolume reports whether the service has a claim that only one node can attach.
func (s Service) HasOneNodeVolume() bool {
	storage := s.Context.Section.Storage
	return storage != nil && storage.AccessMode != corev1.ReadWriteMany
}

// Replicas returns the number of pods of a process that is not an agent.
func (s Service) Replicas(process service.Process) int32 {
	switch {
	case process.Singleton || process.Agent != nil:
		return 1
	case s.Context.Section.Replicas != 0:
		return s.Context.Section.Replicas
	case s.Context.HighlyAvailable() && !s.HasOneNodeVolume():
		return 2
	default:
		return 1
	}
}

// Autoscaled reports whether an autoscaler sets the number of pods.
func (s Service) Autoscaled() bool { return s.Context.Section.MaxReplicas > 0 }

// minReadySeconds stops a rollout at a daemon that has no probe and crashes as it starts.
func minReadySeconds(process service.Process) int32 {
	if process.SendsHeartbeats {
		return 20
	}
	return 0
}

// WorkloadExtras returns the disruption budgets, autoscaler and CronJobs that go with the workloads.
func (s Service) WorkloadExtras() []client.Object {
	var objects []client.Object
	for _, process := range s.Processes {
		if s.Replicas(process) > 1 {
			objects = append(objects, workload.PodDisruptionBudget(s.ProcessIdentity(process), process.Name))
		}
	}
	if s.Autoscaled() {
		objects = append(objects, s.autoscaler(s.MainProcess()))
	}
	for _, task := range s.Tasks {
		objects = append(objects, s.taskCronJob(task))
	}
	return objects
}

func (s Service) autoscaler(process service.Process) *autoscalingv2.HorizontalPodAutoscaler {
	cpu := &autoscalingv2.ResourceMetricSource{
		Name: corev1.ResourceCPU,
		Target: autoscalingv2.MetricTarget{
			Type:               autoscalingv2.UtilizationMetricType,
			AverageUtilization: new(int32(90)),
		},
	}
	return &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: s.ProcessIdentity(process).Meta(s.Name),
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{
				APIVersion: "apps/v1",
				Kind:       "Deployment",
				Name:       process.Name,
			},
			MinReplicas: new(s.Replicas(process)),
			MaxReplicas: max(s.Context.Section.MaxReplicas, s.Replicas(process)),
			Metrics:     []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: cpu}},
		},
	}
}
