package service

import (
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// placement tracks the resources of hypervisors, for Nova's scheduler.
var placement = &Service{
	Name: "placement",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return apiSection("placement", spec.Placement)
	},
	Needs: Needs{
		Databases: []Database{{Name: "placement", Section: "placement_database", BackupMinute: 0}},
		Cache:     true,
		User:      true,
	},
	ConfigFile: "placement.conf",
	Steps: steps(
		upgradeCheck("placement-status"),
		Step{Name: "db-sync", Command: []string{"placement-manage", "db", "sync"}},
	),
	Processes: []Process{
		{Name: "placement", Port: 8780, WSGI: "placement.wsgi.api", ReadinessPath: "/"},
	},
	Catalog: []CatalogEntry{{Name: "placement", Type: "placement", ServiceName: "placement"}},
	// The filter keeps the answer empty, however large the cloud is.
	HealthCheckPath: "/resource_providers?name=flotilla",
}
