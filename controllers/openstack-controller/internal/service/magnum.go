package service

import (
	"strconv"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var magnumDomain = &Domain{Name: "magnum", Admin: "magnum_domain_admin"}

// magnum creates Kubernetes clusters.
var magnum = &Service{
	Name: "magnum",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return apiSection("magnum-api", spec.Magnum)
	},
	Needs: Needs{
		Databases: []Database{{Name: "magnum", Section: "database", BackupMinute: 0}},
		Cache:     true,
		Broker:    "magnum",
		User:      true,
	},
	ConfigFile: "magnum.conf",
	Configure:  configureMagnum,
	Steps: steps(
		upgradeCheck("magnum-status"),
		Step{Name: "db-sync", Command: []string{"magnum-db-manage", "upgrade"}},
	),
	Processes: []Process{
		{Name: "magnum-api", Port: 9511, WSGI: "/usr/bin/magnum-api-wsgi", ReadinessPath: "/healthcheck"},
		{Name: "magnum-conductor", Command: command("magnum-conductor"), SendsHeartbeats: true},
	},
	Catalog:         []CatalogEntry{{Name: "magnum-api", Type: "container-infra", ServiceName: "magnum-api", Path: "/v1"}},
	Domain:          magnumDomain,
	HealthCheckPath: "/v1/clusters?limit=1",
	HeartbeatPaths:  []string{"/v1/mservices"},
}

func configureMagnum(c Context) oslo.File {
	certificateStore := "x509keypair"
	if c.Cloud.Spec.Barbican != nil {
		certificateStore = "barbican"
	}

	file := oslo.File{
		"DEFAULT":       {"state_path": "/tmp"},
		"api":           {"api_paste_config": "/etc/magnum/api-paste.ini"},
		"conductor":     {"workers": strconv.Itoa(c.Workers())},
		"keystone_auth": c.loginOptions("magnum"),
		"certificates":  {"cert_manager_type": certificateStore},
		"cluster":       {"temp_cache_dir": "/tmp/certificates"},
		"trust": {
			"trustee_domain_name":           magnumDomain.Name,
			"trustee_domain_admin_name":     magnumDomain.Admin,
			"trustee_domain_admin_password": c.Password,
			"trustee_keystone_region_name":  c.Region(),
		},
	}
	for _, name := range []string{"barbican", "cinder", "glance", "heat", "neutron", "nova"} {
		file[name+"_client"] = oslo.Section{"endpoint_type": "internalURL", "region_name": c.Region()}
	}
	return file
}
