package workload

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// PodDisruptionBudget lets one pod be evicted at a time, and an unhealthy one always, so it
// slows a drain but never blocks it for good.
func PodDisruptionBudget(id labels.Identity, name string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: id.Meta(name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   id.LabelSelector(),
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}

// Service returns a ClusterIP Service for one named port of a workload.
func Service(id labels.Identity, name string, port corev1.ContainerPort) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: id.Meta(name),
		Spec: corev1.ServiceSpec{
			Selector: labels.Merge(id.Selector),
			Ports: []corev1.ServicePort{{
				Name:       port.Name,
				Port:       port.ContainerPort,
				Protocol:   corev1.ProtocolTCP,
				TargetPort: intstr.FromString(port.Name),
			}},
		},
	}
}

// HeadlessService gives each pod a name that resolves whether or not it is
// ready, so that membership never follows readiness.
func HeadlessService(id labels.Identity, name string, port corev1.ContainerPort) *corev1.Service {
	service := Service(id, name, port)
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.PublishNotReadyAddresses = true
	return service
}

// Port returns a named TCP port.
func Port(name string, number int32) corev1.ContainerPort {
	return corev1.ContainerPort{Name: name, ContainerPort: number, Protocol: corev1.ProtocolTCP}
}

// TCPProbe connects to port every period seconds, and fails after failures in a row.
func TCPProbe(port corev1.ContainerPort, period, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromString(port.Name)}},
		PeriodSeconds:    period,
		TimeoutSeconds:   3,
		FailureThreshold: failures,
	}
}

// DefaultResources requests cpu and memory, and limits memory alone: a throttled server
// looks like a dead one to its peers.
func DefaultResources(cpu, memory, memoryLimit string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse(cpu),
			corev1.ResourceMemory: resource.MustParse(memory),
		},
		Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memoryLimit)},
	}
}

// Exporter returns a metrics sidecar. It has no readiness probe, because a slow
// exporter must not take its server out of service.
func Exporter(
	name, image string, port corev1.ContainerPort, settings common.Exporter, args ...string,
) corev1.Container {
	return corev1.Container{
		Name:            name,
		Image:           image,
		ImagePullPolicy: settings.ImagePullPolicy,
		Args:            args,
		Ports:           []corev1.ContainerPort{port},
		Resources:       Resources(DefaultResources("10m", "32Mi", "64Mi"), settings.Resources),
		LivenessProbe:   TCPProbe(port, 30, 3),
	}
}
