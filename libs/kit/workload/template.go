// Package workload holds the defaults that every Flotilla pod gets, and reads
// the state of pods and their controllers.
package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// Template completes a controller's pod with the shared defaults and the user's
// settings. The first container is the main one, and user is the pod's user and
// group. The image is the caller's to set; see Image.
func Template(id labels.Identity, pod corev1.PodSpec, user int64, settings common.PodSettings) corev1.PodTemplateSpec {
	pod = *pod.DeepCopy()
	settings = *settings.DeepCopy()

	pod.AutomountServiceAccountToken = new(false)
	pod.EnableServiceLinks = new(false)
	pod.ImagePullSecrets = settings.ImagePullSecrets
	pod.NodeSelector = settings.NodeSelector
	pod.Tolerations = settings.Tolerations
	pod.PriorityClassName = settings.PriorityClassName
	pod.SecurityContext = podSecurity(user, settings.SecurityContext)
	pod.Volumes = append(pod.Volumes, settings.Volumes...)
	if settings.Affinity != nil {
		pod.Affinity = settings.Affinity
	}
	pod.TopologySpreadConstraints = settings.TopologySpreadConstraints
	if len(pod.TopologySpreadConstraints) == 0 {
		pod.TopologySpreadConstraints = spread(id)
	}

	main := &pod.Containers[0]
	main.ImagePullPolicy = settings.ImagePullPolicy
	main.Resources = Resources(main.Resources, settings.Resources)
	main.VolumeMounts = append(main.VolumeMounts, settings.VolumeMounts...)
	// Apply refuses two variables of one name, so the user's replaces ours.
	for _, theirs := range settings.Env {
		main.Env = slices.DeleteFunc(main.Env, func(ours corev1.EnvVar) bool { return ours.Name == theirs.Name })
	}
	main.Env = append(main.Env, settings.Env...)

	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].SecurityContext = containerSecurity(settings.ContainerSecurityContext)
		}
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      labels.Merge(settings.PodLabels, id.Pod()),
			Annotations: settings.PodAnnotations,
		},
		Spec: pod,
	}
}

// spread is a preference only, so that a small cluster still schedules every pod.
// It leaves zones out: the scheduler ignores a node that lacks any of the keys,
// so in a cluster without zones nothing would be spread.
func spread(id labels.Identity) []corev1.TopologySpreadConstraint {
	return []corev1.TopologySpreadConstraint{{
		MaxSkew:           1,
		TopologyKey:       corev1.LabelHostname,
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     id.LabelSelector(),
	}}
}

// Resources lays the user's requests and limits over the defaults. A default
// gives way where it would contradict the user: a request is lowered to their
// limit, and a limit raised to their request.
func Resources(defaults corev1.ResourceRequirements, user *corev1.ResourceRequirements) corev1.ResourceRequirements {
	merged := *defaults.DeepCopy()
	if user == nil {
		return merged
	}
	merged.Claims = user.Claims
	for name, limit := range user.Limits {
		if request, set := merged.Requests[name]; set && request.Cmp(limit) > 0 {
			merged.Requests[name] = limit
		}
	}
	for name, request := range user.Requests {
		if limit, set := merged.Limits[name]; set && limit.Cmp(request) < 0 {
			merged.Limits[name] = request
		}
	}
	merged.Requests = overlayList(merged.Requests, user.Requests)
	merged.Limits = overlayList(merged.Limits, user.Limits)
	return merged
}

func overlayList(base, over corev1.ResourceList) corev1.ResourceList {
	if base == nil {
		return over.DeepCopy()
	}
	maps.Copy(base, over)
	return base
}
