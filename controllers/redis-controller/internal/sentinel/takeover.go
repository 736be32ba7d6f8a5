package sentinel

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// hasPredecessorPods reports whether any pod is still the predecessor's.
func (p *clusterPass) hasPredecessorPods() bool {
	return slices.ContainsFunc(p.allPods(), func(pod corev1.Pod) bool { return !children.HasAgent(pod.Spec) })
}

// isTakingOver reports whether any pod is the predecessor's, or would be if it were created now.
func (p *clusterPass) isTakingOver() bool {
	return p.hasPredecessorPods() || p.members.hasPredecessorTemplate() || p.sentinels.hasPredecessorTemplate()
}

// finishTakeover deletes the predecessor's ConfigMaps once no pod mounts them. One holds the password.
// The reason of the Protected condition is the only record that this is still to be done.
func (p *clusterPass) finishTakeover(ctx context.Context) error {
	protected := meta.FindStatusCondition(p.cluster.Status.Conditions, v1beta1.Protected)
	if protected == nil || p.isTakingOver() {
		return nil
	}
	// Suspending the resource makes the condition Unknown, and so hides its reason.
	if protected.Reason != v1beta1.ReasonTakingOver && protected.Status != metav1.ConditionUnknown {
		return nil
	}

	for _, name := range p.cluster.PredecessorConfigMaps() {
		if name == p.cluster.Spec.ShutdownConfigMap {
			continue
		}
		if err := p.tender().DeletePredecessorConfigMap(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
