package workload

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// CheckClaimSize refuses a template that asks for less than live's of the same name.
func CheckClaimSize(live *appsv1.StatefulSet, template *corev1.PersistentVolumeClaim) error {
	for _, have := range live.Spec.VolumeClaimTemplates {
		size := have.Spec.Resources.Requests.Storage()
		if have.Name == template.Name && size.Cmp(*template.Spec.Resources.Requests.Storage()) > 0 {
			return fmt.Errorf("volumes cannot shrink; ask for %s or more", size)
		}
	}
	return nil
}

// ExpandedClaim returns claim at the template's size, or nil if it is that large already,
// is not bound yet, or does not come from that template of that StatefulSet.
// Kubernetes gives a template's new size to new claims only.
func ExpandedClaim(
	claim *corev1.PersistentVolumeClaim, set string, template *corev1.PersistentVolumeClaim,
) *corev1.PersistentVolumeClaim {
	size := template.Spec.Resources.Requests.Storage()
	if !strings.HasPrefix(claim.Name, template.Name+"-"+set+"-") || claim.Status.Phase != corev1.ClaimBound ||
		claim.Spec.Resources.Requests.Storage().Cmp(*size) >= 0 {
		return nil
	}
	grown := claim.DeepCopy()
	grown.Spec.Resources.Requests[corev1.ResourceStorage] = *size
	return grown
}
