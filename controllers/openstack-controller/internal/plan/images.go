package plan

import (
	"cmp"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// DefaultImages returns the built-in image of everything that a cloud runs itself, by the image's name
// in flags and in status.
func DefaultImages() map[string]string {
	images := map[string]string{
		mariadb.Name:      mariadb.DefaultImage,
		mariadb.AgentName: mariadb.DefaultAgentImage(),
		build.BackupName:  build.DefaultBackupImage(),
	}
	for _, s := range service.All {
		images[s.ImageKey()] = s.DefaultImage()
	}
	return images
}

// BackupImage returns the image that backs up and restores. Unlike the other defaults, it is not kept
// in status: its program is part of the controller, and must be of the same release. Only Jobs run it,
// so a change restarts nothing.
func BackupImage(cloud *v1alpha1.OpenStack, defaults map[string]string) string {
	return cmp.Or(cloud.Spec.BackupPods.Image, defaults[build.BackupName])
}
