package service

import (
	"errors"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var heatDomain = &Domain{Name: "heat", Admin: "heat_domain_admin", Roles: []string{"heat_stack_user"}}

var heat = &Service{
	Name: "heat",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		if spec.Heat == nil {
			return nil
		}
		section := listed(spec.Heat.CatalogService)
		if ingress := spec.Heat.Ingress; ingress != nil {
			section.Ingress = &ingress.IngressSettings
			section.Hosts = map[string][]v1alpha1.Host{"heat-api": {ingress.Host.API}, "heat-api-cfn": {ingress.Host.CFN}}
		}
		return section
	},
	Needs: Needs{Databases: oneDatabase("heat", 20), Cache: true, Broker: "heat", User: true},
	Keys: []Key{{
		Secret: "heat-encryption", Entry: "key", Section: "DEFAULT", Option: "auth_encryption_key",
		Generate: keys.Password, Opens: "hidden parameters and trusts of stacks",
		Check: func(key string) error {
			if len(strings.TrimSpace(key)) < 32 {
				return errors.New("has fewer than 32 characters")
			}
			return nil
		},
	}},
	ConfigFile: "heat.conf",
	Configure: func(c Context) oslo.File {
		return oslo.File{
			"DEFAULT": {
				"num_engine_workers":            c.Workers(),
				"region_name_for_services":      c.Region(),
				"stack_user_domain_name":        heatDomain.Name,
				"stack_domain_admin":            heatDomain.Admin,
				"stack_domain_admin_password":   c.Password,
				"heat_metadata_server_url":      c.PublicURL("heat-api-cfn"),
				"heat_waitcondition_server_url": c.PublicURL("heat-api-cfn") + "/v1/waitcondition",
				// What Heat hands to servers has to work from outside the cluster.
				"server_keystone_endpoint_type": "public",
			},
			"trustee":          {"auth_type": "password", "auth_url": c.AuthURL(), "username": "heat", "password": c.Password, "user_domain_id": "default"},
			"clients":          {"endpoint_type": "internalURL"},
			"clients_heat":     {"endpoint_type": "publicURL"},
			"clients_keystone": {"auth_uri": c.AuthURL()},
			"ec2authtoken":     {"auth_uri": c.AuthURL()},
			"cache":            c.cacheSection(),
		}
	},
	Patches: []string{"flotilla_signatures", "flotilla_templates"},
	Steps:   steps(upgradeCheck("heat-status"), Step{Name: "db-sync", Command: []string{"heat-manage", "db_sync"}}),
	Processes: []Process{
		{Name: "heat-api", Port: 8004, WSGI: "heat.wsgi.api", Health: "/healthcheck"},
		{Name: "heat-api-cfn", Port: 8000, WSGI: "heat.wsgi.cfn", Health: "/healthcheck"},
		{Name: "heat-engine", Command: command("heat-engine"), GraceSeconds: 300},
	},
	Tasks: []Task{
		{"heat-service-clean", "0 * * * *", []string{"heat-manage", "service", "clean"}},
		{"heat", "0 0 * * *", []string{"heat-manage", "purge_deleted", "-g", "days", "7"}},
	},
	Catalog: []Entry{
		{Name: "heat-api", Type: "orchestration", Address: "heat-api", Path: "/v1/$(project_id)s"},
		{Name: "heat-api-cfn", Type: "cloudformation", Address: "heat-api-cfn", Path: "/v1"},
	},
	Domain: heatDomain,
	// The engine answers this one, through the broker.
	Proof: "/v1/$(project_id)s/stacks?limit=1",
}
