package workload

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Container returns the container of that name, or an empty one if the pod has none.
func Container(pod corev1.PodSpec, name string) corev1.Container {
	for _, container := range pod.Containers {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}

// Port returns a named TCP port.
func Port(name string, number int32) corev1.ContainerPort {
	return corev1.ContainerPort{Name: name, ContainerPort: number, Protocol: corev1.ProtocolTCP}
}

// TCPProbe returns a probe that connects to port every period seconds, and fails after that many
// failures in a row.
func TCPProbe(port corev1.ContainerPort, period, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromString(port.Name)},
		},
		PeriodSeconds:    period,
		TimeoutSeconds:   3,
		FailureThreshold: failures,
	}
}

// Exporter returns a metrics sidecar. It has no readiness probe, because a slow exporter must not
// take its server out of service.
func Exporter(
	name, image string, port corev1.ContainerPort, settings common.Exporter, args ...string,
) corev1.Container {
	defaults := DefaultResources("10m", "32Mi", "64Mi")
	return corev1.Container{
		Name:            name,
		Image:           image,
		ImagePullPolicy: settings.ImagePullPolicy,
		Args:            args,
		Ports:           []corev1.ContainerPort{port},
		Resources:       Resources(defaults, settings.Resources),
		LivenessProbe:   TCPProbe(port, 30, 3),
	}
}

// DefaultResources requests cpu and memory, and limits memory. It sets no CPU limit, because a
// throttled server looks like a dead one to its peers.
func DefaultResources(cpu, memory, memoryLimit string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse(cpu),
			corev1.ResourceMemory: resource.MustParse(memory),
		},
		Limits: corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse(memoryLimit),
		},
	}
}

// Resources returns the defaults with the user's requests and limits in place of those of the same
// name. A default that would contradict the user is adjusted: a default request is lowered to the
// user's limit, and a default limit is raised to the user's request. user may be nil.
func Resources(defaults corev1.ResourceRequirements, user *corev1.ResourceRequirements) corev1.ResourceRequirements {
	merged := *defaults.DeepCopy()
	if user == nil {
		return merged
	}

	for name, limit := range user.Limits {
		request, hasDefault := merged.Requests[name]
		if hasDefault && request.Cmp(limit) > 0 {
			merged.Requests[name] = limit
		}
	}
	for name, request := range user.Requests {
		limit, hasDefault := merged.Limits[name]
		if hasDefault && limit.Cmp(request) < 0 {
			merged.Limits[name] = request
		}
	}

	merged.Requests = override(merged.Requests, user.Requests)
	merged.Limits = override(merged.Limits, user.Limits)
	merged.Claims = user.Claims
	return merged
}

// override copies overrides into list, which may be nil, and returns it.
func override(list, overrides corev1.ResourceList) corev1.ResourceList {
	if list == nil {
		return overrides.DeepCopy()
	}
	maps.Copy(list, overrides)
	return list
}
