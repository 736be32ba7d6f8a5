package service

import (
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// barbicanPolicy lets a reader list what its project has stored, as in the other services. Barbican's
// own rules show a reader nothing. Reading a payload needs secret:decrypt, which only members have.
const barbicanPolicy = `secrets:get: role:reader
containers:get: role:reader
secret:get: >-
  role:admin or rule:secret_acl_read or
  (rule:secret_project_reader and (rule:secret_owner or rule:secret_is_not_private))
container:get: >-
  rule:container_project_admin or rule:container_acl_read or
  (role:reader and rule:container_project_match and (rule:container_owner or rule:container_is_not_private))
`

// barbican is the key manager.
var barbican = &Service{
	Name: "barbican",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return apiSection("barbican", spec.Barbican)
	},
	Needs: Needs{
		Databases: []Database{{Name: "barbican", Section: "database", BackupMinute: 5}},
		Cache:     true,
		User:      true,
	},
	Keys: []Key{{
		Secret:   "barbican-kek",
		Entry:    "kek",
		Section:  "simple_crypto_plugin",
		Option:   "kek",
		Generate: keys.Fernet,
		Check:    keys.CheckFernet,
		Encrypts: "stored secrets",
	}},
	ConfigFile: "barbican.conf",
	Configure: func(Context) oslo.File {
		return oslo.File{
			"DEFAULT": {
				// Links then use the host of the request, which suits both the public and the internal endpoint.
				"host_href":      "",
				"db_auto_create": "false",
			},
		}
	},
	SafeDefaults: oslo.File{"oslo_policy": standardRoleOptions()},
	Files: func(Context) map[string]string {
		return map[string]string{"policy.yaml": barbicanPolicy}
	},
	Steps: steps(
		upgradeCheck("barbican-status"),
		Step{Name: "db-sync", Command: []string{"barbican-manage", "db", "upgrade", "-v", "head"}},
	),
	Processes: []Process{
		{Name: "barbican", Port: 9311, WSGI: "/usr/bin/barbican-wsgi-api", ReadinessPath: "/healthcheck"},
	},
	Catalog:         []CatalogEntry{{Name: "barbican", Type: "key-manager", ServiceName: "barbican"}},
	HealthCheckPath: "/v1/secrets?limit=1",
}
