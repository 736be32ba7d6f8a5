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
	defaultGraceSeconds = 60
)

// container returns the main container of a process, apart from what podTemplate adds.
func (s Service) container(process service.Process) corev1.Container {
	port := containerPort(process)
	container := corev1.Container{
		Env:            slices.Clone(process.Env),
		ReadinessProbe: readinessProbe(process),
	}
	if process.Port != 0 {
		container.Ports = []corev1.ContainerPort{port}
	}

	if process.WSGI != "" {
		container.Command = s.uwsgiCommand(process)
		container.LivenessProbe = workload.TCPProbe(port, 20, 6)
		// Requests keep arriving until every node has removed the pod from the Service.
		container.Lifecycle = &corev1.Lifecycle{
			PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}},
		}
	}
	if process.Command != nil {
		container.Command = append(container.Command, process.Command(s.Context)...)
	}
	return container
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
func readinessProbe(process service.Process) *corev1.Probe {
	probe := &corev1.Probe{PeriodSeconds: 5, TimeoutSeconds: 15, FailureThreshold: 4}
	port := intstr.FromString(containerPort(process).Name)

	switch {
	case process.ReadinessCommand != nil:
		probe.Exec = &corev1.ExecAction{Command: process.ReadinessCommand}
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

	return []string{
		"uwsgi-core",
		"--plugin", "python3",
		applicationFlag, process.WSGI,
		"--http-socket", fmt.Sprintf(":%d", process.Port),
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
	}
}
