package build

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	metricsPortName     = "metrics"
	httpsPortName       = "https"
	defaultGraceSeconds = 60
)

// container returns the main container of a process, apart from what podTemplate adds.
func (s Service) container(process service.Process) corev1.Container {
	container := corev1.Container{
		Env:            slices.Clone(process.Env),
		Ports:          s.containerPorts(process),
		ReadinessProbe: s.readinessProbe(process),
	}
	if process.TLSEnv != nil && s.Context.ServesTLS() {
		container.Env = append(container.Env, process.TLSEnv(s.Context)...)
	}

	if process.WSGI != "" {
		container.Command = s.uwsgiCommand(process)
		container.LivenessProbe = workload.TCPProbe(container.Ports[0], 20, 6)
		// Requests keep arriving until every node has removed the pod from the Service.
		container.Lifecycle = &corev1.Lifecycle{
			PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}},
		}
	}
	if process.Command != nil {
		container.Command = append(container.Command, process.Command(s.Context)...)
	}
	if process.Prelude != nil {
		shell := []string{"sh", "-ec", process.Prelude(s.Context) + `; exec "$@"`, "sh"}
		container.Command = append(shell, container.Command...)
	}
	return container
}

// containerPorts returns the port without TLS first, if the process has both.
func (s Service) containerPorts(process service.Process) []corev1.ContainerPort {
	switch {
	case process.Port == 0:
		return nil
	case process.WSGI == "" || !s.Context.ServesTLS():
		return []corev1.ContainerPort{containerPort(process)}
	case s.Context.RequiresTLS():
		return []corev1.ContainerPort{tlsPort(process)}
	default:
		return []corev1.ContainerPort{containerPort(process), tlsPort(process)}
	}
}

func tlsPort(process service.Process) corev1.ContainerPort {
	if process.TLSPort() == process.Port {
		return containerPort(process)
	}
	return workload.Port(httpsPortName, process.TLSPort())
}

func containerPort(process service.Process) corev1.ContainerPort {
	switch {
	case process.PortName != "":
		return workload.Port(process.PortName, process.Port)
	case process.Agent != nil:
		return workload.Port(metricsPortName, process.Port)
	case process.ServicePort != 0:
		return workload.Port(process.Name, process.Port)
	default:
		return workload.Port("http", process.Port)
	}
}

// readinessProbe returns nil for a process that offers nothing to probe.
func (s Service) readinessProbe(process service.Process) *corev1.Probe {
	probe := &corev1.Probe{PeriodSeconds: 5, TimeoutSeconds: 15, FailureThreshold: 4}
	port := intstr.FromString(containerPort(process).Name)

	switch {
	case process.ReadinessCommand != nil:
		probe.Exec = &corev1.ExecAction{Command: process.ReadinessCommand}
	case process.WSGI != "" && s.Context.RequiresTLS():
		port = intstr.FromString(httpsPortName)
		probe.HTTPGet = &corev1.HTTPGetAction{Path: process.ReadinessPath, Port: port, Scheme: corev1.URISchemeHTTPS}
		// The probe queues behind requests, and the kubelet waits only 10 s for a handshake. With more attempts, a busy
		// API stays in its Service for a minute, as it does without TLS.
		probe.FailureThreshold = 6
	case process.ReadinessPath != "":
		probe.HTTPGet = &corev1.HTTPGetAction{Path: process.ReadinessPath, Port: port}
	case process.Port != 0:
		probe.TCPSocket = &corev1.TCPSocketAction{Port: port}
	default:
		return nil
	}
	return probe
}

func graceSeconds(process service.Process) int64 {
	return cmp.Or(process.GraceSeconds, defaultGraceSeconds)
}

func (s Service) uwsgiCommand(process service.Process) []string {
	applicationFlag := "--module"
	if path.IsAbs(process.WSGI) {
		applicationFlag = "--wsgi-file"
	}

	var sockets []string
	if !s.Context.RequiresTLS() {
		sockets = append(sockets, "--http-socket", fmt.Sprintf(":%d", process.Port))
	}
	if s.Context.ServesTLS() {
		socket := fmt.Sprintf(":%d,%s,%s", process.TLSPort(), service.CertificateFile, service.KeyFile)
		sockets = append(sockets, "--https-socket", socket)
	}

	return append([]string{
		"uwsgi-core",
		"--plugin", "python3",
		applicationFlag, process.WSGI,
		"--master",
		"--processes", strconv.Itoa(s.Context.Workers()),
		"--threads", strconv.Itoa(max(process.Threads, 1)),
		"--enable-threads", "--lazy-apps", "--need-app", "--single-interpreter", "--thunder-lock",
		"--buffer-size", "65535",
		"--socket-timeout", "60",
		"--add-header", "Connection: close",
		// uWSGI allocates memory for every descriptor that it may open, and some nodes allow a billion.
		"--max-fd", "16384",
		// On SIGTERM, finish the requests in progress.
		"--die-on-term",
		"--hook-master-start", "unix_signal:15 gracefully_kill_them_all",
		"--worker-reload-mercy", strconv.FormatInt(graceSeconds(process), 10),
		"--log-x-forwarded-for",
		"--route-user-agent", "^kube-probe donotlog:",
	}, sockets...)
}
