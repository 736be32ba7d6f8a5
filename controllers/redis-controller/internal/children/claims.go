package children

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// defaultClaimAnnotation marks a claim, and its template, that the spec did not ask for.
const defaultClaimAnnotation = "flotilla.dev/default-claim"

// DefaultClaim returns the template of a claim from the default storage class.
func DefaultClaim(id labels.Identity, size resource.Quantity) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Name:        DataVolume,
			Labels:      id.Pod(),
			Annotations: map[string]string{defaultClaimAnnotation: "true"},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: size},
			},
		},
	}
}

// IsDefaultClaim reports whether a claim or template comes from DefaultClaim.
func IsDefaultClaim(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Annotations[defaultClaimAnnotation] == "true"
}

// DefaultClaimSize returns the size that the memory limit calls for, and whether there is such a limit.
func DefaultClaimSize(given *corev1.ResourceRequirements) (size resource.Quantity, hasLimit bool) {
	if given == nil || given.Limits.Memory().Sign() <= 0 {
		return resource.MustParse("8Gi"), false
	}

	// The data takes two thirds of the limit at most. The AOF grows to twice the data before it is
	// rewritten, and the rewrite, the snapshot and the next snapshot each need one more copy.
	// So the size is four times the limit, rounded up to a whole GiB.
	const limitPerGibibyte = 256 << 20
	gibibytes := (given.Limits.Memory().Value()-1)/limitPerGibibyte + 1
	return *resource.NewQuantity(gibibytes<<30, resource.BinarySI), true
}

// ClaimName returns the name of the claim behind one of a pod's volumes, or "".
func ClaimName(pod *corev1.Pod, volumeName string) string {
	for _, volume := range pod.Spec.Volumes {
		if volume.Name == volumeName && volume.PersistentVolumeClaim != nil {
			return volume.PersistentVolumeClaim.ClaimName
		}
	}
	return ""
}
