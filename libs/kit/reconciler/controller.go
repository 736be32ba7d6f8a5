package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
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
	// defaultWorkers is high because a pass can block until a request to a hung server times out,
	// and other resources must not wait for that.
	defaultWorkers = 64
	// minRetryDelay and maxRetryDelay bound the backoff after a failed pass.
	minRetryDelay = 50 * time.Millisecond
	maxRetryDelay = 15 * time.Second
	// resourceIndex finds cached children and pods by their resource.
	resourceIndex = "flotilla.resource"
)

// passTimeout is the last resort: calls to other systems have shorter deadlines. Tests change it.
var passTimeout = 2 * time.Minute

// Controller describes how one kind is reconciled.
type Controller[T common.Resource] struct {
	// Name is the controller's short name, as in app.App and labels.Identity.
	Name string
	// Children are the kinds that Reconcile applies. They are watched and pruned.
	// PodMonitor and PrometheusRule are always included.
	Children []client.Object
	// Optional are child kinds whose CRD may not be installed; see Pass.Installed.
	Optional []client.Object
	// Predecessors are the field managers of the operators that this one replaces.
	Predecessors []string
	// ShouldAdopt, if set, recognises a predecessor's object that has no owner reference.
	// Pass.Apply then adopts the object instead of reporting that its name is taken.
	ShouldAdopt func(live client.Object) bool
	// Sources are additional triggers for reconciling.
	Sources []source.Source
	// Workers is the number of passes that can run at once. The default is 64.
	Workers int

	// Reconcile applies the children and fills in the kind's own status. Returning nil says that
	// it applied every child that it wants, and that the resource is Ready unless it was marked
	// as waiting or stalled.
	Reconcile func(ctx context.Context, pass *Pass, resource T) error

	// Finalize, if set, runs before a resource is deleted, even a suspended one. The finalizer is
	// removed once it returns nil without marking the resource as waiting, or after five minutes.
	Finalize func(ctx context.Context, pass *Pass, resource T) error
	// Finalizer, if set, replaces the finalizer's name with a predecessor's.
	Finalizer string
	// NoFinalizeTimeout removes the limit of five minutes, for a Finalize that gives up by itself.
	NoFinalizeTimeout bool

	// Suspend, if set, clears the status fields that go stale while a resource is suspended. The
	// loop sets every condition to Unknown, so a fact that must last needs a field of its own.
	Suspend func(pass *Pass, resource T)
	// Forget, if set, is called for a resource that is deleted, replaced or suspended. It is for
	// what the controller holds outside StateOf, such as metric series.
	Forget func(resource client.ObjectKey)
}

// Register adds the controller to mgr, which may have others. ctx must last as long as mgr.
func (c Controller[T]) Register(ctx context.Context, mgr manager.Manager) error {
	kind, err := kindOf(mgr.GetClient(), newResource[T]())
	if err != nil {
		return err
	}

	deps := &dependencies{
		kind:     kind,
		client:   mgr.GetClient(),
		reader:   mgr.GetAPIReader(),
		recorder: mgr.GetEventRecorder(c.Name + "-controller"),
		events:   newEventCache(mgr.GetAPIReader()),
		applier: apply.Applier{
			Client:       mgr.GetClient(),
			Reader:       mgr.GetAPIReader(),
			Predecessors: c.Predecessors,
		},
		children:    c.Children,
		finalizer:   cmp.Or(c.Finalizer, defaultFinalizer),
		shouldAdopt: c.ShouldAdopt,
	}

	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minRetryDelay, maxRetryDelay)
	runner, err := controller.New(c.Name, mgr, controller.Options{
		Reconciler:              &loop[T]{Controller: c, dependencies: deps},
		MaxConcurrentReconciles: cmp.Or(c.Workers, defaultWorkers),
		ReconciliationTimeout:   passTimeout,
		RateLimiter:             backoff,
		// Tests start one controller many times in a process.
		SkipNameValidation: new(true),
	})
	if err != nil {
		return fmt.Errorf("creating the %s controller: %w", c.Name, err)
	}

	deps.optional, err = c.watchChildren(ctx, mgr, runner)
	if err != nil {
		return err
	}

	sources := []source.Source{
		source.Kind[client.Object](mgr.GetCache(), newResource[T](), &handler.EnqueueRequestForObject{}),
		deps.optional.changes(deps.allResources),
	}
	for _, events := range append(sources, c.Sources...) {
		if err := runner.Watch(events); err != nil {
			return fmt.Errorf("adding a source to the %s controller: %w", c.Name, err)
		}
	}
	return nil
}

// watchChildren watches pods and the child kinds. Optional kinds are watched while their CRD exists.
func (c Controller[T]) watchChildren(
	ctx context.Context, mgr manager.Manager, runner controller.Controller,
) (*optionalKinds, error) {
	namespaced, err := mgr.GetClient().IsObjectNamespaced(newResource[T]())
	if err != nil {
		return nil, fmt.Errorf("looking up the scope of %T: %w", newResource[T](), err)
	}
	watches, err := watchesOf(ctx, mgr)
	if err != nil {
		return nil, err
	}

	enqueue := handler.EnqueueRequestsFromMapFunc(requestsFor(namespaced))
	watch := func(child client.Object) error {
		// source.Kind subscribes in the background. Just after a CRD is installed, a child
		// could be created and deleted before that, and its deletion would go unnoticed.
		informer, err := mgr.GetCache().GetInformer(ctx, child, cache.BlockUntilSynced(false))
		if err != nil {
			return fmt.Errorf("watching %T: %w", child, err)
		}
		if err := runner.Watch(&source.Informer{Informer: informer, Handler: enqueue}); err != nil {
			return fmt.Errorf("subscribing to %T: %w", child, err)
		}
		return nil
	}

	required := append([]client.Object{&corev1.Pod{}}, c.Children...)
	for _, child := range required {
		if err := watches.index(ctx, child); err != nil {
			return nil, err
		}
		if err := watch(child); err != nil {
			return nil, err
		}
	}

	optional := append([]client.Object{&monitoringv1.PodMonitor{}, &monitoringv1.PrometheusRule{}}, c.Optional...)
	return watches.optionalKinds(ctx, optional, watch)
}

func newResource[T common.Resource]() T {
	resource, _ := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	return resource
}

// resourceOf returns the name of the resource that an object belongs to. It reads a label,
// because pods and unowned children have no owner reference to the resource.
func resourceOf(object client.Object) []string {
	return []string{object.GetLabels()[labels.Resource]}
}

// requestsFor maps a child to a request for its resource.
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
