package sharded

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// isTakingOver reports whether any pod is the predecessor's, or would be if it were created now.
func (p *clusterPass) isTakingOver() bool {
	anyPod := slices.ContainsFunc(p.allPods(), func(pod corev1.Pod) bool { return !children.HasAgent(pod.Spec) })
	anyTemplate := slices.ContainsFunc(p.shards, func(s shard) bool { return s.hasPredecessorTemplate() })
	return anyPod || anyTemplate
}

// finishTakeover deletes the predecessor's ConfigMap once no pod mounts it.
func (p *clusterPass) finishTakeover(ctx context.Context) error {
	protected := meta.FindStatusCondition(p.cluster.Status.Conditions, v1beta1.Protected)
	if protected == nil || p.isTakingOver() {
		return nil
	}
	// Suspending the resource makes the condition Unknown, and so hides its reason.
	if protected.Reason != v1beta1.ReasonTakingOver && protected.Status != metav1.ConditionUnknown {
		return nil
	}
	return p.tender().DeletePredecessorConfigMap(ctx, p.cluster.PredecessorConfigMap())
}
