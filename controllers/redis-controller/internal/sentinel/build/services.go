package build

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Services returns the Services that the pods depend on. The first is the one through which clients ask Sentinel.
func (c Cluster) Services() []*corev1.Service {
	return []*corev1.Service{
		withNumberedPort(workload.Service(c.Identity(Sentinel), c.SentinelName(), sentinelPort)),
		withNumberedPort(workload.HeadlessService(c.Identity(Sentinel), c.headlessSentinelName(), sentinelPort)),
		withNumberedPort(workload.HeadlessService(c.Identity(Redis), c.RedisName(), redisPort)),
	}
}

// RoleServices returns the Services that select members by their role.
func (c Cluster) RoleServices() (master, replicas *corev1.Service) {
	master = c.roleService(c.masterName(), Master, c.Spec.Services.Master)
	// The role label says more than readiness does, which lags behind a promotion.
	master.Spec.PublishNotReadyAddresses = true

	// An application that reads from replicas also works with a cluster of one.
	readFrom := Replica
	if c.Spec.Size == 1 {
		readFrom = Master
	}
	return master, c.roleService(c.replicasName(), readFrom, c.Spec.Services.Replicas)
}

// Alias returns a further Service for clients. Its port has no name, so that one which is taken over keeps its own.
func (c Cluster) Alias(alias v1beta1.Alias) *corev1.Service {
	master, replicas := c.RoleServices()
	model := map[string]*corev1.Service{
		v1beta1.AliasMaster:   master,
		v1beta1.AliasReplicas: replicas,
		v1beta1.AliasSentinel: c.Services()[0],
	}[alias.Role]

	port := model.Spec.Ports[0]
	port.Name = ""
	port.Port = cmp.Or(alias.Port, port.Port)

	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: alias.Name, Labels: model.Labels},
		Spec: corev1.ServiceSpec{
			Selector:                 model.Spec.Selector,
			Ports:                    []corev1.ServicePort{port},
			PublishNotReadyAddresses: model.Spec.PublishNotReadyAddresses,
		},
	}
}

// withNumberedPort makes a Service work for the predecessor's pods too, whatever they call the port.
func withNumberedPort(service *corev1.Service) *corev1.Service {
	port := &service.Spec.Ports[0]
	port.TargetPort = intstr.FromInt32(port.Port)
	return service
}

func (c Cluster) roleService(name, role string, given v1beta1.Service) *corev1.Service {
	service := withNumberedPort(workload.Service(c.Identity(Redis), name, redisPort))
	service.Annotations = maps.Clone(given.Annotations)
	service.Spec.Type = given.Type
	service.Spec.Selector[v1beta1.RoleLabel] = role
	return service
}

// HeadlessServiceNames names the Services that list every pod.
func (c Cluster) HeadlessServiceNames() []string {
	return []string{c.RedisName(), c.headlessSentinelName()}
}

// PodDomain is the domain in which the cluster's DNS resolves the address of any pod of the namespace.
func (c Cluster) PodDomain() string {
	return c.Namespace + ".pod"
}

// RequiredHostNames returns the names by which clients reach the servers, and which a certificate must have.
func (c Cluster) RequiredHostNames() []string {
	names := []string{c.masterHost(), c.serviceHost(c.replicasName()), c.SentinelHost(), "*." + c.PodDomain()}
	if c.Spec.TLS != nil {
		names = append(names, c.Spec.TLS.DNSNames...)
	}
	return names
}

// IssuedHostNames adds the other spellings that clients use, for a certificate that the controller issues.
func (c Cluster) IssuedHostNames() []string {
	// Clients use localhost with kubectl port-forward.
	names := append(c.RequiredHostNames(), "*."+c.MembersHost(), "localhost")
	services := []string{c.masterName(), c.replicasName(), c.SentinelName()}
	for _, alias := range c.Spec.Services.Aliases {
		names = append(names, c.serviceHost(alias.Name))
		services = append(services, alias.Name)
	}
	for _, service := range services {
		names = append(names, service, service+"."+c.Namespace, c.serviceHost(service)+".cluster.local")
	}
	return names
}
