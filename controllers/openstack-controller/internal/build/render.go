package build

import (
	"cmp"
	"fmt"
	"net"
	"net/url"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Placeholder stands for every secret in what Render returns.
const Placeholder = "PLACEHOLDER"

// DatabaseAddress is the host and port of the server that the cloud's spec names or implies.
func DatabaseAddress(cloud *v1alpha1.OpenStack) string {
	if external := cloud.Spec.Database.External; external != nil {
		return net.JoinHostPort(external.Host, fmt.Sprint(cmp.Or(external.Port, MariaDBPort)))
	}
	return fmt.Sprintf("%s:%d", service.Context{Cloud: cloud}.Host(MariaDBName), MariaDBPort)
}

// DatabaseName is the name of a new database of the service, and of its user. On an
// outside server it includes the namespace, since other clouds may be there too.
func (s Service) DatabaseName() string {
	cloud := s.Context.Cloud
	if cloud.Spec.Database.External == nil {
		return s.Name
	}
	// MySQL allows a user's name 32 characters.
	const room = 20
	if len(cloud.Namespace) > room {
		return cloud.Namespace[:room-10] + Digest(cloud.Namespace) + "_" + s.Name
	}
	return cloud.Namespace + "_" + s.Name
}

// TransportURL leads to the service's own broker.
func (s Service) TransportURL(username, password string) string {
	host := fmt.Sprintf("%s:%d", s.Context.Host("rabbitmq-"+s.Name), AMQPPort)
	return (&url.URL{Scheme: "rabbit", User: url.UserPassword(username, password), Host: host, Path: "/"}).String()
}

// Render returns what the controller applies for a new cloud in an empty namespace,
// leaving out the Secrets that hold only generated passwords and keys.
func Render(cloud *v1alpha1.OpenStack) (objects []client.Object) {
	services := service.Wanted(&cloud.Spec)
	if len(services) > 0 && cloud.Spec.Database.External == nil {
		server := MariaDB{cloud, cmp.Or(cloud.Spec.Database.Image, DefaultImage(MariaDBName)), Placeholder}
		objects = append(objects, server.Claim().PersistentVolumeClaim, server.Config(), server.Service(), server.StatefulSet())
	}
	for _, description := range services {
		objects = append(objects, render(NewService(cloud, description))...)
	}
	if cloud.Spec.Monitoring.On() {
		objects = append(objects, CloudMonitoring(cloud).PrometheusRule(cloud.Spec.Monitoring.Labels))
	}
	return objects
}

func render(s Service) (objects []client.Object) {
	c := &s.Context
	s.Image = cmp.Or(c.Section.Image, DefaultImage(s.Name))
	c.Password, c.AdminPassword, c.TransportURL = Placeholder, Placeholder, Placeholder
	c.DatabaseURL = database.Account{Address: DatabaseAddress(c.Cloud), User: s.DatabaseName(), Password: Placeholder, Database: s.DatabaseName()}.URL()
	for _, key := range s.Keys {
		c.Keys[key.Secret] = Placeholder
	}
	if c.Section.SentryDSN != "" {
		c.Section.SentryDSN = Placeholder
	}

	if s.Service == service.Keystone {
		objects = append(objects, s.Admin())
	}
	if cache := s.Cache(); cache != nil {
		objects = append(objects, cache)
	}
	if s.Needs.Messaging && c.Cloud.Spec.Messaging.URLSecretRef == nil {
		c.TransportURL = s.TransportURL(s.Name, Placeholder)
		objects = append(objects, s.Broker())
	}
	if c.Section.Storage != nil {
		objects = append(objects, s.Claim().PersistentVolumeClaim)
	}
	objects = append(append(objects, s.Config()), s.Network()...)
	if s.Steps != nil {
		for _, step := range s.Steps(*c) {
			objects = append(objects, s.Job(step))
		}
	}
	return append(objects, s.Workloads()...)
}
