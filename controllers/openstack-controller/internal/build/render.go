package build

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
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

// DatabaseName is the name of a new database, and of its user. On an outside server it
// includes the namespace, since other clouds may be there too.
func DatabaseName(cloud *v1alpha1.OpenStack, database service.Database) string {
	name := strings.ReplaceAll(database.Name, "-", "_")
	if cloud.Spec.Database.External == nil {
		return name
	}
	// MySQL allows a user's name 32 characters.
	const room = 20
	if len(cloud.Namespace) > room {
		return cloud.Namespace[:room-10] + Digest(cloud.Namespace) + "_" + name
	}
	return cloud.Namespace + "_" + name
}

// TransportURL leads to one of the cloud's own brokers.
func TransportURL(cloud *v1alpha1.OpenStack, broker, username, password string) string {
	host := fmt.Sprintf("%s:%d", service.Context{Cloud: cloud}.Host("rabbitmq-"+broker), AMQPPort)
	return (&url.URL{Scheme: "rabbit", User: url.UserPassword(username, password), Host: host, Path: "/"}).String()
}

// Render returns what the controller applies for a new cloud in an empty namespace,
// leaving out the Secrets that hold only generated passwords and keys.
func Render(cloud *v1alpha1.OpenStack) (objects []client.Object) {
	services := service.Wanted(&cloud.Spec)
	if slices.ContainsFunc(services, func(s *service.Service) bool { return len(s.Needs.Databases) > 0 }) && cloud.Spec.Database.External == nil {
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
	s.Image = cmp.Or(c.Section.Image, DefaultImage(s.ImageKey()))
	c.Password, c.AdminPassword, c.TransportURL = Placeholder, Placeholder, Placeholder
	for _, each := range s.Needs.Databases {
		name := DatabaseName(c.Cloud, each)
		c.DatabaseURLs = append(c.DatabaseURLs, database.Account{Address: DatabaseAddress(c.Cloud), User: name, Password: Placeholder, Database: name}.URL())
	}
	if c.Cloud.Spec.Nova != nil {
		c.Notifications = Placeholder
	}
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
	if s.Needs.Broker != "" && c.Cloud.Spec.Messaging.URLSecretRef == nil {
		c.TransportURL = TransportURL(c.Cloud, s.Needs.Broker, s.Needs.Broker, Placeholder)
		objects = append(objects, s.Broker())
	}
	if c.Section.Storage != nil {
		objects = append(objects, s.Claim().PersistentVolumeClaim)
	}
	objects = append(append(objects, s.Configs()...), s.Services()...)
	if c.Section.Ingress != nil {
		objects = append(objects, s.Ingress())
	}
	for _, step := range s.StepsOf(*c, service.Always, service.Install) {
		objects = append(objects, s.Job(step))
	}
	for _, process := range s.Processes {
		objects = append(objects, s.Workload(process))
	}
	return slices.Concat(objects, s.Companions(), s.Monitors(), renderBackups(s))
}

func renderBackups(s Service) (objects []client.Object) {
	cloud, keys := s.Context.Cloud, s.LastingSecrets(s.Context, nil)
	for _, each := range s.Needs.Databases {
		b := Backup{cloud, cmp.Or(cloud.Spec.BackupPods.Image, DefaultImage(BackupName)), each.Name, DatabaseAddress(cloud), 0}
		if restore := cloud.Spec.Restore; restore != nil {
			if location, err := backup.ParseLocation(restore.URL); err == nil {
				objects = append(objects, b.Restore(location))
			}
		}
		if plan, _ := s.BackupPlan(&cloud.Spec, each); plan != nil {
			objects = append(objects, b.CronJob(*plan, keys))
		}
		keys = nil
	}
	return objects
}
