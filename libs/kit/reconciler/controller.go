// Package reconciler runs the loop that all controllers share: load the resource,
// finalize or reconcile it, prune what it no longer wants, and write status once.
package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// What the loop itself needs, which every controller's role includes.
//
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=namespaces;persistentvolumeclaims,verbs=get
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=list;create;patch
// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=podmonitors;prometheusrules,verbs=get;list;watch;create;update;patch;delete

const (
	// workers is high because a pass may wait out a hung server's deadline, and
	// must not keep other resources waiting meanwhile.
	workers = 64
	// resourceIndex finds cached children and pods by their resource.
	resourceIndex = "flotilla.resource"
)

// passTimeout is the last resort; outside calls have shorter deadlines of their own.
// It is a variable for the sake of tests.
var passTimeout = 2 * time.Minute

// Controller describes how one kind is reconciled.
type Controller[T common.Resource] struct {
	// Name is the controller's short name, as in app.App and labels.Identity.
	Name string
	// Children are the kinds that Reconcile applies. They are watched and pruned.
	// PodMonitor and PrometheusRule need no mention.
	Children []client.Object
	// Optional are children whose CRD may come and go; see Pass.Installed.
	Optional []client.Object
	// Predecessors are the field managers of the operators that this one replaces.
	Predecessors []string
	// Inherits, if set, recognises a predecessor's object that has no owner to tell by. Apply then adopts it.
	Inherits func(live client.Object) bool
	// Sources are further reasons to reconcile.
	Sources []source.Source

	// Reconcile applies the children and fills in the kind's own status. Returning
	// nil says that it applied every child it wants, and that the resource is Ready
	// unless it called Pass.Wait.
	Reconcile func(ctx context.Context, pass *Pass, resource T) error
	// Finalize, if set, runs before a resource is deleted, even a suspended one.
	// The resource goes once it returns nil without calling Pass.Wait, or after
	// five minutes.
	Finalize func(ctx context.Context, pass *Pass, resource T) error
	// Finalizer, if set, replaces the finalizer's name with a predecessor's.
	Finalizer string
	// FinalizeEnds says that Finalize gives up by itself, and lifts the five minutes.
	FinalizeEnds bool
	// Workers, if set, replaces the 64 passes that run at once. A hung server holds one.
	Workers int
	// Suspend, if set, withdraws what status claims to know of a suspended resource. The loop
	// makes every condition unknown, so a fact that must last needs a field of its own.
	Suspend func(pass *Pass, resource T)
	// Forget, if set, drops what the controller holds in memory for a resource that
	// is gone, replaced or suspended.
	Forget func(resource client.ObjectKey)
}

// Register adds the controller to mgr, which may have others. ctx must last as long as mgr.
func (c Controller[T]) Register(ctx context.Context, mgr manager.Manager) error {
	kind, err := mgr.GetClient().GroupVersionKindFor(newResource[T]())
	if err != nil {
		return err
	}
	shared := &environment{
		name:      c.Name,
		kind:      kind,
		client:    mgr.GetClient(),
		reader:    mgr.GetAPIReader(),
		recorder:  mgr.GetEventRecorder(c.Name + "-controller"),
		applier:   apply.Applier{Client: mgr.GetClient(), Reader: mgr.GetAPIReader(), Predecessors: c.Predecessors},
		children:  c.Children,
		finalizer: cmp.Or(c.Finalizer, defaultFinalizer),
		inherits:  c.Inherits,
	}
	namespaced, err := mgr.GetClient().IsObjectNamespaced(newResource[T]())
	if err != nil {
		return err
	}
	runner, err := controller.New(c.Name, mgr, controller.Options{
		Reconciler:              &loop[T]{Controller: c, environment: shared},
		MaxConcurrentReconciles: cmp.Or(c.Workers, workers),
		ReconciliationTimeout:   passTimeout,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 15*time.Second),
		// Tests start one controller many times in a process.
		SkipNameValidation: new(true),
	})
	if err != nil {
		return fmt.Errorf("creating the %s controller: %w", c.Name, err)
	}

	watches, err := watchesOf(ctx, mgr)
	if err != nil {
		return err
	}
	watch := func(child client.Object) error {
		// Not source.Kind, which subscribes in the background. When a CRD arrives, a child
		// could be made and deleted before that, and would never be missed.
		informer, err := mgr.GetCache().GetInformer(ctx, child, cache.BlockUntilSynced(false))
		if err != nil {
			return fmt.Errorf("watching %T: %w", child, err)
		}
		return runner.Watch(&source.Informer{Informer: informer, Handler: handler.EnqueueRequestsFromMapFunc(requestsFor(namespaced))})
	}
	for _, child := range append([]client.Object{&corev1.Pod{}}, c.Children...) {
		if err := errors.Join(watches.index(ctx, child), watch(child)); err != nil {
			return err
		}
	}

	optional := append([]client.Object{&monitoringv1.PodMonitor{}, &monitoringv1.PrometheusRule{}}, c.Optional...)
	if shared.optional, err = watches.optionalKinds(ctx, optional, watch); err != nil {
		return err
	}
	sources := append([]source.Source{
		source.Kind[client.Object](mgr.GetCache(), newResource[T](), &handler.EnqueueRequestForObject{}),
		shared.optional.changes(shared.allResources),
	}, c.Sources...)
	for _, events := range sources {
		if err := runner.Watch(events); err != nil {
			return err
		}
	}
	return nil
}

func newResource[T common.Resource]() T {
	resource, _ := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	return resource
}

// Children are traced by label and not by owner, since pods and lasting Secrets
// do not name the resource as theirs.
func resourceOf(object client.Object) []string {
	return []string{object.GetLabels()[labels.Resource]}
}

func requestsFor(namespaced bool) handler.MapFunc {
	return func(_ context.Context, object client.Object) []reconcile.Request {
		key := types.NamespacedName{Name: object.GetLabels()[labels.Resource]}
		if key.Name == "" {
			return nil
		}
		if namespaced {
			key.Namespace = object.GetNamespace()
		}
		return []reconcile.Request{{NamespacedName: key}}
	}
}

// list returns the cached objects of a kind.
func (e *environment) list(ctx context.Context, kind schema.GroupVersionKind, options ...client.ListOption) ([]client.Object, error) {
	blank, err := e.client.Scheme().New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err != nil {
		return nil, err
	}
	list, ok := blank.(client.ObjectList)
	if !ok {
		return nil, fmt.Errorf("%T is not a list", blank)
	}
	if err := e.client.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, fmt.Errorf("listing %s: %w", kind.Kind, err)
	}
	var objects []client.Object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if object, ok := item.(client.Object); ok {
			objects = append(objects, object)
		}
		return nil
	})
	return objects, err
}

func (e *environment) allResources(ctx context.Context) ([]client.Object, error) {
	return e.list(ctx, e.kind)
}
