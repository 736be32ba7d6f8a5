package build

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	portName    = "http"
	metricsPort = "metrics"
	nobody      = 65534
)

// restartAnnotation changes once an upgrade has reached every pod.
const restartAnnotation = "flotilla.dev/upgraded-to"

// ProcessIdentity labels the workload of a process.
func (s Service) ProcessIdentity(process service.Process) labels.Identity {
	return s.Identity(cmp.Or(process.Instance, process.Name))
}

// Workload returns the Deployment or DaemonSet of a process.
func (s Service) Workload(process service.Process) client.Object {
	id, section := s.ProcessIdentity(process), s.Context.Section
	template := s.template(id, process, s.container(process))
	template.Spec.TerminationGracePeriodSeconds = new(cmp.Or(process.GraceSeconds, 60))
	if s.Repins {
		template.Annotations = labels.Merge(template.Annotations, map[string]string{restartAnnotation: Digest(cmp.Or(s.Pinned, s.Image))})
	}
	if process.Node != nil {
		return s.daemonSet(process, template)
	}

	// A second pod might land on a node that cannot attach the volume.
	overlap := !process.Single && (section.Storage == nil || section.Storage.AccessMode == corev1.ReadWriteMany)
	built := deployment(id, process.Name, s.replicas(process), template, overlap)
	built.Spec.MinReadySeconds = provingSeconds(process)
	if process.Single {
		built.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	if section.MaxReplicas > 0 {
		built.Spec.Replicas = nil
	}
	return built
}

func (s Service) replicas(process service.Process) int32 {
	if process.Single || process.Node != nil {
		return 1
	}
	return cmp.Or(s.Context.Section.Replicas, 1)
}

// provingSeconds keeps a rollout from going past a daemon that has no probe and fails as it starts.
func provingSeconds(process service.Process) int32 {
	if process.Reports {
		return 20
	}
	return 0
}

// Companions returns the budgets, autoscalers and CronJobs that go with the workloads.
func (s Service) Companions() (objects []client.Object) {
	for _, process := range s.Processes {
		if s.replicas(process) > 1 {
			objects = append(objects, workload.PodDisruptionBudget(s.ProcessIdentity(process), process.Name))
		}
	}
	if s.Context.Section.MaxReplicas > 0 {
		objects = append(objects, s.autoscaler(s.Processes[0]))
	}
	for _, task := range s.Tasks {
		objects = append(objects, s.task(task))
	}
	return objects
}

func (s Service) autoscaler(process service.Process) *autoscalingv2.HorizontalPodAutoscaler {
	busy := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(90))}
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: s.ProcessIdentity(process).Meta(s.Name), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: process.Name},
		MinReplicas:    new(s.replicas(process)),
		MaxReplicas:    s.Context.Section.MaxReplicas,
		Metrics: []autoscalingv2.MetricSpec{{
			Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: corev1.ResourceCPU, Target: busy},
		}},
	}}
}

func portOf(process service.Process) corev1.ContainerPort {
	switch {
	case process.PortName != "":
		return workload.Port(process.PortName, process.Port)
	case process.Node != nil:
		return workload.Port(metricsPort, process.Port)
	case process.ServicePort != 0:
		return workload.Port(process.Name, process.Port)
	}
	return workload.Port(portName, process.Port)
}

func (s Service) container(process service.Process) corev1.Container {
	container, port := corev1.Container{Env: slices.Clone(process.Env)}, portOf(process)
	ready := corev1.ProbeHandler{}
	switch {
	case process.Probe != nil:
		ready.Exec = &corev1.ExecAction{Command: process.Probe}
	case process.Health != "":
		ready.HTTPGet = &corev1.HTTPGetAction{Path: process.Health, Port: intstr.FromString(port.Name)}
	case process.Port != 0:
		ready.TCPSocket = &corev1.TCPSocketAction{Port: intstr.FromString(port.Name)}
	}
	if ready != (corev1.ProbeHandler{}) {
		container.ReadinessProbe = &corev1.Probe{ProbeHandler: ready, PeriodSeconds: 5, TimeoutSeconds: 15, FailureThreshold: 4}
	}
	if process.Port != 0 {
		container.Ports = []corev1.ContainerPort{port}
	}
	if process.WSGI != "" {
		container.Command = s.uwsgi(process)
		container.LivenessProbe = workload.TCPProbe(port, 20, 6)
		// Requests keep coming until every node has heard that the pod is going.
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}}
	}
	if process.Command != nil {
		container.Command = append(container.Command, process.Command(s.Context)...)
	}
	return container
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
