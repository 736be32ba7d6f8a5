package service

import (
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const cinderState = "/var/lib/cinder"

var cinder = &Service{
	Name:       "cinder",
	Section:    func(spec *v1alpha1.OpenStackSpec) *Section { return apiSection("cinder", spec.Cinder) },
	Needs:      Needs{Databases: oneDatabase("cinder", 10), Cache: true, Broker: "cinder", User: true},
	After:      []string{Ceph.Name},
	ConfigFile: "cinder.conf",
	Configure: func(c Context) oslo.File {
		return oslo.File{
			"DEFAULT": {
				"state_path": cinderState, "api_paste_config": "/etc/cinder/api-paste.ini",
				"enabled_backends": "ceph", "glance_catalog_info": "image::internalURL",
			},
			"ceph": {
				"volume_driver": "cinder.volume.drivers.rbd.RBDDriver", "volume_backend_name": "ceph",
				"rbd_ceph_conf": "/etc/ceph/ceph.conf", "rbd_pool": "volumes", "rbd_user": cephUser, "rados_connect_timeout": "10",
			},
			"service_user": c.serviceToken("cinder"),
			"nova":         c.login("cinder").With(oslo.Section{"interface": "internal"}),
			"barbican":     c.keyManager(),
			"oslo_policy":  standardRoles(),
			// With Ceph, its privileged helper only reads the pod's own files, and so needs no privilege.
			"cinder_sys_admin": {"capabilities": "", "helper_command": "privsep-helper --config-file /etc/cinder/cinder.conf"},
		}
	},
	// By default, locks are files that each pod has for itself.
	Safeguards: oslo.File{"coordination": {"backend_url": "mysql://"}},
	Patches:    []string{"flotilla_locks"},
	Files:      func(Context) map[string]string { return map[string]string{"rootwrap.conf": rootwrap("cinder")} },
	Mounts:     func(Context) []Mount { return []Mount{cephMount(), {"state", cinderState, scratchVolume()}} },
	Steps: steps(
		upgradeCheck("cinder-status"),
		Step{Name: "db-sync", Command: []string{"cinder-manage", "db", "sync"}},
		Step{Name: "data-migrations", Command: []string{"cinder-manage", "db", "online_data_migrations"}, When: AfterRollout},
	),
	Repins: true,
	Processes: []Process{
		{Name: "cinder-api", Service: "cinder", Port: 8776, WSGI: "cinder.wsgi.api", Health: "/healthcheck", Wave: 1},
		{Name: "cinder-scheduler", Command: command("cinder-scheduler"), Reports: true},
		// Two of one name would undo each other's work.
		{Name: "cinder-volume", Command: command("cinder-volume"), Single: true, GraceSeconds: 300, Reports: true},
	},
	// Clients look for the first type, and Nova and Glance for the second.
	Catalog: []Entry{
		{Name: "cinder", Type: "block-storage", Address: "cinder", Path: "/v3/$(project_id)s"},
		{Name: "cinderv3", Type: "volumev3", Address: "cinder", Path: "/v3/$(project_id)s"},
	},
	Proof: "/v3/$(project_id)s/volumes?limit=1",
	Roll:  []string{"/v3/$(project_id)s/os-services"},
}
