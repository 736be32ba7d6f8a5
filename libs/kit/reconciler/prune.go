package reconciler

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// SkipPruning keeps the children that match, although this pass does not apply them.
func (p *Pass) SkipPruning(match func(child client.Object) bool) {
	p.skipPruning = append(p.skipPruning, match)
}

// prune deletes the children that are no longer wanted. It never deletes a claim, which holds data.
func (p *Pass) prune(ctx context.Context) error {
	for _, object := range slices.Concat(p.children, p.optional.present()) {
		if _, isClaim := object.(*corev1.PersistentVolumeClaim); isClaim {
			continue
		}
		kind, err := kindOf(p.client, object)
		if err != nil {
			return err
		}
		if err := p.pruneKind(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pass) pruneKind(ctx context.Context, kind schema.GroupVersionKind) error {
	children, err := p.list(ctx, kind, p.childListOptions()...)
	if err != nil {
		return err
	}

	for _, child := range children {
		if p.wants(kind, child) || !metav1.IsControlledBy(child, p.resource) || child.GetDeletionTimestamp() != nil {
			continue
		}

		sameObject := client.Preconditions{UID: new(child.GetUID())}
		err := p.client.Delete(ctx, child, sameObject, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s %s: %w", kind.Kind, child.GetName(), err)
		}
		log.FromContext(ctx).Info("Deleted", "child", kind.Kind+" "+child.GetName(), "because", "it is no longer wanted")
	}
	return nil
}

// wants reports whether this pass applied child, or exempted it from pruning.
func (p *Pass) wants(kind schema.GroupVersionKind, child client.Object) bool {
	if p.applied[childKey{kind: kind.GroupKind(), name: child.GetName()}] {
		return true
	}
	for _, matches := range p.skipPruning {
		if matches(child) {
			return true
		}
	}
	return false
}
