package build

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// itemChunkBytes is the unit in which memcached stores large items. Its limit on the size of an
// item has to be a multiple of that.
const itemChunkBytes = 512 << 10

var port = workload.Port(Name, memcached.Port)

// Images are the images of a shard's containers.
type Images struct {
	Memcached string
	Exporter  string
}

// StatefulSet returns the StatefulSet of the shards.
func (c Cache) StatefulSet(images Images) *appsv1.StatefulSet {
	id := c.Identity()
	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(c.ChildName()),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(c.ResizeState().Pods()),
			ServiceName: c.ChildName(),
			Selector:    id.LabelSelector(),
			// With OrderedReady, one stuck shard would keep the others from being replaced.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			// The controller replaces the pods itself. A RollingUpdate would take a second shard
			// down while one is already down.
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:       workload.Template(id, c.podSpec(images), memcached.User, c.Spec.PodSettings),
		},
	}
}

// PodDisruptionBudget returns the budget that keeps a node drain from emptying several shards at once.
func (c Cache) PodDisruptionBudget() *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(c.Identity(), c.ChildName())
}

func (c Cache) podSpec(images Images) corev1.PodSpec {
	var pod corev1.PodSpec

	server := c.serverContainer(images.Memcached)
	exporter := memcached.Exporter(images.Exporter, c.Spec.Exporter)
	if c.Spec.TLS != nil {
		mount := memcached.MountTLS(&pod, c.Spec.TLS.SecretName)
		server.VolumeMounts = []corev1.VolumeMount{mount}
		exporter = memcached.ExporterBehindTLS(images.Exporter, c.Spec.Exporter)
	}

	pod.Containers = []corev1.Container{server}
	if c.Spec.Exporter.On() {
		pod.Containers = append(pod.Containers, exporter)
	}
	return pod
}

func (c Cache) serverContainer(image string) corev1.Container {
	return corev1.Container{
		Name:    Name,
		Image:   image,
		Command: []string{"memcached"},
		Args:    c.serverArgs(),
		Ports:   []corev1.ContainerPort{port},
		// A cache fills up eventually, so it requests all the memory that it may use.
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU:    resource.MustParse("10m"),
				corev1.ResourceMemory: c.containerMemory(),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: c.containerMemory()},
		},
		ReadinessProbe: workload.TCPProbe(port, 2, 3),
		LivenessProbe:  workload.TCPProbe(port, 10, 6),
	}
}

// serverArgs passes an option only if the spec sets it. That way, a release that adds a field
// changes no pod template, and restarts no shard.
func (c Cache) serverArgs() []string {
	args := []string{"-m", strconv.FormatInt(c.ShardMegabytes(), 10)}
	if c.Spec.MaxItemSize != nil {
		bytes := roundUp(c.Spec.MaxItemSize.Value(), itemChunkBytes)
		args = append(args, "-I", strconv.FormatInt(bytes, 10))
	}
	if c.Spec.MaxConnections > 0 {
		args = append(args, "-c", strconv.Itoa(int(c.Spec.MaxConnections)))
	}
	if c.Spec.Threads > 0 {
		args = append(args, "-t", strconv.Itoa(int(c.Spec.Threads)))
	}
	if c.Spec.TLS != nil {
		args = append(args, memcached.TLSArgs()...)
	}
	if c.Spec.TLS.Mutual() {
		args = append(args, memcached.MutualTLSArgs()...)
	}
	return append(args, c.Spec.ExtraArgs...)
}

func roundUp(value, unit int64) int64 {
	return (value + unit - 1) / unit * unit
}
