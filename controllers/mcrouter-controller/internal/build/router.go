// Package build turns an Mcrouter into the Kubernetes objects that run it. Its functions are pure: the same resource
// always gives the same objects. Start with Router in this file.
package build

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// Name is the name of the controller, and of a router's container and port.
	Name = "mcrouter"
	// TunnelContainer is the name of the sidecar of a router with TLS or a front.
	TunnelContainer = "tunnel"

	configVolume  = "config"
	scratchVolume = "scratch"

	defaultReplicas = 2
	// drainSeconds gives the Service time to stop sending new connections to a pod before its router exits.
	drainSeconds = 5
)

var (
	clientPort  = workload.Port(Name, memcached.Port)
	configMount = corev1.VolumeMount{Name: configVolume, MountPath: engine.ConfigDir, ReadOnly: true}
)

// Images are the images of a router pod's containers.
type Images struct {
	Router   string
	Exporter string
	// Tunnel is used only by a router that has a sidecar.
	Tunnel string
}

// Router builds the children of one Mcrouter.
type Router struct {
	*v1alpha1.Mcrouter
}

// ChildName returns the name that every child has.
func (r Router) ChildName() string {
	return "mcrouter-" + r.Name
}

// Identity returns the source of the children's labels and selectors.
func (r Router) Identity() labels.Identity {
	return memcached.Identity(Name, r)
}

// Replicas returns the number of router pods.
func (r Router) Replicas() int32 {
	if r.Spec.Replicas == nil {
		return defaultReplicas
	}
	return *r.Spec.Replicas
}

// Endpoint returns the host and port that clients connect to.
func (r Router) Endpoint() string {
	return fmt.Sprintf("%s.%s.svc:%d", r.ChildName(), r.Namespace, memcached.Port)
}

// ConfigMap returns the ConfigMap that holds an engine's files.
func (r Router) ConfigMap(files map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: r.Identity().Meta(r.ChildName()), Data: files}
}

// Service returns the Service that clients connect to.
func (r Router) Service() *corev1.Service {
	return workload.Service(r.Identity(), r.ChildName(), clientPort)
}

// PodDisruptionBudget returns the budget that keeps a node drain from evicting several routers at once.
func (r Router) PodDisruptionBudget() *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(r.Identity(), r.ChildName())
}

// Deployment returns the Deployment of the routers. Nothing in it depends on the content of the ConfigMap, so a
// change of pools, routes or the proxy's script restarts no pod.
func (r Router) Deployment(program engine.Engine, images Images) *appsv1.Deployment {
	process := program.Process(engine.ConfigDir)
	pod := r.podSpec(process, images.Router)
	if r.HasSidecar(engine.Of(pod.Containers[0])) {
		r.addSidecar(&pod, images.Tunnel)
	}
	if r.Spec.Exporter.On() {
		pod.Containers = append(pod.Containers, program.Exporter(images.Exporter, r.Spec.Exporter))
	}

	identity := r.Identity()
	return &appsv1.Deployment{
		ObjectMeta: identity.Meta(r.ChildName()),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(r.Replicas()),
			Selector: identity.LabelSelector(),
			Template: workload.Template(identity, pod, process.User, r.Spec.PodSettings),
		},
	}
}

// podSpec returns a pod that has only the router container.
func (r Router) podSpec(process engine.Process, image string) corev1.PodSpec {
	container := corev1.Container{
		Name:           Name,
		Image:          image,
		Command:        []string{process.Program},
		Args:           process.Args,
		Ports:          []corev1.ContainerPort{clientPort},
		Resources:      engine.DefaultResources(),
		VolumeMounts:   []corev1.VolumeMount{configMount},
		ReadinessProbe: workload.TCPProbe(clientPort, 2, 3),
		LivenessProbe:  workload.TCPProbe(clientPort, 10, 6),
		Lifecycle: &corev1.Lifecycle{
			PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}},
		},
	}
	volumes := []corev1.Volume{{
		Name: configVolume,
		VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: r.ChildName()},
			},
		},
	}}

	if process.ScratchDir != "" {
		volumes = append(volumes, corev1.Volume{
			Name:         scratchVolume,
			VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
		})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{
			Name:      scratchVolume,
			MountPath: process.ScratchDir,
		})
	}

	return corev1.PodSpec{
		Containers: []corev1.Container{container},
		Volumes:    volumes,
		// Both engines resolve names on a thread that also serves requests, so a lookup must not take long.
		DNSConfig: &corev1.PodDNSConfig{
			Options: []corev1.PodDNSConfigOption{{Name: "timeout", Value: new("1")}},
		},
	}
}
