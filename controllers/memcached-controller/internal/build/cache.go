// Package build turns a Memcached resource into its children.
package build

import (
	"errors"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"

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

// ChildName is the name of every child.
func (c Cache) ChildName() string { return "memcached-" + c.Name }

// Identity labels the shards.
func (c Cache) Identity() labels.Identity { return memcached.Identity(Name, c) }

// Validate repeats the CRD's rules for a resource that was stored without them.
func (c Cache) Validate() error {
	if c.shardMegabytes() < minShardMegabytes {
		return errors.New("spec.megabytes must leave at least 2 for each shard; raise it")
	}
	return labels.CheckName(c.ChildName(), labels.MaxStatefulSetName)
}

func (c Cache) shardMegabytes() int64 {
	switch {
	case c.Spec.ShardMegabytes != nil:
		return int64(*c.Spec.ShardMegabytes)
	case c.Spec.Megabytes != nil:
		return int64(*c.Spec.Megabytes / c.Spec.Shards)
	}
	return 0
}

// memory is what a full shard needs. `-m` counts items only. The hash table comes
// on top and grows with them, to a sixth of their size if all are tiny. The flat
// part is for connections, and for each size class's first page, which memcached
// takes even when over its limit. A rule in the CRD repeats this formula.
func (c Cache) memory() resource.Quantity {
	return *resource.NewQuantity((c.shardMegabytes()*5/4+48)<<20, resource.BinarySI)
}

// StatefulSet returns the shards.
func (c Cache) StatefulSet(images Images) *appsv1.StatefulSet {
	pod := corev1.PodSpec{Containers: []corev1.Container{{
		Name:    Name,
		Image:   images.Memcached,
		Command: []string{"memcached"},
		Args:    []string{"-m", strconv.FormatInt(c.shardMegabytes(), 10)},
		Ports:   []corev1.ContainerPort{port},
		// A cache fills up in the end, so it requests all that it may use.
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: c.memory()},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: c.memory()},
		},
		ReadinessProbe: workload.TCPProbe(port, 2, 3),
		LivenessProbe:  workload.TCPProbe(port, 10, 6),
	}}}
	if c.Spec.Exporter.On() {
		pod.Containers = append(pod.Containers, memcached.Exporter(images.Exporter, c.Spec.Exporter))
	}

	id := c.Identity()
	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(c.ChildName()),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(c.Spec.Shards),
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

// Budget keeps a drain from emptying several shards at once.
func (c Cache) Budget() *policyv1.PodDisruptionBudget {
	return workload.Budget(c.Identity(), c.ChildName())
}

// Servers returns the shards' addresses for clients in any namespace.
func (c Cache) Servers() []string { return c.servers("." + c.Namespace + ".svc") }

// servers depends on the spec alone. Dropping an unready shard would move keys,
// and bring stale ones back on its return.
func (c Cache) servers(domain string) []string {
	servers := make([]string, c.Spec.Shards)
	for i := range servers {
		servers[i] = fmt.Sprintf("%[1]s-%[2]d.%[1]s%[3]s:%[4]d", c.ChildName(), i, domain, memcached.Port)
	}
	return servers
}
