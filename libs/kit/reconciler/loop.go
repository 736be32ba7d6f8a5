package reconciler

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/syncmap"
)

const (
	defaultFinalizer = "flotilla.dev/finalize"
	// finalizeTimeout keeps a finalizer that cannot finish from holding up a
	// namespace's deletion for ever.
	finalizeTimeout = 5 * time.Minute
	conflictRetry   = 50 * time.Millisecond
	// finalWriteTimeout is for the writes that follow a pass, which may have used up its own time.
	finalWriteTimeout = 30 * time.Second
)

// dependencies are what all passes of one controller share.
type dependencies struct {
	kind        schema.GroupVersionKind
	client      client.Client
	reader      client.Reader
	recorder    events.EventRecorder
	events      *eventCache
	applier     apply.Applier
	children    []client.Object
	shouldAdopt func(client.Object) bool
	optional    *optionalKinds
	finalizer   string

	states     syncmap.Map[client.ObjectKey, *resourceState]
	namespaces syncmap.Map[string, namespaceIDs]
}

// loop is the reconcile.Reconciler of one Controller.
type loop[T common.Resource] struct {
	Controller[T]
	*dependencies
}

// Reconcile runs one pass.
func (l *loop[T]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	state := l.states.LoadOrStore(key, &resourceState{})

	resource, err := l.load(ctx, key, state)
	if apierrors.IsNotFound(err) {
		l.states.Delete(key)
		conditionMetrics.forget(l.kind.Kind, key)
		l.forget(key, state)
		return reconcile.Result{}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	// A resource can be deleted and created again between two passes.
	if state.uid != "" && state.uid != resource.GetUID() {
		l.forget(key, state)
		state.refusedExpansions = nil
		state.diagnosis = diagnosisState{}
	}
	state.uid = resource.GetUID()

	pass := newPass(l.dependencies, resource, state)
	if resource.GetDeletionTimestamp() != nil {
		err = l.finalize(ctx, pass, resource)
	} else {
		err = l.run(ctx, pass, resource)
	}

	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: conflictRetry}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: pass.requeueAfter}, nil
}

// forget drops what the controller holds in memory for a resource.
func (l *loop[T]) forget(key client.ObjectKey, state *resourceState) {
	state.dropControllerState()
	if l.Forget != nil {
		l.Forget(key)
	}
}

// load reads from the cache, unless the cache has not seen our last write yet. Acting on the old
// status would repeat that write, or a step of a longer operation.
func (l *loop[T]) load(ctx context.Context, key client.ObjectKey, state *resourceState) (T, error) {
	resource := newResource[T]()
	if err := l.client.Get(ctx, key, resource); err != nil {
		return resource, fmt.Errorf("reading the resource from the cache: %w", err)
	}
	if state.writtenVersion == "" {
		return resource, nil
	}

	cachedVersion := resource.GetResourceVersion()
	if cachedVersion != state.writtenVersion {
		resource = newResource[T]()
		if err := l.reader.Get(ctx, key, resource); err != nil {
			return resource, fmt.Errorf("reading the resource: %w", err)
		}
	}
	if cachedVersion == resource.GetResourceVersion() {
		state.writtenVersion = ""
	}
	return resource, nil
}

// run reconciles a resource that is not being deleted.
func (l *loop[T]) run(ctx context.Context, pass *Pass, resource T) error {
	if resource.Suspended() {
		l.forget(client.ObjectKeyFromObject(resource), pass.state)
		if l.Suspend != nil {
			l.Suspend(pass, resource)
		}
		return pass.writeOutcome(ctx, suspended)
	}

	if l.Finalize != nil {
		if err := pass.patchFinalizers(ctx, controllerutil.AddFinalizer); err != nil {
			return err
		}
	}

	if err := l.Controller.Reconcile(ctx, pass, resource); err != nil {
		return pass.report(ctx, err)
	}

	pass.dropSuspendedConditions()
	err := pass.prune(ctx)
	return pass.report(ctx, err)
}

// finalize runs the controller's clean-up, and removes the finalizer once that is done or overdue.
func (l *loop[T]) finalize(ctx context.Context, pass *Pass, resource T) error {
	if !controllerutil.ContainsFinalizer(resource, l.finalizer) {
		return nil
	}
	if l.Finalize == nil {
		return pass.removeFinalizer(ctx)
	}

	err := l.Finalize(ctx, pass, resource)
	if err == nil && !pass.Waiting() {
		return pass.removeFinalizer(ctx)
	}
	if l.NoFinalizeTimeout {
		return pass.report(ctx, err)
	}

	remaining := finalizeTimeout - time.Since(resource.GetDeletionTimestamp().Time)
	if remaining > 0 {
		pass.RequeueAfter(remaining)
		return pass.report(ctx, err)
	}

	message := "Clean-up did not finish: " + pass.outcome(err).message
	pass.Event(corev1.EventTypeWarning, common.ReasonFinalizerAbandoned, message)
	return pass.removeFinalizer(ctx)
}

// finalWriteContext outlasts the deadline of the pass, so that a timeout can still be reported.
func finalWriteContext(pass context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(pass), finalWriteTimeout)
}

// report writes the status for how a pass ended. It returns the errors that need a retry.
func (p *Pass) report(ctx context.Context, err error) error {
	// Neither a conflict nor a shutdown says anything about the resource.
	if apierrors.IsConflict(err) || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	ctx, cancel := finalWriteContext(ctx)
	defer cancel()

	result := p.outcome(err)
	if result.state == stateWaiting || p.Waiting() {
		if err == nil && p.awaitsPods && !p.hasPods {
			p.RequeueAfter(noPodsRecheck)
		} else {
			p.RequeueAfter(waitRecheck)
		}
	}

	if result.state == stateWaiting && p.resource.GetDeletionTimestamp() == nil {
		result = p.diagnoseWait(ctx, result)
	}
	if result.state == stateReady {
		p.state.diagnosis = diagnosisState{}
	}

	writeErr := p.writeOutcome(ctx, result)
	if result.state == stateFailed {
		return errors.Join(err, writeErr)
	}
	return writeErr
}

func (p *Pass) removeFinalizer(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return context.Canceled
	}
	ctx, cancel := finalWriteContext(ctx)
	defer cancel()

	err := p.patchFinalizers(ctx, controllerutil.RemoveFinalizer)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// patchFinalizers adds or removes our finalizer. edit reports whether it changed anything.
func (p *Pass) patchFinalizers(ctx context.Context, edit func(client.Object, string) bool) error {
	edited := clone(p.resource)
	changed := edit(edited, p.finalizer)
	if !changed {
		return nil
	}

	// An update would also store the spec, in the form in which our types print it.
	patch := client.MergeFromWithOptions(p.resource, client.MergeFromWithOptimisticLock{})
	if err := p.client.Patch(ctx, edited, patch); err != nil {
		return fmt.Errorf("updating finalizers: %w", err)
	}

	p.resource.SetFinalizers(edited.GetFinalizers())
	p.stored.SetFinalizers(edited.GetFinalizers())
	p.recordWrite(edited.GetResourceVersion())
	return nil
}

func clone(resource common.Resource) common.Resource {
	copied, _ := resource.DeepCopyObject().(common.Resource)
	return copied
}
