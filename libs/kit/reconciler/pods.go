package reconciler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Pods returns the cached pods of a workload by name, leaving out those that have ended.
func (p *Pass) Pods(ctx context.Context, id labels.Identity) ([]corev1.Pod, error) {
	var pods corev1.PodList
	if err := p.client.List(ctx, &pods, append(p.mine(), client.MatchingLabels(id.Selector))...); err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	p.hasPods = p.hasPods || len(pods.Items) > 0
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	}), nil
}

// WaitForPods reports the trouble of a workload, if it has any: with Stall when one of
// its pods will not start unaided, and otherwise with Wait.
func (p *Pass) WaitForPods(reason, trouble string, pods []corev1.Pod) {
	if err := PodTrouble(reason, trouble, pods); err != nil {
		p.awaitsPods = true
		p.Contain(err)
	}
}

// PodTrouble is WaitForPods as an error, or nil.
func PodTrouble(reason, trouble string, pods []corev1.Pod) error {
	for i := range pods {
		if workload.PodStuck(&pods[i]) {
			return Stall(reasonCannotStart, workload.PodTrouble(&pods[i]))
		}
	}
	if trouble != "" {
		return Wait(reason, trouble)
	}
	return nil
}

// ReplacePod deletes pod, but never a successor of the same name. The controller's
// role needs the right to delete pods.
func (p *Pass) ReplacePod(ctx context.Context, pod *corev1.Pod) error {
	err := p.client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("deleting pod %s: %w", pod.Name, err)
	}
	return nil
}
