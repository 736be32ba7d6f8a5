package service

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// This file answers what the cloud's status.layout means for a service.

const (
	// AuthorityName names the Secret with the controller's certificate authority, and the ConfigMap with the
	// certificates that the cloud's clients trust.
	AuthorityName = "openstack-ca"
	// AuthorityFolder is where pods have that ConfigMap. It is also in python/flotilla_trust.py.
	AuthorityFolder = "/etc/flotilla/ca"
	// AuthorityFile is its one file.
	AuthorityFile = AuthorityFolder + "/ca.crt"

	// ServerFolder is where a server has its own certificate.
	ServerFolder = "/etc/flotilla/server"
	// CertificateFile is that certificate.
	CertificateFile = ServerFolder + "/tls.crt"
	// KeyFile is its key.
	KeyFile = ServerFolder + "/tls.key"

	// SharedBroker names the Rabbitmq that serves the whole cloud.
	SharedBroker = "openstack"
)

// ServesTLS reports whether the cloud's servers accept TLS.
func (c Context) ServesTLS() bool {
	return c.Cloud.Status.Layout.TLS == v1alpha1.TLSOffered || c.UsesTLS()
}

// UsesTLS reports whether the cloud's clients connect with TLS.
func (c Context) UsesTLS() bool {
	return c.Cloud.Status.Layout.TLS == v1alpha1.TLSUsed || c.RequiresTLS()
}

// RequiresTLS reports whether the cloud's servers refuse connections without TLS.
func (c Context) RequiresTLS() bool { return c.Cloud.Status.Layout.TLS == v1alpha1.TLSRequired }

// HighlyAvailable reports whether the cloud runs several of everything.
func (c Context) HighlyAvailable() bool { return c.Cloud.Status.Layout.HighAvailability }

// HasSharedBroker reports whether the services use SharedBroker.
func (c Context) HasSharedBroker() bool {
	return c.Cloud.Status.Layout.SharedBroker && c.Cloud.Spec.Messaging.URLSecretRef == nil
}

// ServerSecret names the Secret with the certificate of a service, the database or the broker.
func ServerSecret(server string) string { return server + "-internal-tls" }

// ServerNames returns all names by which pods reach some Services.
func (c Context) ServerNames(serviceNames ...string) []string {
	var names []string
	for _, name := range serviceNames {
		inNamespace := name + "." + c.Cloud.Namespace
		names = append(names, c.Host(name), inNamespace+".svc", inNamespace, name)
	}
	return names
}

// UserText returns all configuration that the user has written for the service, without its comments.
func (c Context) UserText() string {
	parts := []string{c.settings().String()}
	for _, name := range slices.Sorted(maps.Keys(c.UserFiles)) {
		parts = append(parts, c.UserFiles[name])
	}
	if ceilometer := c.Cloud.Spec.Ceilometer; ceilometer != nil {
		parts = append(parts, ceilometer.Transports...)
	}
	return comment.ReplaceAllString(strings.Join(parts, "\n"), "")
}

var (
	comment = regexp.MustCompile(`(?m)^\s*[#;].*$`)
	// urlParts matches the scheme, the host and the rest of a URL.
	urlParts = regexp.MustCompile(`([a-z+]+)://(?:\S*@)?([a-z0-9.-]+)(\S*)`)

	metadataHost    = regexp.MustCompile(`nova_metadata_host\s*[=:]\s*"?([a-z0-9.-]+)`)
	metadataOverTLS = regexp.MustCompile(`nova_metadata_protocol\s*[=:]\s*"?https`)
)

// userURL is a URL in the user's configuration that leads to a Service in the cloud's namespace.
type userURL struct {
	scheme, service, rest string
}

func (c Context) userURLs() []userURL {
	var urls []userURL
	for _, match := range urlParts.FindAllStringSubmatch(c.UserText(), -1) {
		if name := c.serviceNamed(match[2]); name != "" {
			urls = append(urls, userURL{scheme: match[1], service: name, rest: match[3]})
		}
	}
	return urls
}

// serviceNamed returns the Service in the cloud's namespace that a host stands for, or "".
func (c Context) serviceNamed(host string) string {
	host = strings.TrimSuffix(host, ".")
	name, _, _ := strings.Cut(host, ".")
	if !slices.Contains(c.ServerNames(name), host) {
		return ""
	}
	return name
}

// UserNamesOwnBroker reports whether the user's configuration connects to a broker that serves only one service.
func (c Context) UserNamesOwnBroker() bool {
	for _, url := range c.userURLs() {
		isHost := func(s *Service) bool { return s.Needs.Broker != "" && url.service == BrokerServiceName(s.Needs.Broker) }
		if slices.ContainsFunc(All, isHost) {
			return true
		}
	}
	return false
}

// UserConnectsInPlain reports whether the user's configuration connects to one of the cloud's servers without TLS.
func (c Context) UserConnectsInPlain() bool {
	for _, url := range c.userURLs() {
		plainAPI := url.scheme == "http" && isAPIService(url.service)
		plainDatabase := url.service == "mariadb" && !strings.Contains(url.rest, "ssl_ca=")
		plainBroker := url.service == BrokerServiceName(SharedBroker) && !strings.Contains(url.rest, "ssl=")
		if plainAPI || plainDatabase || plainBroker {
			return true
		}
	}

	// Neutron's metadata agent is the one client that takes no URL.
	host := metadataHost.FindStringSubmatch(c.UserText())
	return host != nil && c.serviceNamed(host[1]) == novaMetadata && !metadataOverTLS.MatchString(c.UserText())
}

func isAPIService(name string) bool {
	return slices.ContainsFunc(All, func(s *Service) bool { return slices.Contains(s.APIServices(), name) })
}

// APIServices returns the names of the service's Kubernetes Services that speak HTTP.
func (s *Service) APIServices() []string {
	var names []string
	for _, process := range s.Processes {
		if process.SpeaksHTTP() {
			names = append(names, process.ServiceName())
		}
	}
	return names
}
