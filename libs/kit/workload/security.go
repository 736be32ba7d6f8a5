package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// podSecurity fills what the user left unset so that the restricted Pod Security
// Standard is met.
func podSecurity(user int64, given *corev1.PodSecurityContext) *corev1.PodSecurityContext {
	security := cmp.Or(given.DeepCopy(), &corev1.PodSecurityContext{})
	security.SeccompProfile = cmp.Or(
		security.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	)
	if security.RunAsNonRoot != nil && security.RunAsUser == nil {
		// The user leaves the IDs to the platform.
		return security
	}
	security.RunAsUser = cmp.Or(security.RunAsUser, &user)
	security.RunAsGroup = cmp.Or(security.RunAsGroup, &user)
	security.FSGroup = cmp.Or(security.FSGroup, &user)
	security.RunAsNonRoot = cmp.Or(security.RunAsNonRoot, new(*security.RunAsUser != 0))
	return security
}

func containerSecurity(given *corev1.SecurityContext) *corev1.SecurityContext {
	security := cmp.Or(given.DeepCopy(), &corev1.SecurityContext{})
	privileged := security.Privileged != nil && *security.Privileged
	security.AllowPrivilegeEscalation = cmp.Or(security.AllowPrivilegeEscalation, &privileged)
	security.ReadOnlyRootFilesystem = cmp.Or(security.ReadOnlyRootFilesystem, new(true))
	security.Capabilities = cmp.Or(security.Capabilities, &corev1.Capabilities{})
	if security.Capabilities.Drop == nil {
		security.Capabilities.Drop = []corev1.Capability{"ALL"}
	}
	if security.RunAsUser != nil && *security.RunAsUser == 0 {
		security.RunAsNonRoot = cmp.Or(security.RunAsNonRoot, new(false))
	}
	return security
}
