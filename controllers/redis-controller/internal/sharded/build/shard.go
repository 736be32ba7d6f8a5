package build

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Exporter names the metrics sidecar.
const Exporter = "exporter"

const defaultMetricsPort = 9100

// Shard returns the StatefulSet of a shard, with that many pods.
func (c Cluster) Shard(shard int, images children.Images, pods int) *appsv1.StatefulSet {
	identity := c.ShardIdentity(shard)
	claim := c.ClaimTemplate(shard)

	pod := children.PodWithAgent(c.redisContainer(shard, images.Redis), images.Agent, c.Secrets().SettingsName())
	pod.TerminationGracePeriodSeconds = new(int64(children.GracePeriodSeconds))
	if claim == nil {
		pod.Volumes = append(pod.Volumes, children.EmptyDir(children.DataVolume, nil))
	}
	if c.HasExporter() {
		pod.Containers = append(pod.Containers, c.exporterContainer(images.Exporter))
	}

	template := workload.Template(identity, pod, children.UserID, c.podSettings())
	c.spread(&template.Spec, identity)
	// With the server's resources, the init container costs the pod nothing and keeps its class of service.
	template.Spec.InitContainers[0].Resources = template.Spec.Containers[0].Resources
	if c.HasExporter() && c.Spec.Monitor.SecurityContext != nil {
		template.Spec.Containers[1].SecurityContext = c.Spec.Monitor.SecurityContext.DeepCopy()
	}

	set := &appsv1.StatefulSet{
		ObjectMeta: identity.Meta(c.ShardName(shard)),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(int32(pods)),
			ServiceName: c.shardServiceName(shard),
			Selector:    identity.LabelSelector(),
			// Any of the pods can be the one with the newest data.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			// The controller replaces the pods, in the order of their roles and not of their ordinals.
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:       template,
		},
	}
	if claim != nil {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
	}
	return set
}

func (c Cluster) podSettings() common.PodSettings {
	given := *c.Spec.PodSettings.DeepCopy()
	given.Tolerations = slices.Concat(given.Tolerations, c.Spec.ToleRations)
	given.PodAnnotations = labels.Merge(c.Spec.Annotations, given.PodAnnotations)

	// These do not select, so the cluster of the other kind that has the same name does not match them all.
	recommended := map[string]string{labels.Name: children.Redis, labels.Instance: c.Name, labels.Component: "shard"}
	given.PodLabels = labels.Merge(recommended, given.PodLabels)
	return given
}

func (c Cluster) redisContainer(shard int, image string) corev1.Container {
	container := children.ServerContainer(children.Redis, protocol.CommandShard, clientPort,
		corev1.EnvVar{Name: protocol.EnvShard, Value: strconv.Itoa(shard)},
		corev1.EnvVar{Name: protocol.EnvShardHost, Value: c.serviceHost(c.shardServiceName(shard))})
	container.Image = image
	container.Ports = append(container.Ports, peerPort, gossipPort)
	children.Mount(&container, children.DataVolume, protocol.DataDir)
	return children.MemberContainer(container, c.Spec.Resources, c.NamespaceRequests)
}

// spread keeps a shard's pods on different nodes and zones and, with less weight, spreads all pods over the nodes.
func (c Cluster) spread(pod *corev1.PodSpec, shard labels.Identity) {
	if pod.Affinity != nil && pod.Affinity.PodAntiAffinity != nil {
		return
	}
	if len(c.Spec.TopologySpreadConstraints) > 0 && !c.Spec.RequiredAntiAffinity {
		return
	}

	children.PreferSeparateNodesAndZones(pod, shard)
	apart := pod.Affinity.PodAntiAffinity
	anyMember := corev1.PodAffinityTerm{LabelSelector: c.Identity().LabelSelector(), TopologyKey: corev1.LabelHostname}
	apart.PreferredDuringSchedulingIgnoredDuringExecution = append(apart.PreferredDuringSchedulingIgnoredDuringExecution,
		corev1.WeightedPodAffinityTerm{Weight: 10, PodAffinityTerm: anyMember})

	if c.Spec.RequiredAntiAffinity {
		apart.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{
			{LabelSelector: shard.LabelSelector(), TopologyKey: corev1.LabelHostname},
		}
	}
}

// HasExporter reports whether the members have a metrics sidecar.
func (c Cluster) HasExporter() bool {
	return c.Spec.Monitor != nil
}

func (c Cluster) metricsPort() corev1.ContainerPort {
	port := int32(defaultMetricsPort)
	if c.HasExporter() {
		port = cmp.Or(c.Spec.Monitor.Prometheus.Port, port)
	}
	return workload.Port("prom-http", port)
}

func (c Cluster) exporterContainer(image string) corev1.Container {
	given := c.Spec.Monitor.DeepCopy()
	port := c.metricsPort()

	exporter := children.ExporterContainer(Exporter, image, port, common.Exporter{Resources: given.Resources})
	exporter.Args = append([]string{"--web.listen-address=:" + strconv.Itoa(int(port.ContainerPort))}, given.Args...)
	for _, variable := range given.Env {
		// Ours say how the server is reached, and keep callers from choosing what is read.
		isOurs := slices.ContainsFunc(exporter.Env, func(ours corev1.EnvVar) bool { return ours.Name == variable.Name })
		if !isOurs {
			exporter.Env = append(exporter.Env, variable)
		}
	}
	return exporter
}

// ClaimTemplate returns the template of a shard's claims, or nil if the members have none.
func (c Cluster) ClaimTemplate(shard int) *corev1.PersistentVolumeClaim {
	identity := c.ShardIdentity(shard)
	given := c.Spec.Storage
	if given == nil {
		chosen := c.Status.DefaultStorage
		if chosen == nil || chosen.ClaimSize == nil {
			return nil
		}
		return children.DefaultClaim(identity, *chosen.ClaimSize)
	}
	if given.Type != v1alpha1.StoragePersistentClaim || given.Size == nil || c.KeepsEmptyDirs {
		return nil
	}

	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: children.DataVolume, Labels: identity.Pod()},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: *given.Size},
			},
		},
	}
	if given.Class != "" {
		claim.Spec.StorageClassName = new(given.Class)
	}
	return claim
}
