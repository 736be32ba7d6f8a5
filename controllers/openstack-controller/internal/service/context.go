package service

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Context is all that a service's configuration follows from.
type Context struct {
	Cloud   *v1alpha1.OpenStack
	Section *Section

	// DatabaseURLs has one for each of Service.Databases.
	DatabaseURLs []string
	TransportURL string
	// Notifications is the transport URL of the cloud's Nova, if it has one and the service listens.
	Notifications string
	// Cache lists memcached servers.
	Cache []string
	// Password is that of the service's own user, and AdminPassword that of the cloud's admin.
	Password, AdminPassword string
	// Keys holds the values of Service.Keys, by Secret.
	Keys map[string]string
}

// Region is the name of the cloud's region.
func (c Context) Region() string { return string(cmp.Or(c.Cloud.Spec.Region, "RegionOne")) }

// Admin returns the names of the admin and their project.
func (c Context) Admin() (user, project string) {
	return string(cmp.Or(c.Cloud.Spec.Admin.Username, "admin")), string(cmp.Or(c.Cloud.Spec.Admin.ProjectName, "admin"))
}

// AdminSecret is the name of the Secret that clients log in with.
func (c Context) AdminSecret() string { return c.Cloud.Name + "-admin" }

// Workers is the number of worker processes in a pod.
func (c Context) Workers() string { return fmt.Sprint(cmp.Or(c.Section.Workers, 2)) }

// Host is the full name of a Service in the cloud's namespace.
func (c Context) Host(name string) string {
	return fmt.Sprintf("%s.%s.svc.%s", name, c.Cloud.Namespace, cmp.Or(c.Cloud.Spec.ClusterDomain, "cluster.local"))
}

// InternalURL is where pods reach a Service.
func (c Context) InternalURL(name string) string { return "http://" + c.Host(name) }

// PublicURL is where users reach one of the service's own Services.
func (c Context) PublicURL(name string) string {
	if c.Section.PublicURL != "" {
		return c.Section.PublicURL
	}
	if hosts := c.Section.Hosts[name]; len(hosts) > 0 {
		return "https://" + string(hosts[0])
	}
	return c.InternalURL(name)
}

// AuthURL is where pods log in.
func (c Context) AuthURL() string { return c.InternalURL(keystoneName) + "/v3" }

// PublicAuthURL is where users log in.
func (c Context) PublicAuthURL() string {
	c.Section = keystoneSection(&c.Cloud.Spec)
	return strings.TrimSuffix(strings.TrimSuffix(c.PublicURL(keystoneName), "/"), "/v3") + "/v3"
}

// Trial reports whether the cloud brings its own Open vSwitch, libvirt and Ceph.
func (c Context) Trial() bool { return c.Cloud.Spec.Trial != nil }
