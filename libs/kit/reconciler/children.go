package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

// foreignRecheck is how often we look whether someone else's object is gone. It is
// not in our cache, so its deletion sends no event.
const foreignRecheck = 5 * time.Second

var errTerminating = errors.New("is being deleted")

type childKey struct {
	kind schema.GroupKind
	name string
}

// Apply brings children to their desired state, in order, and leaves the live
// object in each. They are deleted with the resource, or by the first complete
// pass that does not apply them.
func (p *Pass) Apply(ctx context.Context, children ...client.Object) error {
	for _, child := range children {
		owner.Set(p.resource, p.kind, child)
		if err := p.ApplyLasting(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

// ApplyLasting is Apply for a child that outlives the resource, such as the Secret
// that opens its data. It gets no owner and is never pruned.
func (p *Pass) ApplyLasting(ctx context.Context, child client.Object) error {
	kind, err := p.client.GroupVersionKindFor(child)
	if err != nil {
		return err
	}
	p.applied[childKey{kind.GroupKind(), child.GetName()}] = true
	title := kind.Kind + " " + child.GetName()

	keepIDs, err := p.useAssignedIDs(ctx, child)
	if err != nil {
		return fmt.Errorf("applying %s: %w", title, err)
	}

	applier := p.applier
	applier.Memo = &p.memory.children
	reason, err := applier.Apply(ctx, child, func(live client.Object) error {
		if p.leftOver(live) {
			return errTerminating
		}
		inherited := p.inherits != nil && metav1.GetControllerOfNoCopy(live) == nil && p.inherits(live)
		if err := owner.Check(p.resource, live, child); err != nil && !inherited {
			return err
		}
		if live.GetDeletionTimestamp() != nil {
			return errTerminating
		}
		keepSelector(live, child)
		keepIDs(live)
		return nil
	})
	if set, ok := child.(*appsv1.StatefulSet); ok && apply.IsImmutable(err) {
		err = p.orphan(ctx, set)
	}

	var foreign *owner.ForeignError
	switch {
	case errors.As(err, &foreign):
		p.Again(foreignRecheck)
		return Stall("NameTaken", fmt.Sprintf("%s %s; delete it, or give this resource another name", title, foreign))
	case errors.Is(err, errTerminating):
		p.Again(time.Second)
		return Wait("ReplacingChild", fmt.Sprintf("%s %s, and is made again once it is gone", title, err))
	case apply.IsRefused(err):
		return Stall("ChildRefused", fmt.Sprintf("the API server refuses %s; correct the spec: %s", title, err))
	case err != nil:
		return fmt.Errorf("applying %s: %w", title, err)
	case reason.Cause == apply.Drifted:
		related := &corev1.ObjectReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: child.GetNamespace(), Name: child.GetName()}
		p.event(related, corev1.EventTypeWarning, "Repaired", fmt.Sprintf("Repaired %s: %s", title, reason))
	case reason.Cause != "":
		log.FromContext(ctx).Info("Applied", "child", title, "because", reason.String())
	}
	return nil
}

// ChildTrouble passes on what the controller of a child of one of our kinds says, as Wait or
// Stall, or returns nil if that is Ready. The reason starts with role.
func ChildTrouble(role, kind string, child common.Resource) error {
	status, title := child.CommonStatus(), kind+" "+child.GetName()
	ready := meta.FindStatusCondition(status.Conditions, common.Ready)
	switch {
	case ready == nil || status.ObservedGeneration != child.GetGeneration():
		return Wait(role+"NotReady", title+" has not been reconciled; if that lasts, check that its controller runs")
	case meta.IsStatusConditionTrue(status.Conditions, common.Stalled):
		return Stall(role+"Stalled", title+": "+ready.Message)
	case ready.Status != metav1.ConditionTrue:
		return Wait(role+"NotReady", title+": "+ready.Message)
	}
	return nil
}

// leftOver reports whether object belongs to a deleted resource of the same name,
// and so awaits the garbage collector.
func (p *Pass) leftOver(object client.Object) bool {
	parent := metav1.GetControllerOfNoCopy(object)
	return parent != nil && parent.Kind == p.kind.Kind && parent.Name == p.resource.GetName() && parent.UID != p.resource.GetUID()
}

// keepSelector fits desired to the selector of a live workload, which cannot
// change and which a predecessor may have chosen.
func keepSelector(live, desired client.Object) {
	switch desired := desired.(type) {
	case *appsv1.Deployment:
		if live, ok := live.(*appsv1.Deployment); ok {
			desired.Spec.Selector = live.Spec.Selector
			desired.Spec.Template.Labels = labels.Merge(desired.Spec.Template.Labels, live.Spec.Selector.MatchLabels)
		}
	case *appsv1.DaemonSet:
		if live, ok := live.(*appsv1.DaemonSet); ok {
			desired.Spec.Selector = live.Spec.Selector
			desired.Spec.Template.Labels = labels.Merge(desired.Spec.Template.Labels, live.Spec.Selector.MatchLabels)
		}
	case *appsv1.StatefulSet:
		if live, ok := live.(*appsv1.StatefulSet); ok {
			desired.Spec.Selector = live.Spec.Selector
			desired.Spec.Template.Labels = labels.Merge(desired.Spec.Template.Labels, live.Spec.Selector.MatchLabels)
		}
	}
}

// orphan deletes a StatefulSet whose immutable fields must change, but not its pods
// and claims. The one that a later pass creates adopts them.
func (p *Pass) orphan(ctx context.Context, desired *appsv1.StatefulSet) error {
	// Only if its successor would be accepted, or the pods would be left alone.
	trial := desired.DeepCopy()
	// Not a generated name: a refusal quotes it, and would differ in every pass.
	trial.Name = "dry-run-" + string(p.resource.GetUID())
	if err := p.client.Create(ctx, trial, client.DryRunAll); err != nil {
		return err
	}
	// What was learnt from the old one, such as its images, cannot be learnt again.
	if err := p.SaveStatus(ctx); err != nil {
		return err
	}
	if err := p.client.Delete(ctx, desired, client.PropagationPolicy(metav1.DeletePropagationOrphan)); client.IgnoreNotFound(err) != nil {
		return err
	}
	p.Event(corev1.EventTypeNormal, "Recreating",
		fmt.Sprintf("Recreating StatefulSet %s around its pods, to change a field that cannot be edited", desired.Name))
	return errTerminating
}
