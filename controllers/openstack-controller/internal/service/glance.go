package service

import (
	"errors"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/podspec"
)

const glancePort = 9292

// glance is the image service.
var glance = &Service{
	Name:        "glance",
	RetiredKeys: []string{"dataDir"},
	Section:     glanceSection,
	Needs: Needs{
		Databases: []Database{{Name: "glance", Section: "database", BackupMinute: 15}},
		Cache:     true,
		User:      true,
	},
	ConfigFile: "glance-api.conf",
	Configure:  configureGlance,
	// With web-download, any project could make Glance fetch an address inside the cluster, and read the answer.
	SafeDefaults: oslo.File{"DEFAULT": {"enabled_import_methods": "[glance-direct,copy-image]"}},
	CheckConfig:  checkImageStore,
	Mounts:       glanceMounts,
	Steps: steps(
		upgradeCheck("glance-status"),
		Step{Name: "db-sync", Command: []string{"glance-manage", "db_sync"}, When: Install},
		Step{Name: "db-expand", Command: []string{"glance-manage", "db", "expand"}, When: BeforeRollout},
		Step{Name: "db-migrate", Command: []string{"glance-manage", "db", "migrate"}, When: BeforeRollout},
		Step{Name: "db-contract", Command: []string{"glance-manage", "db", "contract"}, When: AfterRollout},
		// Without the folder, the command loads nothing and still succeeds.
		Step{Name: "metadefs", Command: []string{"glance-manage", "db_load_metadefs", "/usr/share/glance-common/metadefs"}},
	),
	Processes: []Process{{
		Name:          "glance",
		Port:          glancePort,
		WSGI:          "/usr/bin/glance-wsgi-api",
		Threads:       8,
		ReadinessPath: "/healthcheck",
		GraceSeconds:  300,
		// uWSGI buffers a whole chunk, and by default refuses the chunks of 1 MiB that Nova sends.
		Command: command("--chunked-input-limit", strconv.Itoa(128<<20), "--chunked-input-timeout", "600"),
		Env:     []corev1.EnvVar{podspec.EnvFromField("POD_IP", "status.podIP")},
		Prelude: exportOwnURL,
	}},
	CallsOwnPods:    true,
	LargeUploads:    true,
	Catalog:         []CatalogEntry{{Name: "glance", Type: "image", ServiceName: "glance"}},
	HealthCheckPath: "/v2/images?limit=1",
}

// exportOwnURL tells Glance how the others reach its pod, because an import must continue in the pod that staged the
// image. A certificate cannot have the pod's address, but it has the name that cluster DNS derives from that.
func exportOwnURL(c Context) string {
	address := "$POD_IP:" + strconv.Itoa(glancePort)
	if c.UsesTLS() {
		address = `$(echo "$POD_IP" | tr .: --)` + c.PodDomain() + ":" + strconv.Itoa(uwsgiTLSPort)
	}
	return "export OS_DEFAULT__WORKER_SELF_REFERENCE_URL=" + c.Scheme() + "://" + address
}

func glanceSection(spec *v1alpha1.OpenStackSpec) *Section {
	if spec.Glance == nil {
		return nil
	}
	section := apiSection("glance", &spec.Glance.APIService)
	if spec.Glance.Storage.On() {
		section.Storage = &spec.Glance.Storage
	}
	return section
}

func configureGlance(c Context) oslo.File {
	file := oslo.File{
		"paste_deploy": {
			"flavor":      "keystone",
			"config_file": "/usr/share/glance-common/glance-api-paste.ini",
		},
		"os_glance_staging_store": {"filesystem_store_datadir": "/var/lib/glance/staging"},
		"os_glance_tasks_store":   {"filesystem_store_datadir": "/var/lib/glance/tasks"},
		"barbican":                c.keyManagerOptions(),
	}
	if c.Section.Storage == nil {
		return file
	}
	return file.With(oslo.File{
		"DEFAULT":      {"enabled_backends": "file:file"},
		"glance_store": {"default_backend": "file"},
		"file":         {"filesystem_store_datadir": "/var/lib/glance/images"},
	})
}

// checkImageStore refuses a Glance without a store, which would put images on the pod's scratch volume.
func checkImageStore(c Context, file string) error {
	backends, _ := oslo.Lookup(file, "DEFAULT", "enabled_backends")
	defaultStore, _ := oslo.Lookup(file, "glance_store", "default_store")
	if c.Section.Storage == nil && backends == "" && defaultStore == "" {
		return errors.New("storage.enabled is false, and no other store is named; " +
			"set enabled_backends in settings, or in Secret glance-config")
	}
	return nil
}

func glanceMounts(c Context) []Mount {
	data := Mount{Name: "data", Path: "/var/lib/glance", Source: podspec.EmptyDir()}
	if c.Section.Storage != nil {
		data.Source = podspec.ClaimVolume("glance")
	}
	return []Mount{cephClientMount(), data}
}
