package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// Template completes a controller's pod with the shared defaults and the user's settings. The first
// container is the main one. user is the ID of the user and group that the pod runs as by default.
// Template does not look at settings.Image: the caller sets the images, with Image.
func Template(id labels.Identity, pod corev1.PodSpec, user int64, settings common.PodSettings) corev1.PodTemplateSpec {
	pod = *pod.DeepCopy()
	settings = *settings.DeepCopy()

	pod.AutomountServiceAccountToken = new(false)
	pod.ServiceAccountName = settings.ServiceAccountName
	// The API server copies the name to this alias and back, so the name could not be removed unless we own both.
	pod.DeprecatedServiceAccount = settings.ServiceAccountName
	pod.EnableServiceLinks = new(false)
	pod.ImagePullSecrets = settings.ImagePullSecrets
	pod.Volumes = append(pod.Volumes, settings.Volumes...)

	setScheduling(&pod, id, settings)
	setSecurityContexts(&pod, user, settings)
	setMainContainer(&pod.Containers[0], settings)

	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      labels.Merge(id.Common(), settings.PodLabels, id.Pod()),
			Annotations: settings.PodAnnotations,
		},
		Spec: pod,
	}
}

func setScheduling(pod *corev1.PodSpec, id labels.Identity, settings common.PodSettings) {
	pod.NodeSelector = settings.NodeSelector
	pod.Tolerations = settings.Tolerations
	pod.PriorityClassName = settings.PriorityClassName
	if settings.Affinity != nil {
		pod.Affinity = settings.Affinity
	}

	pod.TopologySpreadConstraints = settings.TopologySpreadConstraints
	if len(pod.TopologySpreadConstraints) == 0 {
		pod.TopologySpreadConstraints = spreadOverNodes(id)
	}
}

// spreadOverNodes is only a preference, so that a small cluster can still schedule every pod.
// It leaves zones out. The scheduler ignores a node that lacks any of the topology keys, so in a
// cluster without zones nothing would be spread.
func spreadOverNodes(id labels.Identity) []corev1.TopologySpreadConstraint {
	return []corev1.TopologySpreadConstraint{{
		MaxSkew:           1,
		TopologyKey:       corev1.LabelHostname,
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     id.LabelSelector(),
	}}
}

func setMainContainer(container *corev1.Container, settings common.PodSettings) {
	container.ImagePullPolicy = settings.ImagePullPolicy
	container.Resources = Resources(container.Resources, settings.Resources)
	container.VolumeMounts = append(container.VolumeMounts, settings.VolumeMounts...)

	// Server-side apply refuses two variables with the same name, so the user's replaces ours.
	for _, variable := range settings.Env {
		container.Env = slices.DeleteFunc(container.Env, func(ours corev1.EnvVar) bool {
			return ours.Name == variable.Name
		})
	}
	container.Env = append(container.Env, settings.Env...)
}
