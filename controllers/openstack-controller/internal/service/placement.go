package service

import (
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var placement = &Service{
	Name:       "placement",
	Section:    func(spec *v1alpha1.OpenStackSpec) *Section { return apiSection("placement", spec.Placement) },
	Needs:      Needs{Databases: []Database{{"placement", "placement_database", 0}}, Cache: true, User: true},
	ConfigFile: "placement.conf",
	Steps:      steps(upgradeCheck("placement-status"), Step{Name: "db-sync", Command: []string{"placement-manage", "db", "sync"}}),
	Processes:  []Process{{Name: "placement", Port: 8780, WSGI: "placement.wsgi.api", Health: "/"}},
	Catalog:    []Entry{{Name: "placement", Type: "placement", Address: "placement"}},
	// An empty answer, however large the cloud is.
	Proof: "/resource_providers?name=flotilla",
}
