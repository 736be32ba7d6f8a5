package service

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/workload"
)

// A guest's VNC console has no login, so it listens on its hypervisor's loopback only. A relay there lets in whoever
// has the console proxy's certificate. Unlike QEMU's own TLS, that needs nothing of the host's libvirt.

const (
	// ConsoleSecret holds ca.crt, and a .crt and a .key for each of ConsoleRelay and ConsoleProxy.
	ConsoleSecret = "nova-console-tls"
	// ConsoleRelay is the hypervisor's end of a connection.
	ConsoleRelay = "relay"
	// ConsoleProxy is the other end.
	ConsoleProxy = "proxy"

	// consoleRelayPort is also in python/flotilla_console.py. Consoles start at 5900.
	consoleRelayPort = 5899
)

// consoleCertificate gives a pod the key of its own end only.
func consoleCertificate(end string) []Mount {
	source := secretVolume(ConsoleSecret)
	source.Secret.Items = []corev1.KeyToPath{
		{Key: "ca.crt", Path: "ca.crt"},
		{Key: end + ".crt", Path: "tls.crt"},
		{Key: end + ".key", Path: "tls.key"},
	}
	return []Mount{{"console", "/etc/flotilla/console", source}}
}

func consoleRelay() Process {
	return Process{
		Name:       "nova-console-relay",
		Command:    command("python3", "-m", "flotilla_console_relay"),
		Env:        []corev1.EnvVar{fromPod("HOST_IP", "status.hostIP")},
		Port:       consoleRelayPort,
		PortName:   "console",
		Resources:  new(workload.DefaultResources("10m", "32Mi", "256Mi")),
		Standalone: true,
		Mounts:     consoleCertificate(ConsoleRelay),
		Node:       &Node{On: ComputeNodes, HostNetwork: true},
		Wave:       1,
	}
}
