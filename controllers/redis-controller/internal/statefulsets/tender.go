// Package statefulsets looks after the pods and claims of a cluster's StatefulSets, for both kinds of cluster: their
// owners, their sizes, their zones, and taking them over from a predecessor. Start at [Tender].
package statefulsets

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// maxOrdinals is the most pods that a StatefulSet can have.
const maxOrdinals = 64

// Tender works on the StatefulSets of one resource during one pass.
type Tender struct {
	*reconciler.Pass
	Resource metav1.Object
	Kind     schema.GroupVersionKind
}

func (t Tender) identity() labels.Identity {
	return labels.Identity{Controller: children.Redis, Parent: t.Resource}
}

// PresentCount counts the ordinals that the StatefulSet with a name, or one of its pods, has. set is empty if
// there is none.
func PresentCount(name string, set *appsv1.StatefulSet, pods []corev1.Pod) int {
	count := int(ptr.Deref(set.Spec.Replicas, 0))
	for _, pod := range pods {
		ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, name+"-"))
		if err == nil && ordinal < maxOrdinals {
			count = max(count, ordinal+1)
		}
	}
	return count
}
