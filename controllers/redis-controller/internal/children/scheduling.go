package children

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// memberRequests keep a member from being the first that a node starves or evicts.
var memberRequests = corev1.ResourceList{
	corev1.ResourceCPU:    resource.MustParse("50m"),
	corev1.ResourceMemory: resource.MustParse("64Mi"),
}

// DefaultRequests returns those of memberRequests that neither a LimitRange nor a limit in the spec gives.
func DefaultRequests(given *corev1.ResourceRequirements, fromNamespace []corev1.ResourceName) corev1.ResourceList {
	requests := memberRequests.DeepCopy()
	for _, name := range fromNamespace {
		delete(requests, name)
	}
	if given != nil {
		// Kubernetes copies a limit to the request, which is then more than we would ask for.
		for name := range given.Limits {
			delete(requests, name)
		}
	}

	if len(requests) == 0 {
		return nil
	}
	return requests
}

// NamespaceRequests names the resources that running members request though their StatefulSet, which may be
// empty, does not. A LimitRange gives those, and may refuse a pod that brings a smaller request of its own.
func NamespaceRequests(set *appsv1.StatefulSet, pods []corev1.Pod) []corev1.ResourceName {
	if set.Name == "" && len(pods) == 0 {
		return nil
	}

	template := workload.Container(set.Spec.Template.Spec, Redis).Resources
	var names []corev1.ResourceName
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		_, requested := template.Requests[name]
		_, limited := template.Limits[name]
		needsOurs := slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			request := workload.Container(pod.Spec, Redis).Resources.Requests[name]
			return request.IsZero() || request.Equal(memberRequests[name])
		})

		if !requested && !limited && !needsOurs {
			names = append(names, name)
		}
	}
	return names
}

// PreferSeparateNodesAndZones adds anti-affinity to the default spreading. The default scheduler gives each 200
// points, and free CPU, free memory and cached images 300 together, so a pod takes a node of its
// own whenever one has room: https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins
//
// Zones are in the anti-affinity alone, which ignores a label that the nodes lack.
//
// A hard rule would leave a member Pending for good once its volume ties it to a peer's node.
func PreferSeparateNodesAndZones(pod *corev1.PodSpec, id labels.Identity) {
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{}
	}
	if pod.Affinity.PodAntiAffinity != nil {
		return
	}

	var terms []corev1.WeightedPodAffinityTerm
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		term := corev1.PodAffinityTerm{LabelSelector: id.LabelSelector(), TopologyKey: key}
		terms = append(terms, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: term})
	}
	pod.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms}
}
