package workload

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// setSecurityContexts gives the pod and all its containers the user's security contexts. What those
// leave unset is filled in so that the pod meets the restricted Pod Security Standard.
func setSecurityContexts(pod *corev1.PodSpec, defaultID int64, settings common.PodSettings) {
	pod.SecurityContext = podSecurityContext(defaultID, settings.SecurityContext)
	for i := range pod.InitContainers {
		pod.InitContainers[i].SecurityContext = containerSecurityContext(settings.ContainerSecurityContext)
	}
	for i := range pod.Containers {
		pod.Containers[i].SecurityContext = containerSecurityContext(settings.ContainerSecurityContext)
	}
}

func podSecurityContext(defaultID int64, given *corev1.PodSecurityContext) *corev1.PodSecurityContext {
	security := &corev1.PodSecurityContext{}
	if given != nil {
		security = given.DeepCopy()
	}
	setDefault(&security.SeccompProfile, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})

	// runAsNonRoot without runAsUser is how the user asks the platform to pick the IDs.
	if security.RunAsNonRoot != nil && security.RunAsUser == nil {
		return security
	}

	setDefault(&security.RunAsUser, defaultID)
	setDefault(&security.RunAsGroup, defaultID)
	setDefault(&security.FSGroup, defaultID)
	setDefault(&security.RunAsNonRoot, *security.RunAsUser != 0)
	return security
}

func containerSecurityContext(given *corev1.SecurityContext) *corev1.SecurityContext {
	security := &corev1.SecurityContext{}
	if given != nil {
		security = given.DeepCopy()
	}

	// The API server refuses a privileged container that does not allow privilege escalation.
	privileged := security.Privileged != nil && *security.Privileged
	setDefault(&security.AllowPrivilegeEscalation, privileged)
	setDefault(&security.ReadOnlyRootFilesystem, true)

	setDefault(&security.Capabilities, corev1.Capabilities{})
	if security.Capabilities.Drop == nil {
		security.Capabilities.Drop = []corev1.Capability{"ALL"}
	}

	// The pod's runAsNonRoot would keep a container that is to run as root from starting.
	if security.RunAsUser != nil && *security.RunAsUser == 0 {
		setDefault(&security.RunAsNonRoot, false)
	}
	return security
}

// setDefault points an optional field at value, unless the field is set.
func setDefault[T any](field **T, value T) {
	if *field == nil {
		*field = new(value)
	}
}
