package cloud

import (
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// resetServiceStatus leaves one entry in status for each service that the spec asks for, and returns
// those services.
func resetServiceStatus(cloud *v1alpha1.OpenStack) []*plan.Service {
	previous := map[string]v1alpha1.ServiceStatus{}
	for _, status := range cloud.Status.Services {
		previous[status.Name] = status
	}

	wanted := service.Wanted(&cloud.Spec)
	cloud.Status.Services = make([]v1alpha1.ServiceStatus, len(wanted))

	var services []*plan.Service
	for i, description := range wanted {
		s := plan.NewService(cloud, description, &cloud.Status.Services[i])
		*s.Status, s.WasInStatus = previous[s.Name]
		s.Status.Name = s.Name
		services = append(services, s)
	}
	return services
}

// recordURLs puts into status where users reach the services, which depends on the layout.
func recordURLs(cloud *v1alpha1.OpenStack, services []*plan.Service) {
	cloud.Status.Endpoint = ""
	for _, s := range services {
		if s.HasAPI() {
			s.Status.URL = s.Context.PublicURL(s.MainProcess().ServiceName())
		}
		if s.Identity != nil {
			cloud.Status.Endpoint = s.Context.PublicAuthURL()
		}
	}
}

// dropBackupImage removes the backup image from status.images, where the first release recorded it.
// plan.BackupImage says why it is not kept.
func dropBackupImage(cloud *v1alpha1.OpenStack) {
	isBackup := func(image common.Image) bool { return image.Name == build.BackupName }
	cloud.Status.Images = slices.DeleteFunc(cloud.Status.Images, isBackup)
}

// startNewEpoch records that a database has other contents than before: those of a backup, or none. The
// service's steps then run as for a new database. Its backups start another series, so that they do not
// push out those of the earlier contents.
func startNewEpoch(db *plan.Database, restoredFrom string) {
	s := db.Owner
	s.Status.Steps = nil
	s.Status.Populated = false
	if s.Status.Image != "" {
		// An upgrade in progress becomes an installation.
		s.Status.Image = s.Image
	}

	status := db.Status()
	status.Epoch++
	status.RestoredFrom = restoredFrom
	setDatabaseStatus(s.Cloud(), status)
}

// setDatabaseStatus adds or replaces an entry, and keeps the list sorted.
func setDatabaseStatus(cloud *v1alpha1.OpenStack, status v1alpha1.DatabaseStatus) {
	all := slices.DeleteFunc(cloud.Status.Databases, func(other v1alpha1.DatabaseStatus) bool {
		return other.Name == status.Name
	})
	all = append(all, status)
	slices.SortFunc(all, func(a, b v1alpha1.DatabaseStatus) int { return strings.Compare(a.Name, b.Name) })
	cloud.Status.Databases = all
}
