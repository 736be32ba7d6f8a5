package rabbitmq

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/broker"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// This file has what only a Rabbitmq with spec.nodes has.

const (
	maxNodes    = 3
	nodesFolder = "/etc/flotilla/nodes"
	// distributionKey is the file with the TLS options of the connections between nodes.
	distributionKey = "distribution.config"
)

// distributionOptions admit only a peer that has the nodes' certificate. Whoever joins as a node can run any code.
const distributionOptions = `[{server, [{cacertfile, "` + nodesFolder + `/ca.crt"},
           {certfile, "` + nodesFolder + `/tls.crt"},
           {keyfile, "` + nodesFolder + `/tls.key"},
           {verify, verify_peer},
           {fail_if_no_peer_cert, true}]},
 {client, [{cacertfile, "` + nodesFolder + `/ca.crt"},
           {certfile, "` + nodesFolder + `/tls.crt"},
           {keyfile, "` + nodesFolder + `/tls.key"},
           {verify, verify_peer}]}].
`

// stopScript waits until no queue needs this node for its majority, and then hands over the queues that it leads.
const stopScript = "rabbitmq-upgrade await_online_quorum_plus_one --timeout 90; rabbitmq-upgrade drain --timeout 15"

// IsCluster reports whether the server has spec.nodes, even if that is one.
func (s Server) IsCluster() bool { return s.Spec.Nodes > 0 }

// NodesSecret names the Secret with the certificate that the nodes of a Rabbitmq share.
func NodesSecret(name string) string { return service.BrokerServiceName(name) + "-nodes-tls" }

func (s Server) nodesServiceName() string { return s.ChildName() + "-nodes" }

// nodeDomain ends the host name of each node. The pods' search path completes it.
func (s Server) nodeDomain() string { return "." + s.nodesServiceName() + "." + s.Namespace }

func (s Server) podName(node int32) string { return fmt.Sprintf("%s-%d", s.ChildName(), node) }

// NodesCertificate has the names of the nodes that the cluster can grow to.
func (s Server) NodesCertificate() service.Certificates {
	hosts := []string{broker.NodesHost}
	for node := range int32(maxNodes) {
		hosts = append(hosts, s.podName(node)+s.nodeDomain())
	}
	return service.Certificates{
		Secret:   NodesSecret(s.Name),
		Requests: []certs.Request{{Name: "tls", Hosts: hosts, Server: true, Client: true}},
	}
}

// NodesService gives each node its name.
func (s Server) NodesService() *corev1.Service {
	return workload.HeadlessService(s.Identity(), s.nodesServiceName(), managementPort())
}

// Budget lets one node be evicted at a time.
func (s Server) Budget() *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(s.Identity(), s.ChildName())
}

func managementPort() corev1.ContainerPort { return workload.Port("management", broker.ManagementPort) }

func (s Server) nodeClaim(name string) build.Claim {
	return build.NewClaim(s.Identity().Meta(name), "spec", s.Spec.Volume, resource.MustParse("4Gi"))
}

// nodeClaims have the names under which the StatefulSet looks for them.
func (s Server) nodeClaims() []build.Claim {
	var claims []build.Claim
	for node := range s.Spec.Nodes {
		claims = append(claims, s.nodeClaim(dataVolume+"-"+s.podName(node)))
	}
	return claims
}

func (s Server) clusterOptions() []string {
	const reconciliation = "quorum_queue.continuous_membership_reconciliation"
	lines := []string{
		fmt.Sprintf("management.ssl.port = %d", broker.ManagementPort),
		"management.ssl.certfile = " + nodesFolder + "/tls.crt",
		"management.ssl.keyfile = " + nodesFolder + "/tls.key",
		// Prometheus has the figures, and collecting them twice costs memory and CPU.
		"management_agent.disable_metrics_collector = true",
		// The default lets the log that all quorum queues share take half of the pod's memory.
		"raft.wal_max_size_bytes = 32000000",
		"cluster_partition_handling = pause_minority",
		// No queue or exchange can be declared until the others have given up on a dead node. The default is 60 s.
		"net_ticktime = 15",
		// These put the queues of a cluster that has grown on its new nodes.
		reconciliation + ".enabled = true",
		fmt.Sprintf("%s.target_group_size = %d", reconciliation, maxNodes),
		reconciliation + ".trigger_interval = 2000",
		reconciliation + ".interval = 30000",
	}
	if s.Spec.Nodes == 1 {
		return lines
	}

	lines = append(lines,
		"cluster_formation.peer_discovery_backend = classic_config",
		// A node with an empty volume that gave up on its peers would start a cluster of its own.
		"cluster_formation.discovery_retry_limit = 1000000",
	)
	for node := range s.Spec.Nodes {
		name := "rabbit@" + s.podName(node) + s.nodeDomain()
		lines = append(lines, fmt.Sprintf("cluster_formation.classic_config.nodes.%d = %s", node+1, name))
	}
	return lines
}

func (s Server) tlsOptions() []string {
	if s.Spec.TLS == nil {
		return nil
	}

	lines := []string{
		fmt.Sprintf("listeners.ssl.default = %d", service.AMQPSPort),
		"ssl_options.certfile = " + service.CertificateFile,
		"ssl_options.keyfile = " + service.KeyFile,
		"ssl_options.verify = verify_none",
	}
	if !s.Spec.TLS.AllowPlain {
		lines = append(lines, "listeners.tcp = none")
	}
	return lines
}

// StatefulSet returns the nodes.
func (s Server) StatefulSet() *appsv1.StatefulSet {
	id := s.Identity()
	pod := s.pod(s.nodeContainer())
	podspec.Mount(&pod, "flotilla-nodes", nodesFolder, podspec.SecretVolume(NodesSecret(s.Name)))
	if s.Spec.TLS != nil {
		podspec.Mount(&pod, "flotilla-server", service.ServerFolder, podspec.SecretVolume(string(s.Spec.TLS.SecretName)))
	}

	template := s.template(pod)
	if s.Spec.Nodes > 1 {
		build.PlaceMembers(&template, s.ChildName(), id.LabelSelector())
	}
	claim := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: dataVolume, Labels: id.Pod()},
		Spec:       s.nodeClaim(dataVolume).Spec,
	}

	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(s.ChildName()),
		Spec: appsv1.StatefulSetSpec{
			Replicas:             new(s.Spec.Nodes),
			ServiceName:          s.nodesServiceName(),
			Selector:             id.LabelSelector(),
			Template:             template,
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
			// After all have stopped, a node waits for the others before it is ready.
			PodManagementPolicy: appsv1.ParallelPodManagement,
		},
	}
}

func (s Server) nodeContainer() corev1.Container {
	overTLS := "-proto_dist inet_tls -ssl_dist_optfile " + configFolder + "/" + distributionKey

	container := s.container()
	container.Ports = append(container.Ports, managementPort())
	container.VolumeMounts = []corev1.VolumeMount{{Name: dataVolume, MountPath: dataFolder}}
	container.Env = append(container.Env,
		podspec.EnvFromField("POD_NAME", "metadata.name"),
		corev1.EnvVar{Name: "RABBITMQ_NODENAME", Value: "rabbit@$(POD_NAME)" + s.nodeDomain()},
		corev1.EnvVar{Name: "RABBITMQ_USE_LONGNAME", Value: "true"},
		corev1.EnvVar{Name: "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", Value: overTLS},
		corev1.EnvVar{Name: "RABBITMQ_CTL_ERL_ARGS", Value: overTLS},
	)
	if s.Spec.Nodes > 1 {
		stop := &corev1.ExecAction{Command: []string{"sh", "-c", stopScript}}
		container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: stop}}
	}
	return container
}
