package service

import (
	"errors"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	heatAPI = "heat-api"
	heatCFN = "heat-api-cfn"
)

var heatDomain = &Domain{Name: "heat", Admin: "heat_domain_admin", Roles: []string{"heat_stack_user"}}

// heat is the orchestration service.
var heat = &Service{
	Name:    "heat",
	Section: heatSection,
	Needs: Needs{
		Databases: []Database{{Name: "heat", Section: "database", BackupMinute: 20}},
		Cache:     true,
		Broker:    "heat",
		User:      true,
	},
	Keys: []Key{{
		Secret:   "heat-encryption",
		Entry:    "key",
		Section:  "DEFAULT",
		Option:   "auth_encryption_key",
		Generate: keys.Password,
		Check:    checkHeatKey,
		Encrypts: "hidden parameters and trusts of stacks",
	}},
	ConfigFile:    "heat.conf",
	Configure:     configureHeat,
	PythonPatches: []string{"flotilla_signatures", "flotilla_templates"},
	Steps: steps(
		upgradeCheck("heat-status"),
		Step{Name: "db-sync", Command: []string{"heat-manage", "db_sync"}},
	),
	Processes: []Process{
		{Name: heatAPI, Port: 8004, WSGI: "heat.wsgi.api", ReadinessPath: "/healthcheck"},
		{Name: heatCFN, Port: 8000, WSGI: "heat.wsgi.cfn", ReadinessPath: "/healthcheck"},
		{Name: "heat-engine", Command: command("heat-engine"), GraceSeconds: 300},
	},
	Tasks: []Task{
		{Name: "heat-service-clean", Schedule: "0 * * * *", Command: []string{"heat-manage", "service", "clean"}},
		{Name: "heat", Schedule: "0 0 * * *", Command: []string{"heat-manage", "purge_deleted", "-g", "days", "7"}},
	},
	Catalog: []CatalogEntry{
		{Name: heatAPI, Type: "orchestration", ServiceName: heatAPI, Path: "/v1/$(project_id)s"},
		{Name: heatCFN, Type: "cloudformation", ServiceName: heatCFN, Path: "/v1"},
	},
	Domain: heatDomain,
	// The engine answers this request, so it also checks the broker.
	HealthCheckPath: "/v1/$(project_id)s/stacks?limit=1",
}

func heatSection(spec *v1alpha1.OpenStackSpec) *Section {
	if spec.Heat == nil {
		return nil
	}
	section := catalogSection(spec.Heat.CatalogService)
	if ingress := spec.Heat.Ingress; ingress != nil {
		section.Ingress = &ingress.IngressSettings
		section.Hosts = map[string][]v1alpha1.Host{
			heatAPI: {ingress.Host.API},
			heatCFN: {ingress.Host.CFN},
		}
	}
	return section
}

func checkHeatKey(key string) error {
	if len(strings.TrimSpace(key)) < 32 {
		return errors.New("has fewer than 32 characters")
	}
	return nil
}

func configureHeat(c Context) oslo.File {
	return oslo.File{
		"DEFAULT": {
			"num_engine_workers":          strconv.Itoa(c.Workers()),
			"region_name_for_services":    c.Region(),
			"stack_user_domain_name":      heatDomain.Name,
			"stack_domain_admin":          heatDomain.Admin,
			"stack_domain_admin_password": c.Password,
			// Heat hands these to servers, which are outside the cluster.
			"heat_metadata_server_url":      c.PublicURL(heatCFN),
			"heat_waitcondition_server_url": c.PublicURL(heatCFN) + "/v1/waitcondition",
			"server_keystone_endpoint_type": "public",
		},
		"trustee": {
			"auth_type":      "password",
			"auth_url":       c.AuthURL(),
			"username":       "heat",
			"password":       c.Password,
			"user_domain_id": "default",
		},
		"clients":          {"endpoint_type": "internalURL"},
		"clients_heat":     {"endpoint_type": "publicURL"},
		"clients_keystone": {"auth_uri": c.AuthURL()},
		"ec2authtoken":     {"auth_uri": c.AuthURL()},
		"cache":            c.cacheOptions(),
	}
}
