package build

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// userID is that of the official images.
	userID = 999
	// gracePeriodSeconds covers a master's wait for a successor, and its last snapshot.
	gracePeriodSeconds = 120

	runVolume      = "flotilla"
	settingsVolume = "flotilla-settings"
	sentinelVolume = "sentinel-config-writable"
	dataVolume     = "redis-data"
)

var runMount = corev1.VolumeMount{Name: runVolume, MountPath: protocol.RunDir}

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

// Sentinels returns the StatefulSet of the Sentinels. In a cluster of one, replicas is 0.
func (c Cluster) Sentinels(images Images, replicas int32) *appsv1.StatefulSet {
	container := c.serverContainer(protocol.CommandSentinel, sentinelPort)
	container.Image = images.Sentinel
	container.Args = c.Spec.Sentinel.Command
	container.Resources = workload.DefaultResources("20m", "32Mi", "96Mi")
	mount(&container, sentinelVolume, protocol.SentinelDir)

	pod := c.podWithAgent(container, images.Agent)
	pod.Volumes = append(pod.Volumes, emptyDir(sentinelVolume, nil))

	set := c.statefulSet(Sentinel, c.SentinelName(), pod, c.Spec.Sentinel.Pods)
	set.Spec.ServiceName = c.headlessSentinelName()
	set.Spec.Replicas = &replicas
	return set
}

// serverContainer returns a container in which the agent runs a server. It is named after the agent's
// command. Nothing in it depends on the settings or passwords, so changing those restarts nothing.
func (c Cluster) serverContainer(command string, port corev1.ContainerPort) corev1.Container {
	agentPort := workload.Port(Agent, port.ContainerPort+protocol.AgentPortOffset)

	return corev1.Container{
		Name:    command,
		Command: []string{protocol.AgentBinary, command},
		Ports:   []corev1.ContainerPort{port, agentPort},
		Env: []corev1.EnvVar{
			fieldEnv(protocol.EnvPodIP, "status.podIP"),
			fieldEnv(protocol.EnvPodName, "metadata.name"),
			{Name: protocol.EnvSentinels, Value: c.serviceHost(c.headlessSentinelName())},
			protocolEnv(),
		},
		VolumeMounts: []corev1.VolumeMount{
			runMount,
			{Name: settingsVolume, MountPath: protocol.SettingsDir, ReadOnly: true},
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

// podWithAgent returns a pod whose init container installs the agent for container.
func (c Cluster) podWithAgent(container corev1.Container, agentImage string) corev1.PodSpec {
	settings := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: c.SecretName()}}

	return corev1.PodSpec{
		InitContainers: []corev1.Container{agentInstaller(agentImage)},
		Containers:     []corev1.Container{container},
		Volumes: []corev1.Volume{
			emptyDir(runVolume, nil),
			{Name: settingsVolume, VolumeSource: settings},
		},
	}
}

func agentInstaller(image string) corev1.Container {
	return corev1.Container{
		Name:         Agent,
		Image:        image,
		Args:         []string{protocol.CommandInstall},
		VolumeMounts: []corev1.VolumeMount{runMount},
	}
}

// statefulSet leaves the number of replicas and the name of the Service to the caller.
func (c Cluster) statefulSet(component, name string, pod corev1.PodSpec, given v1beta1.Pods) *appsv1.StatefulSet {
	identity := c.Identity(component)
	given.PodAnnotations = labels.Merge(given.Annotations, given.PodAnnotations)
	given.PodLabels = labels.Merge(c.predecessorLabels(), given.PodLabels)
	delete(given.PodLabels, v1beta1.RoleLabel)

	template := workload.Template(identity, pod, userID, given.PodSettings)
	if len(given.TopologySpreadConstraints) == 0 {
		preferSeparateNodesAndZones(&template.Spec, identity)
	}
	// With the server's resources, the init container costs the pod nothing and keeps its class of service.
	template.Spec.InitContainers[0].Resources = template.Spec.Containers[0].Resources

	return &appsv1.StatefulSet{
		ObjectMeta: identity.Meta(name),
		Spec: appsv1.StatefulSetSpec{
			Selector: identity.LabelSelector(),
			// A member is ready only once there is a master, and choosing one needs all members.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			// The controller replaces the pods, in the order of their roles and not of their ordinals.
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:       template,
		},
	}
}

// predecessorLabels stay on the pods, because users' network policies and monitors may select by them.
func (c Cluster) predecessorLabels() map[string]string {
	result := map[string]string{labels.ManagedBy: Predecessor}

	qualifiedName := c.Namespace + "_" + c.Name
	if len(qualifiedName) <= validation.LabelValueMaxLength {
		result[v1beta1.GroupVersion.String()] = qualifiedName
	}
	return result
}

func askAgent(path string) corev1.ProbeHandler {
	return corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString(Agent)}}
}

func mount(container *corev1.Container, volume, path string) {
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: path})
}

func emptyDir(name string, given *corev1.EmptyDirVolumeSource) corev1.Volume {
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
