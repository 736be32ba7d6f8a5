// Package build turns a DistributedRedisCluster into the Kubernetes objects that it needs. Its functions are pure.
// Start at [Cluster].
package build

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Predecessor is the operator that ran these clusters before.
const Predecessor = "redis-cluster-operator"

// The labels that select the pods. They are the predecessor's, so its StatefulSets and users' network policies go on
// selecting the same pods.
const (
	managedByLabel = "managed-by"
	clusterLabel   = "redis.kun/name"
	// ShardLabel has the name of a pod's StatefulSet.
	ShardLabel = "statefulSet"
)

// Cluster builds the children of one resource.
type Cluster struct {
	*v1alpha1.DistributedRedisCluster
	// NamespaceRequests names the resources for which the members' requests come from a LimitRange.
	NamespaceRequests []corev1.ResourceName
	// KeepsEmptyDirs is true if the members stay without the claims that the spec asks for.
	KeepsEmptyDirs bool
}

// ShardName names a shard's StatefulSet and its disruption budget.
func (c Cluster) ShardName(shard int) string { return fmt.Sprintf("drc-%s-%d", c.Name, shard) }

// ServiceName names the Service for clients.
func (c Cluster) ServiceName() string { return cmp.Or(c.Spec.ServiceName, c.Name) }

// MembersServiceName names the headless Service of all pods.
func (c Cluster) MembersServiceName() string { return "drc-" + c.Name + "-members" }

func (c Cluster) shardServiceName(shard int) string {
	return fmt.Sprintf("%s-%d", c.ServiceName(), shard)
}

// PredecessorConfigMap names the ConfigMap that only the predecessor's pods mount.
func (c Cluster) PredecessorConfigMap() string { return "redis-cluster-" + c.Name }

// Host returns the name in DNS of the Service for clients.
func (c Cluster) Host() string { return c.serviceHost(c.ServiceName()) }

// MembersHost returns the name in DNS that resolves to all pods.
func (c Cluster) MembersHost() string { return c.serviceHost(c.MembersServiceName()) }

func (c Cluster) serviceHost(service string) string { return service + "." + c.Namespace + ".svc" }

// Endpoint returns where clients first connect.
func (c Cluster) Endpoint() string { return fmt.Sprintf("%s:%d", c.Host(), protocol.RedisPort) }

// Identity returns the labels of all the cluster's members.
func (c Cluster) Identity() labels.Identity {
	selector := map[string]string{managedByLabel: Predecessor, clusterLabel: c.Name}
	return labels.Identity{Controller: children.Redis, Parent: c, Selector: selector}
}

// ShardIdentity returns the labels of one shard's members.
func (c Cluster) ShardIdentity(shard int) labels.Identity {
	identity := c.Identity()
	identity.Selector[ShardLabel] = c.ShardName(shard)
	return identity
}

// Secrets returns the builder of the cluster's Secrets.
func (c Cluster) Secrets() children.Secrets {
	return children.Secrets{Identity: c.Identity(), Prefix: "drc", Host: c.Host(), Sharded: true}
}

// DisruptionBudget lets a drain take one member of a shard at a time.
func (c Cluster) DisruptionBudget(shard int) *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(c.ShardIdentity(shard), c.ShardName(shard))
}
