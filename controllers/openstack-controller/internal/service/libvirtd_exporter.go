package service

import (
	"time"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
	"github.com/flotilla/flotilla/libs/kit/release"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// libvirtdExporter serves the metrics of each hypervisor.
var libvirtdExporter = &Service{
	Name:  "libvirtd-exporter",
	Field: "libvirtd_exporter",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return agentSection(spec.LibvirtdExporter)
	},
	EnableAsPredecessor: func(spec *v1alpha1.OpenStackSpec) {
		if spec.LibvirtdExporter == nil {
			spec.LibvirtdExporter = &v1alpha1.NodeAgent{}
		}
	},
	// The program is built from this module, so its image has the controller's version.
	DefaultImageRef: release.Image("libvirtd-exporter"),
	DependsOn:       []*Service{libvirt},
	Processes: []Process{{
		Name:          "libvirtd-exporter",
		Port:          9474,
		ReadinessPath: "/",
		Resources:     new(workload.DefaultResources("10m", "32Mi", "256Mi")),
		Agent:         &Agent{On: ComputeNodes, OwnPlacement: true, HostPaths: []string{libvirtSockets}},
	}},
	Alerts: []monitoring.Alert{{
		Name: "VirtualizationDriverMismatch",
		Expr: "count(count by (version, driver, driver_version) (libvirtd_info{$pods})) > 1",
		For:  15 * time.Minute,
		// openstack-operator used this severity, and existing Alertmanager routes match on it.
		Severity: "P4",
		Summary:  "the hypervisors run different versions of libvirt or QEMU",
	}},
}
