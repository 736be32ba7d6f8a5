package build

import (
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	// ShutdownKey is the key of spec.shutdownConfigMap that holds the script.
	ShutdownKey    = "shutdown.sh"
	shutdownVolume = "redis-shutdown-config"
	shutdownDir    = "/redis-shutdown"

	// runWithTimeout runs a script for at most 30 s. The predecessor's script repeats SENTINEL FAILOVER
	// until that is accepted, which it never is, and would leave no time for the hand-over.
	runWithTimeout = `"$0" & script=$!; (sleep 30; kill $script) >/dev/null 2>&1 & wait $script`
)

// Members returns the StatefulSet of the Redis pods. During a scale-down, replicas is more than spec.size.
func (c Cluster) Members(images Images, replicas int32) *appsv1.StatefulSet {
	pod := children.PodWithAgent(c.redisContainer(images.Redis), images.Agent, c.SecretName())
	pod.TerminationGracePeriodSeconds = new(int64(children.GracePeriodSeconds))

	claim := c.ClaimTemplate()
	if claim == nil {
		pod.Volumes = append(pod.Volumes, children.EmptyDir(children.DataVolume, c.Spec.Storage.EmptyDir))
		children.Mount(&pod.Containers[0], children.DataVolume, protocol.DataDir)
	} else {
		children.Mount(&pod.Containers[0], claim.Name, protocol.DataDir)
	}
	if c.Spec.ShutdownConfigMap != "" {
		addShutdownScript(&pod, c.Spec.ShutdownConfigMap)
	}
	if c.HasExporter() {
		exporter := children.ExporterContainer(Exporter, images.Exporter, metricsPort, c.Spec.Exporter)
		pod.Containers = append(pod.Containers, exporter)
	}

	given := *c.Spec.Pods.DeepCopy()
	given.Tolerations = slices.Concat(given.Tolerations, c.Spec.ToleRations)

	set := c.statefulSet(Redis, c.RedisName(), pod, given)
	set.Spec.ServiceName = c.RedisName()
	set.Spec.Replicas = &replicas
	if claim != nil {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
	}
	return set
}

func (c Cluster) redisContainer(image string) corev1.Container {
	container := c.serverContainer(protocol.CommandRedis, redisPort)
	container.Image = image
	container.Args = c.Spec.Command
	return children.MemberContainer(container, c.Spec.Resources, c.NamespaceRequests)
}

// HasExporter reports whether the members have an exporter, which is off by default for this kind.
func (c Cluster) HasExporter() bool {
	return c.Spec.Exporter.Enabled != nil && *c.Spec.Exporter.Enabled
}

func addShutdownScript(pod *corev1.PodSpec, configMap string) {
	source := &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: configMap},
		DefaultMode:          new(int32(0o755)),
		// A member that is replaced must start even if the ConfigMap has been deleted.
		Optional: new(true),
	}
	pod.Volumes = append(pod.Volumes, corev1.Volume{
		Name:         shutdownVolume,
		VolumeSource: corev1.VolumeSource{ConfigMap: source},
	})

	container := &pod.Containers[0]
	children.Mount(container, shutdownVolume, shutdownDir)
	command := []string{"/bin/sh", "-c", runWithTimeout, path.Join(shutdownDir, ShutdownKey)}
	container.Lifecycle = &corev1.Lifecycle{
		PreStop: &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: command}},
	}
}

// ShutdownConfigMap returns the name of the ConfigMap whose script a member runs, or "".
func ShutdownConfigMap(pod corev1.PodSpec) string {
	for _, volume := range pod.Volumes {
		if volume.Name == shutdownVolume && volume.ConfigMap != nil {
			return volume.ConfigMap.Name
		}
	}
	return ""
}
