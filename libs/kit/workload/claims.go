package workload

import (
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// CheckClaimSize returns an error if template asks for less storage than the live StatefulSet's
// template of the same name.
func CheckClaimSize(live *appsv1.StatefulSet, template *corev1.PersistentVolumeClaim) error {
	wanted := template.Spec.Resources.Requests.Storage()
	for _, liveTemplate := range live.Spec.VolumeClaimTemplates {
		size := liveTemplate.Spec.Resources.Requests.Storage()
		if liveTemplate.Name == template.Name && size.Cmp(*wanted) > 0 {
			return fmt.Errorf("volumes cannot shrink; ask for %s or more", size)
		}
	}
	return nil
}

// ExpandedClaim returns a copy of claim with the size of template. Kubernetes itself gives a changed
// size only to the claims that it creates afterwards. ExpandedClaim returns nil if the claim is not
// from that template of the StatefulSet named set, is not bound yet, or is large enough.
func ExpandedClaim(
	claim *corev1.PersistentVolumeClaim, set string, template *corev1.PersistentVolumeClaim,
) *corev1.PersistentVolumeClaim {
	if !strings.HasPrefix(claim.Name, claimPrefix(set, template.Name)) {
		return nil
	}
	if claim.Status.Phase != corev1.ClaimBound {
		return nil
	}

	wanted := template.Spec.Resources.Requests.Storage()
	if claim.Spec.Resources.Requests.Storage().Cmp(*wanted) >= 0 {
		return nil
	}

	expanded := claim.DeepCopy()
	expanded.Spec.Resources.Requests[corev1.ResourceStorage] = *wanted
	return expanded
}

// NeverBound reports whether claim has no volume, and does not name one either.
func NeverBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase == corev1.ClaimPending && claim.Spec.VolumeName == ""
}

// AnyBound reports whether any claim from that template of the StatefulSet named set has, or has
// had, a volume.
func AnyBound(claims []corev1.PersistentVolumeClaim, set, template string) bool {
	for i := range claims {
		claim := &claims[i]
		if IsClaimOf(claim, set, template) && !NeverBound(claim) {
			return true
		}
	}
	return false
}

// IsClaimOf reports whether claim is from that template of the StatefulSet named set.
func IsClaimOf(claim *corev1.PersistentVolumeClaim, set, template string) bool {
	return podOfClaim(claim, set, template) != ""
}

// StartsWithData reports whether a claim asks for a copy of other data, or selects among volumes
// that already exist.
func StartsWithData(spec corev1.PersistentVolumeClaimSpec) bool {
	return spec.DataSource != nil || spec.DataSourceRef != nil || spec.Selector != nil
}

// claimPrefix returns what comes before the pod's ordinal in the name of a StatefulSet's claim.
func claimPrefix(set, template string) string {
	return template + "-" + set + "-"
}

// podOfClaim returns the name of the pod that the StatefulSet made claim for, or "" if claim is not
// from that template of that StatefulSet.
func podOfClaim(claim *corev1.PersistentVolumeClaim, set, template string) string {
	ordinal, found := strings.CutPrefix(claim.Name, claimPrefix(set, template))
	if !found {
		return ""
	}

	// The claims of StatefulSet "db-west" have the prefix of "db" too.
	if _, err := strconv.ParseUint(ordinal, 10, 32); err != nil {
		return ""
	}
	return set + "-" + ordinal
}
