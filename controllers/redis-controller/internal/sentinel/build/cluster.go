// Package build turns a RedisCluster into the Kubernetes objects that it needs. Its functions are pure.
// Start at [Cluster].
package build

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The names of the containers. Redis and Sentinel also name the components, and Redis the controller.
const (
	Redis    = children.Redis
	Sentinel = children.Sentinel
	Exporter = "redis-exporter"
	Agent    = children.Agent
)

// The values of v1beta1.RoleLabel.
const (
	Master  = "master"
	Replica = "replica"
)

// Predecessor is the operator that ran these clusters before.
const Predecessor = "redis-operator"

var (
	redisPort    = workload.Port(Redis, protocol.RedisPort)
	sentinelPort = workload.Port(Sentinel, protocol.SentinelPort)
	metricsPort  = workload.Port("http-metrics", 9121)
)

// Cluster builds the children of one resource.
type Cluster struct {
	*v1beta1.RedisCluster
	// LegacySelector is true for a cluster whose pods are selected as the predecessor's were.
	LegacySelector bool
	// NamespaceRequests names the resources for which the members' requests come from a LimitRange.
	NamespaceRequests []corev1.ResourceName
}

// RedisName names the members' StatefulSet and most objects around it.
func (c Cluster) RedisName() string { return "redis-cluster-" + c.Name }

// SentinelName names the Sentinels' StatefulSet and their Service for clients.
func (c Cluster) SentinelName() string { return "redis-sentinel-" + c.Name }

// SecretName names the Secret with the agents' settings.
func (c Cluster) SecretName() string { return c.Secrets().SettingsName() }

func (c Cluster) headlessSentinelName() string { return "redis-sentinel-headless-" + c.Name }

func (c Cluster) masterName() string { return "redis-master-" + c.Name }

func (c Cluster) replicasName() string { return "redis-replicas-" + c.Name }

func (c Cluster) masterHost() string { return c.serviceHost(c.masterName()) }

// SentinelHost returns the name in DNS of the Sentinels' Service for clients.
func (c Cluster) SentinelHost() string { return c.serviceHost(c.SentinelName()) }

// MembersHost returns the name in DNS that resolves to all members.
func (c Cluster) MembersHost() string { return c.serviceHost(c.RedisName()) }

func (c Cluster) serviceHost(service string) string { return service + "." + c.Namespace + ".svc" }

// Endpoint returns where clients ask for the master or, in a cluster of one, where they find it.
func (c Cluster) Endpoint() string {
	if c.Spec.Size == 1 {
		return fmt.Sprintf("%s:%d", c.masterHost(), protocol.RedisPort)
	}
	return fmt.Sprintf("%s:%d", c.SentinelHost(), protocol.SentinelPort)
}

// Identity returns the labels of a component, which is Redis or Sentinel.
func (c Cluster) Identity(component string) labels.Identity {
	// It has no part-of label, or a legacy cluster named "redis" would select these pods too.
	selector := map[string]string{
		labels.Name:       Redis,
		labels.Instance:   c.Name,
		labels.Component:  component,
		labels.Controller: Redis,
	}
	if c.LegacySelector {
		// These are the predecessor's labels that a resource's own labels could not override.
		selector = map[string]string{
			labels.PartOf:    "redis-cluster",
			labels.Name:      c.Name,
			labels.Component: component,
		}
	}
	return labels.Identity{Controller: Redis, Parent: c, Selector: selector}
}

// IsLegacySelector reports whether a selector is the predecessor's, or was made like it.
func IsLegacySelector(selector map[string]string) bool {
	return selector[labels.PartOf] != ""
}

// Secrets returns the builder of the cluster's Secrets.
func (c Cluster) Secrets() children.Secrets {
	secrets := children.Secrets{Identity: c.Identity(Redis), Prefix: "redis", Host: c.masterHost()}
	if c.Spec.Size > 1 {
		secrets.SentinelHost = c.SentinelHost()
	}
	return secrets
}

// DisruptionBudgets returns budgets that let a drain take one member and one Sentinel at a time.
func (c Cluster) DisruptionBudgets() (members, sentinels *policyv1.PodDisruptionBudget) {
	members = workload.PodDisruptionBudget(c.Identity(Redis), c.RedisName())
	sentinels = workload.PodDisruptionBudget(c.Identity(Sentinel), c.SentinelName())
	return members, sentinels
}

// PredecessorConfigMaps names the ConfigMaps that only the predecessor's pods mount.
func (c Cluster) PredecessorConfigMaps() []string {
	return []string{c.SentinelName(), "redis-sentinel-readiness-" + c.Name, "redisr-s-" + c.Name}
}
