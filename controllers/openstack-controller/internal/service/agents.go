package service

import (
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

func podsOnly(settings common.PodSettings) *Section {
	section := &Section{}
	section.PodSettings = settings
	return section
}

func agentSection(agent *v1alpha1.NodeAgent) *Section {
	if !agent.On() {
		return nil
	}
	return podsOnly(agent.PodSettings)
}

const chronyPort = "10323"

var chronyd = &Service{
	Name:    "chronyd",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section { return agentSection(spec.Chronyd) },
	Files: func(c Context) map[string]string {
		servers := c.Cloud.Spec.Nodes.TimeServers
		if len(servers) == 0 {
			servers = []string{"pool.ntp.org"}
		}
		file := "cmdport " + chronyPort + "\nbindcmdaddress /\npidfile /tmp/chronyd.pid\ndriftfile /tmp/drift\n"
		if !c.Trial() {
			file += "rtcsync\n"
		}
		for _, server := range servers {
			file += "pool " + server + " iburst maxsources 3\n"
		}
		return map[string]string{"chrony.conf": file}
	},
	Processes: []Process{{
		Name: "chronyd",
		Command: func(c Context) []string {
			// The file of an earlier run names process 1, which it would take for a rival.
			words := []string{"sh", "-c", `rm -f /tmp/chronyd.pid; exec chronyd "$@"`, "sh", "-d", "-f", "/etc/chronyd/chrony.conf", "-u", "root"}
			if c.Trial() {
				return append(words, "-x", "-U")
			}
			return words
		},
		// Succeeds only once it follows a source.
		Probe:     []string{"chronyc", "-h", "127.0.0.1", "-p", chronyPort, "waitsync", "1"},
		Resources: new(workload.DefaultResources("10m", "32Mi", "64Mi")),
		Node:      &Node{Movable: true, Clock: true},
	}},
}

// LibvirtdExporter serves the metrics of each hypervisor.
var LibvirtdExporter = &Service{
	Name:    "libvirtd-exporter",
	Field:   "libvirtd_exporter",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section { return agentSection(spec.LibvirtdExporter) },
	After:   []string{libvirt.Name},
	Processes: []Process{{
		Name: "libvirtd-exporter", Port: 9474, Health: "/",
		Resources: new(workload.DefaultResources("10m", "32Mi", "256Mi")),
		Node:      &Node{On: ComputeNodes, Movable: true, Paths: []string{libvirtSockets}},
	}},
}
