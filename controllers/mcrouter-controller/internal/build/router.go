// Package build turns an Mcrouter resource into its children.
package build

import (
	"fmt"
	"path"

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
	// Tunnel is the name of the sidecar of a router with TLS.
	Tunnel = "tunnel"

	defaultReplicas = 2
	// drainSeconds lets the Service stop sending new connections before the router exits.
	drainSeconds = 5
)

var port = workload.Port(Name, memcached.Port)

// Images are the images of a router's containers.
type Images struct {
	Router, Exporter string
	// Tunnel runs only with spec.tls.
	Tunnel string
}

// Router builds the children of one resource.
type Router struct {
	*v1alpha1.Mcrouter
}

// ChildName is the name of every child.
func (r Router) ChildName() string { return "mcrouter-" + r.Name }

// Identity labels the routers.
func (r Router) Identity() labels.Identity { return memcached.Identity(Name, r) }

// Replicas is the number of router pods.
func (r Router) Replicas() int32 {
	if r.Spec.Replicas == nil {
		return defaultReplicas
	}
	return *r.Spec.Replicas
}

// Endpoint returns what clients connect to.
func (r Router) Endpoint() string {
	return fmt.Sprintf("%s.%s.svc:%d", r.ChildName(), r.Namespace, memcached.Port)
}

// ConfigMap holds the engine's files.
func (r Router) ConfigMap(config engine.Rendered) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: r.Identity().Meta(r.ChildName()), Data: config.Files}
}

// Deployment returns the routers. Nothing in it depends on pools or route, so
// changing those restarts nothing.
func (r Router) Deployment(program engine.Engine, images Images) *appsv1.Deployment {
	process := program.Process(engine.ConfigDir)
	pod := corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:           Name,
			Image:          images.Router,
			Command:        []string{process.Program},
			Args:           process.Args,
			Ports:          []corev1.ContainerPort{port},
			Resources:      engine.DefaultResources(),
			VolumeMounts:   []corev1.VolumeMount{{Name: "config", MountPath: engine.ConfigDir, ReadOnly: true}},
			ReadinessProbe: workload.TCPProbe(port, 2, 3),
			LivenessProbe:  workload.TCPProbe(port, 10, 6),
			Lifecycle:      &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}}},
		}},
		Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: r.ChildName()}},
		}}},
		// Both engines look names up on a thread that also serves requests.
		DNSConfig: &corev1.PodDNSConfig{Options: []corev1.PodDNSConfigOption{{Name: "timeout", Value: new("1")}}},
	}
	if process.ScratchDir != "" {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "scratch", MountPath: process.ScratchDir})
	}
	if r.Spec.TLS != nil {
		r.secure(&pod, images.Tunnel)
	}
	if r.Spec.Exporter.On() {
		pod.Containers = append(pod.Containers, program.Exporter(images.Exporter, r.Spec.Exporter))
	}

	id := r.Identity()
	return &appsv1.Deployment{
		ObjectMeta: id.Meta(r.ChildName()),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(r.Replicas()),
			Selector: id.LabelSelector(),
			Template: workload.Template(id, pod, process.User, r.Spec.PodSettings),
		},
	}
}

// secure gives the pod its Secret, and the sidecar that speaks TLS to servers.
func (r Router) secure(pod *corev1.PodSpec, image string) {
	secret := memcached.MountTLS(pod, r.Spec.TLS.SecretName)
	sidecar := corev1.Container{
		Name:         Tunnel,
		Image:        image,
		Args:         []string{"--table=" + path.Join(engine.ConfigDir, engine.TunnelsFile), "--secret=" + secret.MountPath},
		Resources:    workload.DefaultResources("10m", "16Mi", "256Mi"),
		VolumeMounts: []corev1.VolumeMount{pod.Containers[0].VolumeMounts[0], secret},
		// So that it starts before the router, and outlasts its drain.
		RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
	}
	if r.Spec.TLS.ForClients() {
		sidecar.Args = append(sidecar.Args, "--renew="+engine.AdminAddress)
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, secret)
	}
	if r.Spec.TLS.Mutual() {
		sidecar.Args = append(sidecar.Args, "--client-certificate")
	}
	pod.InitContainers = append(pod.InitContainers, sidecar)
}

// Service is what clients connect to.
func (r Router) Service() *corev1.Service { return workload.Service(r.Identity(), r.ChildName(), port) }

// Budget keeps a drain from taking several routers at once.
func (r Router) Budget() *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(r.Identity(), r.ChildName())
}
