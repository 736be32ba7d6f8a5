package service

import (
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var magnumDomain = &Domain{Name: "magnum", Admin: "magnum_domain_admin"}

var magnum = &Service{
	Name:       "magnum",
	Section:    func(spec *v1alpha1.OpenStackSpec) *Section { return apiSection("magnum-api", spec.Magnum) },
	Needs:      Needs{Databases: oneDatabase("magnum", 0), Cache: true, Broker: "magnum", User: true},
	ConfigFile: "magnum.conf",
	Configure: func(c Context) oslo.File {
		certificates := "x509keypair"
		if c.Cloud.Spec.Barbican != nil {
			certificates = "barbican"
		}
		file := oslo.File{
			"DEFAULT":       {"state_path": "/tmp"},
			"api":           {"api_paste_config": "/etc/magnum/api-paste.ini"},
			"conductor":     {"workers": c.Workers()},
			"keystone_auth": c.login("magnum"),
			"certificates":  {"cert_manager_type": certificates},
			"cluster":       {"temp_cache_dir": "/tmp/certificates"},
			"trust": {
				"trustee_domain_name": magnumDomain.Name, "trustee_domain_admin_name": magnumDomain.Admin,
				"trustee_domain_admin_password": c.Password, "trustee_keystone_region_name": c.Region(),
			},
		}
		for _, client := range []string{"barbican", "cinder", "glance", "heat", "neutron", "nova"} {
			file[client+"_client"] = oslo.Section{"endpoint_type": "internalURL", "region_name": c.Region()}
		}
		return file
	},
	Steps: steps(upgradeCheck("magnum-status"), Step{Name: "db-sync", Command: []string{"magnum-db-manage", "upgrade"}}),
	Processes: []Process{
		{Name: "magnum-api", Port: 9511, WSGI: "/usr/bin/magnum-api-wsgi", Health: "/healthcheck"},
		{Name: "magnum-conductor", Command: command("magnum-conductor"), Reports: true},
	},
	Catalog: []Entry{{Name: "magnum-api", Type: "container-infra", Address: "magnum-api", Path: "/v1"}},
	Domain:  magnumDomain,
	Proof:   "/v1/clusters?limit=1",
	Roll:    []string{"/v1/mservices"},
}
