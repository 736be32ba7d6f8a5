package service

import (
	"errors"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var glance = &Service{
	Name: "glance",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		if spec.Glance == nil {
			return nil
		}
		section := apiSection("glance", &spec.Glance.APIService)
		if spec.Glance.Storage.On() {
			section.Storage = &spec.Glance.Storage
		}
		return section
	},
	Needs:      Needs{Databases: oneDatabase("glance", 15), Cache: true, User: true},
	ConfigFile: "glance-api.conf",
	Configure: func(c Context) oslo.File {
		file := oslo.File{
			"paste_deploy":            {"flavor": "keystone", "config_file": "/usr/share/glance-common/glance-api-paste.ini"},
			"os_glance_staging_store": {"filesystem_store_datadir": "/var/lib/glance/staging"},
			"os_glance_tasks_store":   {"filesystem_store_datadir": "/var/lib/glance/tasks"},
			"barbican":                c.keyManager(),
		}
		if c.Section.Storage == nil {
			return file
		}
		return file.With(oslo.File{
			"DEFAULT":      {"enabled_backends": "file:file"},
			"glance_store": {"default_backend": "file"},
			"file":         {"filesystem_store_datadir": "/var/lib/glance/images"},
		})
	},
	// With web-download, any project could have Glance fetch an address inside the cluster, and read the answer.
	Safeguards: oslo.File{"DEFAULT": {"enabled_import_methods": "[glance-direct,copy-image]"}},
	// Left with no store, Glance would put the images on the pod's scratch space.
	Check: func(c Context, file string) error {
		backends, _ := oslo.Lookup(file, "DEFAULT", "enabled_backends")
		store, _ := oslo.Lookup(file, "glance_store", "default_store")
		if c.Section.Storage == nil && backends+store == "" {
			return errors.New("storage.enabled is false, and no other store is named; set enabled_backends in settings, or in Secret glance-config")
		}
		return nil
	},
	Mounts: func(c Context) []Mount {
		data := scratchVolume()
		if c.Section.Storage != nil {
			data = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "glance"}}
		}
		return []Mount{cephMount(), {"data", "/var/lib/glance", data}}
	},
	Steps: steps(
		upgradeCheck("glance-status"),
		Step{Name: "db-sync", Command: []string{"glance-manage", "db_sync"}, When: Install},
		Step{Name: "db-expand", Command: []string{"glance-manage", "db", "expand"}, When: BeforeRollout},
		Step{Name: "db-migrate", Command: []string{"glance-manage", "db", "migrate"}, When: BeforeRollout},
		Step{Name: "db-contract", Command: []string{"glance-manage", "db", "contract"}, When: AfterRollout},
		// Without the folder it loads nothing, and succeeds.
		Step{Name: "metadefs", Command: []string{"glance-manage", "db_load_metadefs", "/usr/share/glance-common/metadefs"}},
	),
	Processes: []Process{{
		Name: "glance", Port: 9292, WSGI: "/usr/bin/glance-wsgi-api", Threads: 8, Health: "/healthcheck", GraceSeconds: 300,
		// uWSGI holds a chunk whole, and by default refuses those of 1 MiB, which Nova sends.
		Command: command("--chunked-input-limit", strconv.Itoa(128<<20), "--chunked-input-timeout", "600"),
		// An import has to go on in the pod that staged the image.
		Env: []corev1.EnvVar{
			fromPod("POD_IP", "status.podIP"),
			{Name: "OS_DEFAULT__WORKER_SELF_REFERENCE_URL", Value: "http://$(POD_IP):9292"},
		},
	}},
	Catalog: []Entry{{Name: "glance", Type: "image", Address: "glance"}},
	Proof:   "/v2/images?limit=1",
	Uploads: true,
}
