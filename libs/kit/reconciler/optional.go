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

// optionalKinds are the children of one controller whose CRDs may come and go.
type optionalKinds struct {
	watches *watches
	kinds   []*optionalKind
	// since is the count of changes when the controller was registered.
	since int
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
		seen := o.since
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			changes, err := o.watches.refresh(ctx)
			if err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Cannot tell which optional CRDs exist")
			}
			if changes == seen {
				return
			}
			objects, err := resources(ctx)
			if err == nil {
				seen = changes
			}
			for _, object := range objects {
				queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			}
		}, discoveryInterval)
		return nil
	})
}
