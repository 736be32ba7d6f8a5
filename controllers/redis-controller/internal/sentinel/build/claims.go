package build

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// ClaimTemplate returns the template of the members' claims, or nil if they have none.
func (c Cluster) ClaimTemplate() *corev1.PersistentVolumeClaim {
	given := c.Spec.Storage.PersistentVolumeClaim.DeepCopy()
	if given == nil {
		chosen := c.Status.DefaultStorage
		if chosen == nil || chosen.ClaimSize == nil {
			return nil
		}
		return children.DefaultClaim(c.Identity(Redis), *chosen.ClaimSize)
	}

	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Name:        cmp.Or(given.Name, children.DataVolume),
			Labels:      labels.Merge(given.Labels, c.Identity(Redis).Pod()),
			Annotations: given.Annotations,
		},
		Spec: given.Spec,
	}
}
