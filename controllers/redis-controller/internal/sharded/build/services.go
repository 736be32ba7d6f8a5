package build

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

var (
	clientPort = workload.Port("client", protocol.RedisPort)
	gossipPort = workload.Port("gossip", protocol.BusPort)
	peerPort   = workload.Port("peer", protocol.PeerPort)
)

// ClientService returns the Service through which clients find the cluster. They then connect to the pods themselves.
func (c Cluster) ClientService() *corev1.Service {
	service := workload.Service(c.Identity(), c.ServiceName(), clientPort)
	if c.HasExporter() {
		service.Spec.Ports = append(service.Spec.Ports, servicePort(c.metricsPort()))
	}
	return service
}

// MembersService returns the headless Service of all pods.
func (c Cluster) MembersService() *corev1.Service {
	return workload.HeadlessService(c.Identity(), c.MembersServiceName(), clientPort)
}

// ShardService returns the headless Service of one shard's pods.
func (c Cluster) ShardService(shard int) *corev1.Service {
	service := workload.HeadlessService(c.ShardIdentity(shard), c.shardServiceName(shard), clientPort)
	service.Spec.Ports = append(service.Spec.Ports, servicePort(gossipPort))
	return service
}

func servicePort(port corev1.ContainerPort) corev1.ServicePort {
	return corev1.ServicePort{
		Name:       port.Name,
		Port:       port.ContainerPort,
		Protocol:   corev1.ProtocolTCP,
		TargetPort: intstr.FromString(port.Name),
	}
}

// PodDomain is the domain in which the cluster's DNS resolves the address of any pod of the namespace.
func (c Cluster) PodDomain() string {
	return c.Namespace + ".pod"
}

// RequiredHostNames returns the names by which clients reach the servers, and which a certificate must have.
func (c Cluster) RequiredHostNames() []string {
	names := []string{c.Host(), "*." + c.PodDomain()}
	if c.Spec.TLS != nil {
		names = append(names, c.Spec.TLS.DNSNames...)
	}
	return names
}

// IssuedHostNames adds the other spellings that clients use, for a certificate that the controller issues.
func (c Cluster) IssuedHostNames() []string {
	service := c.ServiceName()
	// Clients use localhost with kubectl port-forward.
	return append(c.RequiredHostNames(), service, service+"."+c.Namespace, c.Host()+".cluster.local", "localhost")
}
