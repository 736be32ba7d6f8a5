package reconciler

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const discoveryInterval = 5 * time.Second

// optionalKinds watches kinds for as long as their CRDs exist. It polls discovery,
// because watching CRDs would need a ClusterRole.
type optionalKinds struct {
	discovery *discovery.DiscoveryClient
	cache     cache.Cache
	watch     func(context.Context, client.Object) error
	kinds     []*optionalKind
}

type optionalKind struct {
	object    client.Object
	kind      schema.GroupVersionKind
	installed atomic.Bool
}

func newOptionalKinds(
	ctx context.Context, mgr manager.Manager, objects []client.Object, watch func(context.Context, client.Object) error,
) (*optionalKinds, error) {
	api, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, fmt.Errorf("creating a discovery client: %w", err)
	}
	optional := &optionalKinds{discovery: api, cache: mgr.GetCache(), watch: watch}
	for _, object := range objects {
		kind, err := mgr.GetClient().GroupVersionKindFor(object)
		if err != nil {
			return nil, err
		}
		optional.kinds = append(optional.kinds, &optionalKind{object: object, kind: kind})
	}
	// Look before the first pass, or a restart would report every CRD as missing.
	_, err = optional.refresh(ctx)
	return optional, err
}

// installed is true for any kind that is not optional.
func (o *optionalKinds) installed(object client.Object) bool {
	for _, kind := range o.kinds {
		if reflect.TypeOf(kind.object) == reflect.TypeOf(object) {
			return kind.installed.Load()
		}
	}
	return true
}

func (o *optionalKinds) present() []client.Object {
	var objects []client.Object
	for _, kind := range o.kinds {
		if kind.installed.Load() {
			objects = append(objects, kind.object)
		}
	}
	return objects
}

// changes is a source that queues every resource when a CRD comes or goes.
func (o *optionalKinds) changes(resources func(context.Context) ([]client.Object, error)) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		pending := false
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			changed, err := o.refresh(ctx)
			if err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Cannot tell which optional CRDs exist")
			}
			if pending = pending || changed; !pending {
				return
			}
			objects, err := resources(ctx)
			pending = err != nil
			for _, object := range objects {
				queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			}
		}, discoveryInterval)
		return nil
	})
}

func (o *optionalKinds) refresh(ctx context.Context) (changed bool, err error) {
	for _, kind := range o.kinds {
		served, err := o.served(ctx, kind.kind)
		if err != nil {
			return changed, err
		}
		if served == kind.installed.Load() {
			continue
		}
		changed = true
		// Always start afresh: a failed attempt, or a pass that raced the removal,
		// can leave an informer behind.
		kind.installed.Store(false)
		if err := o.cache.RemoveInformer(ctx, kind.object); err != nil {
			return changed, fmt.Errorf("stopping the watch on %s: %w", kind.kind.Kind, err)
		}
		if served {
			if err := o.watch(ctx, kind.object); err != nil {
				return changed, err
			}
			kind.installed.Store(true)
		}
		log.FromContext(ctx).Info("Optional CRD", "kind", kind.kind.Kind, "installed", served)
	}
	return changed, nil
}

func (o *optionalKinds) served(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var list metav1.APIResourceList
	err := o.discovery.RESTClient().Get().AbsPath("/apis", kind.Group, kind.Version).Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("discovering %s: %w", kind.GroupVersion(), err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }), nil
}
