package plan

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Placeholder stands for every secret value in what Preview returns.
const Placeholder = "PLACEHOLDER"

// Preview returns the objects of all plans for a cloud in an empty namespace, in the order in which they
// are applied. It goes past the actions that would wait. Secrets that only hold generated passwords, keys
// or certificates are in no plan, and so are left out.
func Preview(cloud *v1alpha1.OpenStack) []client.Object {
	cloud = cloud.DeepCopy()
	cloud.Status = v1alpha1.OpenStackStatus{}
	images := DefaultImages()
	backupImage := BackupImage(cloud, images)

	cloud.Status.Layout = NewLayout(cloud, allWithPlaceholders(cloud))
	// The URLs in these follow from the layout.
	services := allWithPlaceholders(cloud)
	databases := AllDatabases(services)

	var objects []client.Object
	if cloud.Spec.Database.External == nil && len(ServerClients(services)) > 0 {
		image := cmp.Or(cloud.Spec.Database.Image, images[mariadb.Name])
		server := mariadb.Server{Cloud: cloud, Image: image, AgentImage: images[mariadb.AgentName], RootPassword: Placeholder}
		var members []mariadb.Member
		for _, name := range server.Members() {
			members = append(members, mariadb.Member{Name: name, Set: &appsv1.StatefulSet{}})
		}
		objects = append(objects, DatabaseServer(server, members).Objects()...)
	}
	if NeedsSharedBroker(services) {
		objects = append(objects, build.SharedBroker(cloud))
	}

	emptyLedger := NewLedger(cloud, nil, nil)
	for _, db := range databases {
		if restore := Restore(db, emptyLedger, backupImage); restore.Action == LoadBackup {
			objects = append(objects, restore.Job)
		}
	}

	for _, s := range services {
		objects = append(objects, Prepare(s).Objects()...)
		for _, planned := range Rollout(s) {
			objects = append(objects, planned.Action.Objects()...)
		}
	}

	for _, db := range databases {
		if planned := Backup(db, backupImage); planned != nil && planned.Invalid == nil {
			objects = append(objects, planned.CronJob)
		}
	}

	if settings := cloud.Spec.Monitoring; settings.On() {
		objects = append(objects, build.CloudMonitoring(cloud).PrometheusRule(settings.Labels))
	}
	return objects
}

func allWithPlaceholders(cloud *v1alpha1.OpenStack) []*Service {
	var services []*Service
	for _, description := range service.Wanted(&cloud.Spec) {
		services = append(services, WithPlaceholders(cloud, description))
	}
	return services
}

// WithPlaceholders returns a service as it would be observed in an empty namespace once its credentials
// exist, but with Placeholder for each of them.
func WithPlaceholders(cloud *v1alpha1.OpenStack, description *service.Service) *Service {
	s := NewService(cloud, description, &v1alpha1.ServiceStatus{Name: description.Name})
	c := &s.Context
	s.Image = cmp.Or(c.Section.Image, s.DefaultImage())
	c.Authority = Placeholder

	for _, db := range s.Databases {
		db.Login = mariadb.Login{Account: mariadb.NewAccount(*c, db.Database, Placeholder), Managed: true}
		c.DatabaseURLs = append(c.DatabaseURLs, db.Login.Account.URL())
	}
	for _, key := range s.Keys {
		c.Keys[key.Secret] = Placeholder
	}
	c.Password = Placeholder
	c.AdminPassword = Placeholder

	c.TransportURL = Placeholder
	if broker := s.Needs.Broker; broker != "" && cloud.Spec.Messaging.URLSecretRef == nil {
		c.TransportURL = c.BrokerURL(broker, broker, Placeholder)
	}
	if s.NotificationsBroker(&cloud.Spec) != "" {
		c.NotificationsURL = Placeholder
	}
	if c.Section.SentryDSN != "" {
		c.Section.SentryDSN = Placeholder
	}
	return s
}
