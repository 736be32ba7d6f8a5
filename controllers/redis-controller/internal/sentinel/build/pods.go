package build

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const sentinelVolume = "sentinel-config-writable"

// Images are the images of a cluster's containers.
type Images = children.Images

// Sentinels returns the StatefulSet of the Sentinels. In a cluster of one, replicas is 0.
func (c Cluster) Sentinels(images Images, replicas int32) *appsv1.StatefulSet {
	container := c.serverContainer(protocol.CommandSentinel, sentinelPort)
	container.Image = images.Sentinel
	container.Args = c.Spec.Sentinel.Command
	container.Resources = workload.DefaultResources("20m", "32Mi", "96Mi")
	children.Mount(&container, sentinelVolume, protocol.SentinelDir)

	pod := children.PodWithAgent(container, images.Agent, c.SecretName())
	pod.Volumes = append(pod.Volumes, children.EmptyDir(sentinelVolume, nil))

	set := c.statefulSet(Sentinel, c.SentinelName(), pod, c.Spec.Sentinel.Pods)
	set.Spec.ServiceName = c.headlessSentinelName()
	set.Spec.Replicas = &replicas
	return set
}

// serverContainer returns a container in which the agent runs a server. It is named after the agent's command.
func (c Cluster) serverContainer(command string, port corev1.ContainerPort) corev1.Container {
	sentinels := corev1.EnvVar{Name: protocol.EnvSentinels, Value: c.serviceHost(c.headlessSentinelName())}
	return children.ServerContainer(command, command, port, sentinels)
}

// statefulSet leaves the number of replicas and the name of the Service to the caller.
func (c Cluster) statefulSet(component, name string, pod corev1.PodSpec, given v1beta1.Pods) *appsv1.StatefulSet {
	identity := c.Identity(component)
	given.PodAnnotations = labels.Merge(given.Annotations, given.PodAnnotations)
	given.PodLabels = labels.Merge(c.predecessorLabels(), given.PodLabels)

	template := workload.Template(identity, pod, children.UserID, given.PodSettings)
	delete(template.Labels, v1beta1.RoleLabel)
	if len(given.TopologySpreadConstraints) == 0 {
		children.PreferSeparateNodesAndZones(&template.Spec, identity)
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
