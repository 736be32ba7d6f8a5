package workload

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// PodDisruptionBudget returns a budget that lets one pod be evicted at a time, and an unhealthy pod
// always. It slows a node drain down, but never blocks it for good.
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

// Service returns a ClusterIP Service for one named port of a workload. Its selector is a copy, which
// the caller may add to.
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

// HeadlessService returns a Service that gives each pod a DNS name. The name resolves whether or not
// the pod is ready, so that its peers can still find it.
func HeadlessService(id labels.Identity, name string, port corev1.ContainerPort) *corev1.Service {
	service := Service(id, name, port)
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.PublishNotReadyAddresses = true
	return service
}
