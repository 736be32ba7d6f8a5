package build

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// ReplicaLabel has the same value on the pods of one namespace that can stand in for each other behind a Service.
const ReplicaLabel = "flotilla.dev/replica-of"

// placeReplicas says where the pods of a Deployment run, as far as the user does not.
func (s Service) placeReplicas(template *corev1.PodTemplateSpec, process service.Process) {
	selector := s.ProcessIdentity(process).LabelSelector()
	pod := &template.Spec

	if s.HasOneNodeVolume() && !process.Singleton && pod.Affinity == nil {
		// Only on the same node can a new pod start before the old one stops. The first pod can go anywhere.
		sameNode := []corev1.PodAffinityTerm{{LabelSelector: selector, TopologyKey: corev1.LabelHostname}}
		pod.Affinity = &corev1.Affinity{
			PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: sameNode},
		}
	}
	if !s.Context.HighlyAvailable() || s.Replicas(process) == 1 {
		return
	}

	if process.SpeaksHTTP() {
		template.Labels = labels.Merge(template.Labels, map[string]string{ReplicaLabel: process.Name})
	}
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{PodAntiAffinity: preferOtherZones(selector)}
	}
	if len(s.Context.Section.TopologySpreadConstraints) == 0 {
		pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew:           1,
			TopologyKey:       corev1.LabelHostname,
			WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector:     selector,
			// Neither the pods that a rollout replaces count, nor the nodes that are drained or dead.
			MatchLabelKeys:   []string{appsv1.DefaultDeploymentUniqueLabelKey},
			NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
		}}
	}
}

// PlaceMembers labels the pods of a cluster that needs a majority, and keeps each off the nodes of those that selector
// selects. The user's affinity for nodes stays, and their anti-affinity replaces ours.
func PlaceMembers(template *corev1.PodTemplateSpec, cluster string, selector *metav1.LabelSelector) {
	template.Labels = labels.Merge(template.Labels, map[string]string{ReplicaLabel: cluster})

	pod := &template.Spec
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{}
	}
	if pod.Affinity.PodAntiAffinity != nil {
		return
	}
	pod.Affinity.PodAntiAffinity = preferOtherZones(selector)
	pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{
		{LabelSelector: selector, TopologyKey: corev1.LabelHostname},
	}
}

// preferOtherZones also works in a cluster without zones, which a spread constraint would not.
func preferOtherZones(selector *metav1.LabelSelector) *corev1.PodAntiAffinity {
	return &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
		Weight:          100,
		PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: selector, TopologyKey: corev1.LabelTopologyZone},
	}}}
}
