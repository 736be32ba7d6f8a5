package build

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Groups returns the groups of spec.nodes that on stands for.
func Groups(spec *v1alpha1.OpenStackSpec, on service.Nodes) (groups []v1alpha1.NodeGroup) {
	const controlPlane = "node-role.kubernetes.io/control-plane"
	compute := &v1alpha1.NodeGroup{NodeSelector: map[string]string{"node-role.openstack.org": "compute"}}
	network := &v1alpha1.NodeGroup{
		NodeSelector: map[string]string{controlPlane: ""},
		Tolerations: []corev1.Toleration{
			{Key: controlPlane, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
			{Key: "node-role.kubernetes.io/master", Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule},
		},
	}
	if spec.Trial != nil {
		compute, network = &v1alpha1.NodeGroup{}, &v1alpha1.NodeGroup{}
	}
	if on&service.ComputeNodes != 0 {
		groups = append(groups, *cmp.Or(spec.Nodes.Compute, compute))
	}
	if on&service.NetworkNodes != 0 {
		groups = append(groups, *cmp.Or(spec.Nodes.Network, network))
	}
	if on == 0 {
		groups = append(groups, v1alpha1.NodeGroup{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}})
	}
	return groups
}

// agentSettings puts an agent on its nodes, with its rights. Of what the section says about
// those, only an agent that is a section of its own takes any.
func (s Service) agentSettings(node *service.Node) common.PodSettings {
	settings := *s.Context.Section.PodSettings.DeepCopy()
	if !node.Movable {
		settings.NodeSelector, settings.Tolerations, settings.Affinity = nil, nil, nil
		settings.SecurityContext, settings.ContainerSecurityContext = nil, nil
	}
	groups := Groups(&s.Context.Cloud.Spec, node.On)
	if len(settings.Tolerations) == 0 {
		for _, group := range groups {
			settings.Tolerations = append(settings.Tolerations, group.Tolerations...)
		}
	}
	if len(groups) > 1 {
		settings.Affinity = anyOf(groups)
	} else if len(settings.NodeSelector) == 0 {
		settings.NodeSelector = groups[0].NodeSelector
	}

	var rights *corev1.SecurityContext
	switch {
	case node.Privileged:
		rights = &corev1.SecurityContext{Privileged: new(true), ReadOnlyRootFilesystem: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{}}}
	case node.Clock && !s.Context.Trial():
		rights = &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"SYS_TIME"}}}
	default:
		return settings
	}
	settings.SecurityContext = cmp.Or(settings.SecurityContext, &corev1.PodSecurityContext{RunAsUser: new(int64(0)), RunAsGroup: new(int64(0))})
	settings.ContainerSecurityContext = cmp.Or(settings.ContainerSecurityContext, rights)
	return settings
}

// anyOf picks the nodes that are in at least one of groups.
func anyOf(groups []v1alpha1.NodeGroup) *corev1.Affinity {
	either := &corev1.NodeSelector{}
	for _, group := range groups {
		if len(group.NodeSelector) == 0 {
			return nil
		}
		var term corev1.NodeSelectorTerm
		for _, key := range slices.Sorted(maps.Keys(group.NodeSelector)) {
			term.MatchExpressions = append(term.MatchExpressions,
				corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{group.NodeSelector[key]}})
		}
		either.NodeSelectorTerms = append(either.NodeSelectorTerms, term)
	}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: either}}
}

// daemonSet rolls one node at a time.
func (s Service) daemonSet(process service.Process, template corev1.PodTemplateSpec) *appsv1.DaemonSet {
	pod := &template.Spec
	pod.TopologySpreadConstraints = nil
	if process.Node.Privileged || process.Node.HostNetwork {
		pod.HostNetwork, pod.DNSPolicy = true, corev1.DNSClusterFirstWithHostNet
	}
	if process.Node.Privileged {
		// An agent starts daemons and does not reap them. This has the pod's own first process do it.
		pod.ShareProcessNamespace = new(true)
	}
	id := s.ProcessIdentity(process)
	return &appsv1.DaemonSet{ObjectMeta: id.Meta(process.Name), Spec: appsv1.DaemonSetSpec{
		Selector: id.LabelSelector(), Template: template, MinReadySeconds: provingSeconds(process),
	}}
}

func mountFromHost(pod *corev1.PodSpec, path string) {
	mount(pod, "host"+strings.ReplaceAll(path, "/", "-"), path,
		corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path, Type: new(corev1.HostPathDirectoryOrCreate)}})
	if path == service.NetworkNamespaces {
		mounts := pod.Containers[0].VolumeMounts
		mounts[len(mounts)-1].MountPropagation = new(corev1.MountPropagationBidirectional)
	}
}
