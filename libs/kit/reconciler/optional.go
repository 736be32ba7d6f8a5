package reconciler

import (
	"context"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const discoveryInterval = 5 * time.Second

// optionalKinds are the children of one controller whose CRDs may be installed or removed at any time.
type optionalKinds struct {
	watches *watches
	kinds   []*optionalKind
	// initialChanges is the count of changes when the controller was registered.
	initialChanges int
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

// changes returns a source that enqueues every resource when a CRD is installed or removed.
func (o *optionalKinds) changes(listResources func(context.Context) ([]client.Object, error)) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		handled := o.initialChanges
		poll := func(ctx context.Context) {
			changes, err := o.watches.refresh(ctx)
			if err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Cannot tell which optional CRDs exist")
			}
			if changes == handled {
				return
			}

			resources, err := listResources(ctx)
			if err != nil {
				// The next poll tries again.
				return
			}
			handled = changes
			for _, resource := range resources {
				queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(resource)})
			}
		}

		go wait.UntilWithContext(ctx, poll, discoveryInterval)
		return nil
	})
}
