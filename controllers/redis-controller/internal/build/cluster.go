// Package build turns a RedisCluster into its children.
package build

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The names of containers. Redis also names the controller.
const (
	Redis    = "redis"
	Sentinel = "sentinel"
	Exporter = "redis-exporter"
	Agent    = "agent"
)

// The values of v1beta1.RoleLabel.
const (
	Master  = "master"
	Replica = "replica"
)

// Predecessor is the operator that ran these clusters before.
const Predecessor = "redis-operator"

var (
	redisPort    = workload.Port(Redis, settings.RedisPort)
	sentinelPort = workload.Port(Sentinel, settings.SentinelPort)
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

// SentinelName does so for the Sentinels.
func (c Cluster) SentinelName() string { return "redis-sentinel-" + c.Name }

// SecretName names the Secret with the agents' settings.
func (c Cluster) SecretName() string { return "redis-settings-" + c.Name }

func (c Cluster) headlessSentinelName() string { return "redis-sentinel-headless-" + c.Name }

// Host is the name of the Sentinels' Service in DNS.
func (c Cluster) Host() string { return c.SentinelName() + "." + c.Namespace + ".svc" }

// Endpoint is where clients ask for the master.
func (c Cluster) Endpoint() string { return fmt.Sprintf("%s:%d", c.Host(), settings.SentinelPort) }

// Identity labels the pods of Redis or Sentinel.
func (c Cluster) Identity(component string) labels.Identity {
	// Without the part-of label, or a legacy cluster named "redis" would select these pods too.
	selector := map[string]string{
		labels.Name: Redis, labels.Instance: c.Name, labels.Component: component, labels.Controller: Redis,
	}
	if c.LegacySelector {
		// Those of the predecessor's labels that a resource's own could not override.
		selector = map[string]string{labels.PartOf: "redis-cluster", labels.Name: c.Name, labels.Component: component}
	}
	return labels.Identity{Controller: Redis, Parent: c, Selector: selector}
}

// IsLegacySelector reports whether a selector is the predecessor's, or made like it.
func IsLegacySelector(selector map[string]string) bool { return selector[labels.PartOf] != "" }

// Secret holds what the agents are to do.
func (c Cluster) Secret(s settings.Settings) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: c.Identity(Redis).Meta(c.SecretName()), Data: map[string][]byte{settings.File: s.Encode()}}
}

// Services returns the Services, the one for asking Sentinel first.
func (c Cluster) Services() []*corev1.Service {
	members, sentinels := c.Identity(Redis), c.Identity(Sentinel)
	byRole := func(name, role string) *corev1.Service {
		service := workload.Service(members, name+c.Name, redisPort)
		service.Spec.Selector[v1beta1.RoleLabel] = role
		return service
	}
	master := byRole("redis-master-", Master)
	// The label says more than readiness, which lags behind a promotion.
	master.Spec.PublishNotReadyAddresses = true
	services := []*corev1.Service{
		workload.Service(sentinels, c.SentinelName(), sentinelPort),
		workload.HeadlessService(sentinels, c.headlessSentinelName(), sentinelPort),
		workload.HeadlessService(members, c.RedisName(), redisPort),
		master,
		byRole("redis-replicas-", Replica),
	}
	for _, service := range services {
		// By number, which also holds for the predecessor's pods, whatever they call it.
		service.Spec.Ports[0].TargetPort = intstr.FromInt32(service.Spec.Ports[0].Port)
	}
	return services
}

// Budgets let a drain take one member and one Sentinel at a time.
func (c Cluster) Budgets() (members, sentinels *policyv1.PodDisruptionBudget) {
	return workload.PodDisruptionBudget(c.Identity(Redis), c.RedisName()), workload.PodDisruptionBudget(c.Identity(Sentinel), c.SentinelName())
}

// PredecessorConfigMaps names what only the predecessor's pods mount.
func (c Cluster) PredecessorConfigMaps() []string {
	return []string{c.SentinelName(), "redis-sentinel-readiness-" + c.Name, "redisr-s-" + c.Name}
}
