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

// The ports of Services, without TLS and with it. URLs leave out those of an API, which are their schemes' defaults.
const (
	HTTPPort  = 80
	HTTPSPort = 443
	AMQPPort  = 5672
	AMQPSPort = 5671
)

func (c Context) clusterDomain() string {
	return string(cmp.Or(c.Cloud.Spec.ClusterDomain, "cluster.local"))
}

// ServiceDomain ends the names of the Services in the cloud's namespace.
func (c Context) ServiceDomain() string {
	return fmt.Sprintf(".%s.svc.%s", c.Cloud.Namespace, c.clusterDomain())
}

// PodDomain is ServiceDomain for pods, whose names begin with their address.
func (c Context) PodDomain() string {
	return fmt.Sprintf(".%s.pod.%s", c.Cloud.Namespace, c.clusterDomain())
}

// Host returns the full name of a Service in the cloud's namespace.
func (c Context) Host(serviceName string) string { return serviceName + c.ServiceDomain() }

// Address returns the full name of a Service, with a port.
func (c Context) Address(serviceName string, port int) string {
	return net.JoinHostPort(c.Host(serviceName), strconv.Itoa(port))
}

// Scheme returns the scheme with which pods reach an API.
func (c Context) Scheme() string {
	if c.UsesTLS() {
		return "https"
	}
	return "http"
}

// APIPort returns the port at which pods reach the Service of an API.
func (c Context) APIPort() int32 {
	if c.UsesTLS() {
		return HTTPSPort
	}
	return HTTPPort
}

// InternalURL returns the URL at which pods reach a Service.
func (c Context) InternalURL(serviceName string) string {
	return c.Scheme() + "://" + c.Host(serviceName)
}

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

// SharedBrokerAddress returns the host and port at which pods reach the shared broker.
func (c Context) SharedBrokerAddress() string {
	if c.UsesTLS() {
		return c.Address(BrokerServiceName(SharedBroker), AMQPSPort)
	}
	return c.Address(BrokerServiceName(SharedBroker), AMQPPort)
}

// BrokerURL returns the oslo.messaging URL for a Needs.Broker. That names a virtual host of the shared broker, or
// else a Rabbitmq.
func (c Context) BrokerURL(broker, username, password string) string {
	transport := url.URL{
		Scheme: "rabbit",
		User:   url.UserPassword(username, password),
		Host:   c.Address(BrokerServiceName(broker), AMQPPort),
		Path:   "/",
	}
	if !c.HasSharedBroker() {
		return transport.String()
	}

	transport.Host = c.SharedBrokerAddress()
	transport.Path += broker
	// In the URL, the options go along into Nova's cell mappings, and do not affect the user's other transports.
	// One node has quorum queues too, because a queue's type cannot change when more nodes come.
	transport.RawQuery = "rabbit_quorum_queue=true&rabbit_transient_quorum_queue=true"
	if c.UsesTLS() {
		transport.RawQuery += "&ssl=true&ssl_ca_file=" + AuthorityFile
	}
	return transport.String()
}
