package service

import (
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var barbican = &Service{
	Name:    "barbican",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section { return apiSection("barbican", spec.Barbican) },
	Needs:   Needs{Databases: oneDatabase("barbican", 5), Cache: true, User: true},
	Keys: []Key{{
		Secret: "barbican-kek", Entry: "kek", Section: "simple_crypto_plugin", Option: "kek",
		Generate: keys.Fernet, Check: keys.CheckFernet, Opens: "stored secrets",
	}},
	ConfigFile: "barbican.conf",
	Configure: func(Context) oslo.File {
		// With no host_href, links follow the request, and so suit both endpoints.
		return oslo.File{"DEFAULT": {"host_href": "", "db_auto_create": "false"}}
	},
	Steps:     steps(upgradeCheck("barbican-status"), Step{Name: "db-sync", Command: []string{"barbican-manage", "db", "upgrade", "-v", "head"}}),
	Processes: []Process{{Name: "barbican", Port: 9311, WSGI: "/usr/bin/barbican-wsgi-api", Health: "/healthcheck"}},
	Catalog:   []Entry{{Name: "barbican", Type: "key-manager", Address: "barbican"}},
	Proof:     "/v1/secrets?limit=1",
}
