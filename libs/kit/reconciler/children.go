package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
		if err := p.ApplyUnowned(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

// ApplyUnowned is Apply for a child that outlives the resource, such as the Secret with the
// password of its data. The child gets no owner reference and is never pruned.
func (p *Pass) ApplyUnowned(ctx context.Context, child client.Object) error {
	kind, err := kindOf(p.client, child)
	if err != nil {
		return err
	}
	p.applied[childKey{kind: kind.GroupKind(), name: child.GetName()}] = true
	title := kind.Kind + " " + child.GetName()

	keepLiveIDs, err := p.useAssignedIDs(ctx, child)
	if err != nil {
		return fmt.Errorf("applying %s: %w", title, err)
	}

	applier := p.applier
	applier.Memo = &p.state.children
	// Only until the first status is written, or someone else's object would get a refused write in every pass.
	applier.ExpectAbsent = p.stored.CommonStatus().ObservedGeneration < 1
	reason, err := applier.Apply(ctx, child, func(live client.Object) error {
		if err := p.checkWritable(live, child); err != nil {
			return err
		}
		keepSelector(live, child)
		keepLiveIDs(live)
		return nil
	})
	if set, ok := child.(*appsv1.StatefulSet); ok && apply.IsImmutable(err) {
		err = p.deleteOrphaningPods(ctx, set)
	}
	if err != nil {
		return p.explainApplyError(title, err)
	}

	if reason.Cause == apply.Drifted {
		related := &corev1.ObjectReference{
			APIVersion: kind.GroupVersion().String(),
			Kind:       kind.Kind,
			Namespace:  child.GetNamespace(),
			Name:       child.GetName(),
		}
		message := fmt.Sprintf("Repaired %s: %s", title, reason)
		p.EventAbout(related, corev1.EventTypeWarning, common.ReasonRepaired, message)
	} else if reason.Cause != "" {
		log.FromContext(ctx).Info("Applied", "child", title, "because", reason.String())
	}

	if set, ok := child.(*appsv1.StatefulSet); ok {
		return p.labelClaims(ctx, set)
	}
	return nil
}

// checkWritable returns an error if live belongs to someone else or is about to be deleted.
func (p *Pass) checkWritable(live, desired client.Object) error {
	if p.awaitsGarbageCollection(live) {
		return errTerminating
	}

	adopt := p.shouldAdopt != nil && metav1.GetControllerOfNoCopy(live) == nil && p.shouldAdopt(live)
	if !adopt {
		if err := owner.Check(p.resource, live, desired); err != nil {
			return err
		}
	}

	if live.GetDeletionTimestamp() != nil {
		return errTerminating
	}
	return nil
}

// explainApplyError turns the errors that a retry does not fix into Stall or Wait.
func (p *Pass) explainApplyError(title string, err error) error {
	if foreign, ok := errors.AsType[*owner.ForeignError](err); ok {
		p.RequeueAfter(foreignRecheck)
		message := fmt.Sprintf("%s %s; delete it, or give this resource another name", title, foreign)
		return Stall(common.ReasonNameTaken, message)
	}
	if errors.Is(err, errTerminating) {
		p.RequeueAfter(time.Second)
		return Wait(common.ReasonReplacingChild, fmt.Sprintf("%s %s, and is made again once it is gone", title, err))
	}
	if apply.IsRefused(err) {
		message := fmt.Sprintf("the API server refuses %s; correct the spec: %s", title, serverError(err))
		return Stall(common.ReasonChildRefused, message)
	}
	return fmt.Errorf("applying %s: %w", title, err)
}

// serverError returns the API server's own error, without the context that was wrapped around it.
func serverError(err error) error {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status
	}
	return err
}

// CheckChildReady reads the conditions of a child that is itself a Flotilla resource. It returns nil
// if the child is Ready, and otherwise a Wait or Stall error whose reason starts with reasonPrefix.
func CheckChildReady(reasonPrefix, kind string, child common.Resource) error {
	status := child.CommonStatus()
	title := kind + " " + child.GetName()
	ready := meta.FindStatusCondition(status.Conditions, common.Ready)

	switch {
	case ready == nil || status.ObservedGeneration != child.GetGeneration():
		return Wait(reasonPrefix+"NotReady", title+" has not been reconciled; if that lasts, check that its controller runs")
	case meta.IsStatusConditionTrue(status.Conditions, common.Stalled):
		return Stall(reasonPrefix+"Stalled", title+": "+ready.Message)
	case ready.Status != metav1.ConditionTrue:
		return Wait(reasonPrefix+"NotReady", title+": "+ready.Message)
	}
	return nil
}

// awaitsGarbageCollection reports whether object belongs to a deleted resource of the same name.
func (p *Pass) awaitsGarbageCollection(object client.Object) bool {
	parent := metav1.GetControllerOfNoCopy(object)
	if parent == nil {
		return false
	}
	return parent.Kind == p.kind.Kind && parent.Name == p.resource.GetName() && parent.UID != p.resource.GetUID()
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

// deleteOrphaningPods deletes a StatefulSet whose immutable fields must change, but not its pods
// and claims. A later pass creates the replacement, which adopts them. It returns errTerminating
// on success.
func (p *Pass) deleteOrphaningPods(ctx context.Context, desired *appsv1.StatefulSet) error {
	// Check that the replacement would be accepted, or the pods would be left without a controller.
	// The name is fixed because a refusal quotes it, and the message must not change in every pass.
	trial := desired.DeepCopy()
	trial.Name = "dry-run-" + string(p.resource.GetUID())
	if err := p.client.Create(ctx, trial, client.DryRunAll); err != nil {
		return fmt.Errorf("validating its replacement: %w", err)
	}

	// Status holds what was read from the old StatefulSet, such as its images.
	if err := p.SaveStatus(ctx); err != nil {
		return err
	}

	err := p.client.Delete(ctx, desired, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting it without its pods: %w", err)
	}
	p.Event(corev1.EventTypeNormal, common.ReasonRecreating,
		fmt.Sprintf("Recreating StatefulSet %s around its pods, to change a field that cannot be edited", desired.Name))
	return errTerminating
}
