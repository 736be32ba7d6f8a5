package reconciler

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/apply"
)

const (
	defaultFinalizer = "flotilla.dev/finalize"
	// finalizeTimeout keeps a finalizer that cannot finish from holding up a
	// namespace's deletion for ever.
	finalizeTimeout = 5 * time.Minute
	conflictRetry   = 50 * time.Millisecond
	// closingTimeout is for what follows a pass, which may have used up its own time.
	closingTimeout = 30 * time.Second
)

// environment is what all passes of one controller share.
type environment struct {
	name      string
	kind      schema.GroupVersionKind
	client    client.Client
	reader    client.Reader
	recorder  events.EventRecorder
	applier   apply.Applier
	children  []client.Object
	inherits  func(client.Object) bool
	optional  *optionalKinds
	finalizer string

	// memories maps a resource's key to its *memory.
	memories sync.Map
	// namespaces maps a namespace's name to its namespaceIDs.
	namespaces sync.Map
}

// memory is what one pass over a resource leaves for the next. Losing it only costs requests.
type memory struct {
	uid types.UID
	// written is the resourceVersion of our last write, until the cache has it.
	written  string
	children apply.Memo
	refusals map[string]refusal
	// obstacles is what is known of why pods do not run.
	obstacles obstacleMemory
}

type loop[T common.Resource] struct {
	Controller[T]
	*environment
}

func (l *loop[T]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	stored, _ := l.memories.LoadOrStore(key, &memory{})
	remembered, _ := stored.(*memory)
	resource, err := l.load(ctx, key, remembered)
	if err != nil {
		if apierrors.IsNotFound(err) {
			l.memories.Delete(key)
			conditionMetrics.forget(l.kind.Kind, key)
			l.forget(key)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	// It can be deleted and made again between two passes.
	if remembered.uid != "" && remembered.uid != resource.GetUID() {
		l.forget(key)
		remembered.refusals = nil
		remembered.obstacles = obstacleMemory{}
	}
	remembered.uid = resource.GetUID()

	pass := newPass(l.environment, resource, remembered)
	if resource.GetDeletionTimestamp() != nil {
		err = l.finalize(ctx, pass, resource)
	} else {
		err = l.run(ctx, pass, resource)
	}
	switch {
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: conflictRetry}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: pass.again}, nil
}

func (l *loop[T]) forget(key client.ObjectKey) {
	if l.Forget != nil {
		l.Forget(key)
	}
}

// load reads from the cache, unless that has yet to see our last write: acting on
// the old status would repeat the write, or a step of a longer operation.
func (l *loop[T]) load(ctx context.Context, key client.ObjectKey, remembered *memory) (T, error) {
	resource := newResource[T]()
	if err := l.client.Get(ctx, key, resource); err != nil {
		return resource, err
	}
	if remembered.written == "" {
		return resource, nil
	}
	cached := resource.GetResourceVersion()
	if cached != remembered.written {
		resource = newResource[T]()
		if err := l.reader.Get(ctx, key, resource); err != nil {
			return resource, err
		}
	}
	if cached == resource.GetResourceVersion() {
		remembered.written = ""
	}
	return resource, nil
}

func (l *loop[T]) run(ctx context.Context, pass *Pass, resource T) error {
	if resource.Suspended() {
		l.forget(client.ObjectKeyFromObject(resource))
		if l.Suspend != nil {
			l.Suspend(pass, resource)
		}
		return pass.conclude(ctx, suspended)
	}
	if l.Finalize != nil {
		if err := pass.editFinalizers(ctx, controllerutil.AddFinalizer); err != nil {
			return err
		}
	}
	err := l.Controller.Reconcile(ctx, pass, resource)
	if err == nil {
		pass.dropSuspendedConditions()
		err = pass.prune(ctx)
	}
	return pass.report(ctx, err)
}

func (l *loop[T]) finalize(ctx context.Context, pass *Pass, resource T) error {
	if !controllerutil.ContainsFinalizer(resource, l.finalizer) {
		return nil
	}
	if l.Finalize != nil {
		err := l.Finalize(ctx, pass, resource)
		if left := finalizeTimeout - time.Since(resource.GetDeletionTimestamp().Time); err != nil || pass.waiting != nil {
			if l.FinalizeEnds {
				return pass.report(ctx, err)
			}
			if left > 0 {
				pass.Again(left)
				return pass.report(ctx, err)
			}
			pass.Event(corev1.EventTypeWarning, "FinalizerAbandoned", "Clean-up did not finish: "+pass.outcome(err).message)
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	ctx, cancel := closingContext(ctx)
	defer cancel()
	return client.IgnoreNotFound(pass.editFinalizers(ctx, controllerutil.RemoveFinalizer))
}

func closingContext(pass context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(pass), closingTimeout)
}

// report writes the status for how a pass ended, and returns what needs a retry.
func (p *Pass) report(ctx context.Context, err error) error {
	if apierrors.IsConflict(err) || errors.Is(ctx.Err(), context.Canceled) {
		// Neither says anything about the resource.
		return err
	}
	ctx, cancel := closingContext(ctx)
	defer cancel()

	result := p.outcome(err)
	switch {
	case result.state != stateWaiting && p.waiting == nil:
	case err == nil && p.awaitsPods && !p.hasPods:
		p.Again(podlessRecheck)
	default:
		p.Again(waitRecheck)
	}
	if result.state != stateFailed {
		err = nil
	}
	if result.state == stateWaiting && p.resource.GetDeletionTimestamp() == nil {
		result = p.explainWait(ctx, result)
	} else if result.state == stateReady {
		p.memory.obstacles = obstacleMemory{}
	}
	return errors.Join(err, p.conclude(ctx, result))
}

func (p *Pass) editFinalizers(ctx context.Context, edit func(client.Object, string) bool) error {
	edited := clone(p.resource)
	if !edit(edited, p.finalizer) {
		return nil
	}
	// A patch, because an update would store the spec as our types print it.
	if err := p.client.Patch(ctx, edited, client.MergeFromWithOptions(p.resource, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	for _, resource := range []common.Resource{p.resource, p.stored} {
		resource.SetFinalizers(edited.GetFinalizers())
	}
	p.wrote(edited.GetResourceVersion())
	return nil
}

func clone(resource common.Resource) common.Resource {
	copied, _ := resource.DeepCopyObject().(common.Resource)
	return copied
}
