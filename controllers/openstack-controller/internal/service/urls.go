package service

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// This file builds every URL of an API or a broker, and so alone decides which of them use TLS.

const (
	// APIPort is the port of an API's Service. URLs leave it out, since it is the default of their scheme.
	APIPort = 80
	// AMQPPort is where a broker listens.
	AMQPPort = 5672
)

// Host returns the full name of a Service in the cloud's namespace.
func (c Context) Host(serviceName string) string {
	domain := cmp.Or(c.Cloud.Spec.ClusterDomain, "cluster.local")
	return fmt.Sprintf("%s.%s.svc.%s", serviceName, c.Cloud.Namespace, domain)
}

// Address returns the full name of a Service, with a port.
func (c Context) Address(serviceName string, port int) string {
	return net.JoinHostPort(c.Host(serviceName), strconv.Itoa(port))
}

// inClusterURL returns the URL of an API that is reached without an Ingress.
func inClusterURL(host string) string { return "http://" + host }

// InternalURL returns the URL at which pods reach a Service.
func (c Context) InternalURL(serviceName string) string { return inClusterURL(c.Host(serviceName)) }

// PublicURL returns the URL at which users reach one of the service's own Services.
func (c Context) PublicURL(serviceName string) string {
	if c.Section.PublicURL != "" {
		return c.Section.PublicURL
	}
	if hosts := c.Section.Hosts[serviceName]; len(hosts) > 0 {
		return "https://" + string(hosts[0])
	}
	return c.InternalURL(serviceName)
}

// AuthURL returns the URL at which pods log in.
func (c Context) AuthURL() string { return c.InternalURL(keystoneName) + "/v3" }

// PublicAuthURL returns the URL at which users log in. The cloud must have Keystone.
func (c Context) PublicAuthURL() string {
	c.Section = keystoneSection(&c.Cloud.Spec)

	// The user can give keystone.publicURL with the version or without.
	base := strings.TrimSuffix(c.PublicURL(keystoneName), "/")
	base = strings.TrimSuffix(base, "/v3")
	return base + "/v3"
}

// BrokerServiceName returns the name of the Service of a Rabbitmq.
func BrokerServiceName(broker string) string { return "rabbitmq-" + broker }

// BrokerURL returns the oslo.messaging URL of one of the cloud's own brokers.
func (c Context) BrokerURL(broker, username, password string) string {
	transport := url.URL{
		Scheme: "rabbit",
		User:   url.UserPassword(username, password),
		Host:   c.Address(BrokerServiceName(broker), AMQPPort),
		Path:   "/",
	}
	return transport.String()
}

// BrokerPodURL returns the URL at which the controller reaches the pod of a broker.
func BrokerPodURL(podIP string) string {
	return "amqp://" + net.JoinHostPort(podIP, strconv.Itoa(AMQPPort))
}
