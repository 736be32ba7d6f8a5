// Package children builds the parts that the Kubernetes objects of both kinds of cluster have in common: the pod
// in which the agent runs a server, its claim, and the Secrets. Its functions are pure. Start at [ServerContainer].
package children

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The names of the containers. Redis also names the controller.
const (
	Redis    = "redis"
	Sentinel = "sentinel"
	Agent    = "agent"
)

const (
	// UserID is that of the official images.
	UserID = 999
	// GracePeriodSeconds covers a master's wait for a successor, and its last snapshot.
	GracePeriodSeconds = 120
)

// The names of the volumes.
const (
	RunVolume      = "flotilla"
	SettingsVolume = "flotilla-settings"
	DataVolume     = "redis-data"
)

// RunMount gives a container the agent's binary and sockets.
var RunMount = corev1.VolumeMount{Name: RunVolume, MountPath: protocol.RunDir}

// Images are the images of a cluster's containers.
type Images struct {
	Redis    string
	Sentinel string
	Exporter string
	Agent    string
	Backup   string
}

// HasAgent reports whether a pod is ours, and not the predecessor's.
func HasAgent(pod corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.InitContainers, func(c corev1.Container) bool { return c.Name == Agent })
}

// ServerContainer returns a container in which the agent runs a server. command is the agent's, and env tells it
// where its peers are. Nothing in it depends on the settings or passwords, so changing those restarts nothing.
func ServerContainer(name, command string, port corev1.ContainerPort, env ...corev1.EnvVar) corev1.Container {
	ownEnv := []corev1.EnvVar{
		fieldEnv(protocol.EnvPodIP, "status.podIP"),
		fieldEnv(protocol.EnvPodName, "metadata.name"),
	}
	agentPort := workload.Port(Agent, port.ContainerPort+protocol.AgentPortOffset)

	return corev1.Container{
		Name:    name,
		Command: []string{protocol.AgentBinary, command},
		Ports:   []corev1.ContainerPort{port, agentPort},
		Env:     slices.Concat(ownEnv, env, []corev1.EnvVar{protocolEnv()}),
		VolumeMounts: []corev1.VolumeMount{
			RunMount,
			{Name: SettingsVolume, MountPath: protocol.SettingsDir, ReadOnly: true},
		},
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:     askAgent(protocol.ReadinessPath),
			PeriodSeconds:    1,
			TimeoutSeconds:   5,
			FailureThreshold: 3,
		},
		LivenessProbe: &corev1.Probe{
			ProbeHandler:  askAgent(protocol.LivenessPath),
			PeriodSeconds: 15,
			// On an overloaded node, the agent itself is slow to answer.
			TimeoutSeconds:   15,
			FailureThreshold: 8,
			// A server that has hung for two minutes has nothing to hand over.
			TerminationGracePeriodSeconds: new(int64(5)),
		},
	}
}

func protocolEnv() corev1.EnvVar {
	return corev1.EnvVar{Name: protocol.EnvProtocol, Value: strconv.Itoa(protocol.Version)}
}

// HasCurrentProtocol reports whether a pod was made for this release's version of the protocol.
func HasCurrentProtocol(pod corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Containers, func(container corev1.Container) bool {
		return slices.Contains(container.Env, protocolEnv())
	})
}

// PodWithAgent returns a pod whose init container installs the agent for container.
func PodWithAgent(container corev1.Container, agentImage, settingsSecret string) corev1.PodSpec {
	settings := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: settingsSecret}}

	return corev1.PodSpec{
		InitContainers: []corev1.Container{AgentInstaller(agentImage)},
		Containers:     []corev1.Container{container},
		Volumes: []corev1.Volume{
			EmptyDir(RunVolume, nil),
			{Name: SettingsVolume, VolumeSource: settings},
		},
	}
}

// AgentInstaller returns the init container that copies the agent to RunVolume.
func AgentInstaller(image string) corev1.Container {
	return corev1.Container{
		Name:         Agent,
		Image:        image,
		Args:         []string{protocol.CommandInstall},
		VolumeMounts: []corev1.VolumeMount{RunMount},
	}
}

// MemberContainer adds to a server's container what every Redis member has. given are the spec's resources, and
// fromNamespace is the result of NamespaceRequests.
func MemberContainer(
	container corev1.Container, given *corev1.ResourceRequirements, fromNamespace []corev1.ResourceName,
) corev1.Container {
	// A server with a custom command writes its files here, unless the command says otherwise.
	container.WorkingDir = protocol.DataDir
	container.Resources.Requests = DefaultRequests(given, fromNamespace)

	if given != nil && !given.Limits.Memory().IsZero() {
		limit := strconv.FormatInt(given.Limits.Memory().Value(), 10)
		container.Env = append(container.Env, corev1.EnvVar{Name: protocol.EnvMemoryLimit, Value: limit})
	}
	return container
}

// ExporterContainer returns the metrics sidecar, which reaches the server through the agent.
func ExporterContainer(name, image string, port corev1.ContainerPort, given common.Exporter) corev1.Container {
	exporter := workload.Exporter(name, image, port, given)
	exporter.Env = []corev1.EnvVar{
		{Name: "REDIS_ADDR", Value: "unix://" + protocol.ExporterSocket},
		fieldEnv("REDIS_ALIAS", "metadata.name"),
		// As a flag, this would keep an exporter before 1.83 from starting.
		{Name: "REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT", Value: "true"},
	}
	exporter.VolumeMounts = []corev1.VolumeMount{RunMount}
	return exporter
}

func askAgent(path string) corev1.ProbeHandler {
	return corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString(Agent)}}
}

// Mount mounts a volume in a container.
func Mount(container *corev1.Container, volume, path string) {
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: path})
}

// EmptyDir returns a volume that is deleted with its pod. given can be nil.
func EmptyDir(name string, given *corev1.EmptyDirVolumeSource) corev1.Volume {
	source := &corev1.EmptyDirVolumeSource{}
	if given != nil {
		source = given.DeepCopy()
	}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: source}}
}

func fieldEnv(name, field string) corev1.EnvVar {
	return corev1.EnvVar{
		Name:      name,
		ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}},
	}
}

// InitContainersOf presents a pod's init containers to the functions that look only at ordinary ones.
func InitContainersOf(pod corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{Containers: pod.InitContainers}
}
