// Package build turns a Memcached resource into its children.
package build

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// Name is the name of the controller, and of a shard's container and port.
	Name = "memcached"

	// minShardMegabytes is the least that memcached starts with: twice the largest item.
	minShardMegabytes = 2
	// itemChunk is the unit of large items, of which memcached's limit must be a multiple.
	itemChunk = 512 << 10
)

var port = workload.Port(Name, memcached.Port)

// Images are the images of a shard's containers.
type Images struct {
	Memcached, Exporter string
}

// Cache builds the children of one resource.
type Cache struct {
	*v1alpha1.Memcached
}

// Wanted returns the layout that the spec asks for.
func (c Cache) Wanted() v1alpha1.MemcachedLayout {
	return v1alpha1.MemcachedLayout{Shards: c.Spec.Shards, Mode: cmp.Or(c.Spec.Mode, v1alpha1.ModeSharded), Engine: c.Spec.Router.Engine}
}

// state is what children are built from. It trails the spec during a resize.
func (c Cache) state() resize.State {
	return resize.State{Layout: *cmp.Or(c.Status.Layout, new(c.Wanted())), Resize: c.Status.Resize}
}

// ChildName is the name of every child.
func (c Cache) ChildName() string { return "memcached-" + c.Name }

// Identity labels the shards.
func (c Cache) Identity() labels.Identity { return memcached.Identity(Name, c) }

// Validate repeats the CRD's rules for a resource that was stored without them.
func (c Cache) Validate() error {
	if c.ShardMegabytes() < minShardMegabytes {
		return errors.New("spec.megabytes must leave at least 2 for each shard; raise it")
	}
	return labels.CheckName(c.ChildName(), labels.MaxStatefulSetName)
}

// args names only what the spec does, so that a new field restarts no shard.
func (c Cache) args() []string {
	args := []string{"-m", strconv.FormatInt(c.ShardMegabytes(), 10)}
	if size := c.Spec.MaxItemSize; size != nil {
		args = append(args, "-I", strconv.FormatInt((size.Value()+itemChunk-1)/itemChunk*itemChunk, 10))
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

// StatefulSet returns the shards.
func (c Cache) StatefulSet(images Images) *appsv1.StatefulSet {
	pod := corev1.PodSpec{Containers: []corev1.Container{{
		Name:    Name,
		Image:   images.Memcached,
		Command: []string{"memcached"},
		Args:    c.args(),
		Ports:   []corev1.ContainerPort{port},
		// A cache fills up in the end, so it requests all that it may use.
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: c.memory()},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: c.memory()},
		},
		ReadinessProbe: workload.TCPProbe(port, 2, 3),
		LivenessProbe:  workload.TCPProbe(port, 10, 6),
	}}}
	exporter := memcached.Exporter
	if c.Spec.TLS != nil {
		exporter = memcached.ExporterBehindTLS
		pod.Containers[0].VolumeMounts = []corev1.VolumeMount{memcached.MountTLS(&pod, c.Spec.TLS.SecretName)}
	}
	if c.Spec.Exporter.On() {
		pod.Containers = append(pod.Containers, exporter(images.Exporter, c.Spec.Exporter))
	}

	id := c.Identity()
	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(c.ChildName()),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(c.state().Pods()),
			ServiceName: c.ChildName(),
			Selector:    id.LabelSelector(),
			// In order, one stuck shard would keep the others from being replaced.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			// The controller paces rollouts. Kubernetes would take a second shard while one is down.
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:       workload.Template(id, pod, memcached.User, c.Spec.PodSettings),
		},
	}
}

// Service gives each shard its name.
func (c Cache) Service() *corev1.Service {
	return workload.HeadlessService(c.Identity(), c.ChildName(), port)
}

// ShardServices give each shard an address that outlasts its pod. A pod's name would lead
// to its predecessor's address for as long as the cluster's DNS caches it.
func (c Cache) ShardServices() []*corev1.Service {
	var services []*corev1.Service
	for position := range int(c.state().Pods()) {
		// With the number in front, no other cache has a Service of that name.
		service := workload.Service(c.Identity(), fmt.Sprintf("shard-%d-%s", position, c.ChildName()), port)
		service.Spec.Selector[appsv1.StatefulSetPodNameLabel] = c.PodName(position)
		service.Spec.PublishNotReadyAddresses = true
		services = append(services, service)
	}
	return services
}

// Budget keeps a drain from emptying several shards at once.
func (c Cache) Budget() *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(c.Identity(), c.ChildName())
}

// PodName returns the name of the shard at a position.
func (c Cache) PodName(position int) string { return fmt.Sprintf("%s-%d", c.ChildName(), position) }

// Host returns the name that a shard has in every namespace, and in its certificate.
func (c Cache) Host(position int) string {
	return fmt.Sprintf("%s.%s.%s.svc", c.PodName(position), c.ChildName(), c.Namespace)
}

// Servers returns the shards' addresses for clients in any namespace. They never follow
// readiness: dropping an unready shard would move keys, and bring stale ones back on its return.
func (c Cache) Servers() (servers []string) {
	for position := range int(c.state().Layout.Shards) {
		servers = append(servers, fmt.Sprintf("%s:%d", c.Host(position), memcached.Port))
	}
	return servers
}
