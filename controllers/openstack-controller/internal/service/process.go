package service

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// Process is one workload: a DaemonSet if it has a Node, and else a Deployment.
type Process struct {
	Name string
	// Instance is its label, and Service the name of its Service, where those are not Name.
	Instance, Service string
	// Port gives a Deployment a Service, at ServicePort or else at 80.
	Port, ServicePort int32
	// PortName names the port, if it serves neither an API nor metrics.
	PortName string
	// WSGI, a module or the path of a file, makes it an API under uWSGI.
	WSGI string
	// Threads is the number of threads in each worker, if more than one.
	Threads int
	// Health is a path that answers 200 without a token. Probe is a command to run in its place.
	Health string
	Probe  []string
	// Command is the program or, for an API, further options of uWSGI. Init runs before it.
	Command, Init func(Context) []string
	Env           []corev1.EnvVar
	// Resources replace those that follow from the number of workers.
	Resources *corev1.ResourceRequirements
	// GraceSeconds is how long it may take to finish its work, if not the default.
	GraceSeconds int64
	// Narrow, if set, takes out of the service's files what the process has no use for.
	Narrow func(files map[string]string)
	// Mounts are added to those of the service. A Standalone process gets neither those nor the service's files.
	Mounts     []Mount
	Standalone bool

	Node *Node
	// Single keeps it to one pod, whatever replicas says.
	Single bool
	// Reports says that it shows in the service's Roll, as a binary of its own name.
	Reports bool
	// Wave orders the rollout of a new image. Lower ones finish first.
	Wave int
}

// Address is the name of its Service.
func (p Process) Address() string { return cmp.Or(p.Service, p.Name) }

// Nodes is a set of the groups in spec.nodes. The empty set stands for every node.
type Nodes int

// The groups.
const (
	ComputeNodes Nodes = 1 << iota
	NetworkNodes
)

// Node says where an agent runs, and what it needs of the host.
type Node struct {
	On Nodes
	// Movable lets the section's own nodeSelector and tolerations win.
	Movable bool
	// Privileged runs it as root, with every capability, in the host's network.
	Privileged bool
	// HostNetwork gives it the host's network, and no other privilege.
	HostNetwork bool
	// Clock lets it set the time, unless the cloud is a trial.
	Clock bool
	// Paths are mounted from the host, at the same place.
	Paths []string
}

// The host's paths that several agents share.
const (
	switchSockets  = "/run/openvswitch"
	libvirtSockets = "/run/libvirt"
	// NetworkNamespaces has to pass mounts both ways, so that routers outlive their agent's pod.
	NetworkNamespaces = "/run/netns"
)

func command(words ...string) func(Context) []string { return func(Context) []string { return words } }

func fromPod(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}

// nodeName is what an agent goes by. Servers and routers are recorded under it.
func nodeName() corev1.EnvVar { return fromPod("OS_DEFAULT__HOST", "spec.nodeName") }
