package service

import (
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/release"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const chronyCommandPort = "10323"

// chronyd keeps the clock of every node in time.
var chronyd = &Service{
	Name: "chronyd",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return agentSection(spec.Chronyd)
	},
	EnableAsPredecessor: func(spec *v1alpha1.OpenStackSpec) {
		if spec.Chronyd == nil {
			spec.Chronyd = &v1alpha1.NodeAgent{}
		}
	},
	DefaultImageRef: release.Repository + "chronyd:4.6",
	Files: func(c Context) map[string]string {
		return map[string]string{"chrony.conf": chronyConfig(c)}
	},
	Processes: []Process{{
		Name:    "chronyd",
		Command: chronyCommand,
		// This succeeds only once chronyd follows a time source.
		ReadinessCommand: []string{"chronyc", "-h", "127.0.0.1", "-p", chronyCommandPort, "waitsync", "1"},
		Resources:        new(workload.DefaultResources("10m", "32Mi", "64Mi")),
		Agent:            &Agent{On: AllNodes, OwnPlacement: true, SetsClock: true},
	}},
}

func chronyConfig(c Context) string {
	lines := []string{
		"cmdport " + chronyCommandPort,
		"bindcmdaddress /",
		"pidfile /tmp/chronyd.pid",
		"driftfile /tmp/drift",
	}
	if !c.Trial() {
		lines = append(lines, "rtcsync")
	}

	servers := c.Cloud.Spec.Nodes.TimeServers
	if len(servers) == 0 {
		servers = []string{"pool.ntp.org"}
	}
	for _, server := range servers {
		lines = append(lines, "pool "+server+" iburst maxsources 3")
	}
	return strings.Join(lines, "\n") + "\n"
}

func chronyCommand(c Context) []string {
	// After a restart of the container, the old PID file names process 1, which chronyd would take
	// for another instance.
	const script = `rm -f /tmp/chronyd.pid; exec chronyd "$@"`
	args := []string{"sh", "-c", script, "sh", "-d", "-f", "/etc/chronyd/chrony.conf", "-u", "root"}
	if c.Trial() {
		// Leave the clock alone, and start without being root.
		args = append(args, "-x", "-U")
	}
	return args
}
