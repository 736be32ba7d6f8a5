package reconciler

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/kit/internal/served"
	"github.com/flotilla/flotilla/libs/kit/syncmap"
)

// watches keeps the informers of one manager, which its controllers share. It polls
// discovery for the optional kinds, because watching CRDs would need a ClusterRole.
type watches struct {
	mgr       manager.Manager
	discovery *discovery.DiscoveryClient
	indexed   syncmap.Map[reflect.Type, bool]

	mutex    sync.Mutex
	optional []*optionalKind
	// changes counts how often an optional CRD was installed or removed.
	changes int
}

type optionalKind struct {
	object    client.Object
	kind      schema.GroupVersionKind
	installed atomic.Bool
	// watchers subscribe each controller to a new informer.
	watchers []func(client.Object) error
}

var watchesByManager syncmap.Map[manager.Manager, *watches]

// watchesOf returns the watches that all controllers of mgr share.
func watchesOf(ctx context.Context, mgr manager.Manager) (*watches, error) {
	api, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, fmt.Errorf("creating a discovery client: %w", err)
	}

	shared := watchesByManager.LoadOrStore(mgr, &watches{mgr: mgr, discovery: api})
	context.AfterFunc(ctx, func() { watchesByManager.Delete(mgr) })
	return shared, nil
}

// index lets cached objects of a kind be found by their resource.
func (w *watches) index(ctx context.Context, object client.Object) error {
	objectType := reflect.TypeOf(object)
	if _, done := w.indexed.Load(objectType); done {
		return nil
	}
	w.indexed.Store(objectType, true)

	if err := w.mgr.GetCache().IndexField(ctx, object, resourceIndex, resourceOf); err != nil {
		return fmt.Errorf("indexing %T: %w", object, err)
	}
	return nil
}

// refresh asks which optional CRDs exist, and starts or stops their informers. It returns the
// count of changes so far, also with an error.
func (w *watches) refresh(ctx context.Context) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	for _, kind := range w.optional {
		installed, err := served.Kind(ctx, w.discovery, kind.kind)
		if err != nil {
			return w.changes, err
		}
		if installed == kind.installed.Load() {
			continue
		}

		w.changes++
		if err := w.resetInformer(ctx, kind, installed); err != nil {
			return w.changes, err
		}
	}
	return w.changes, nil
}

// optionalKinds calls watch for each of objects whenever its CRD is installed. It must not be
// called once the manager runs.
func (w *watches) optionalKinds(
	ctx context.Context, objects []client.Object, watch func(client.Object) error,
) (*optionalKinds, error) {
	result := &optionalKinds{watches: w}
	for _, object := range objects {
		kind, err := w.optionalKindOf(object)
		if err != nil {
			return nil, err
		}
		kind.watchers = append(kind.watchers, watch)
		result.kinds = append(result.kinds, kind)

		if kind.installed.Load() {
			if err := watch(object); err != nil {
				return nil, err
			}
		}
	}

	// Ask before the first pass, or a restart would report every CRD as missing.
	changes, err := w.refresh(ctx)
	if err != nil {
		return nil, err
	}
	result.initialChanges = changes
	return result, nil
}

// optionalKindOf returns the shared entry for the kind of object, and adds it if there is none.
func (w *watches) optionalKindOf(object client.Object) (*optionalKind, error) {
	kind, err := kindOf(w.mgr.GetClient(), object)
	if err != nil {
		return nil, err
	}
	for _, known := range w.optional {
		if known.kind == kind {
			return known, nil
		}
	}

	added := &optionalKind{object: object, kind: kind}
	w.optional = append(w.optional, added)
	return added, nil
}

// resetInformer removes the informer of kind, and starts another if the kind is served. It always
// removes first: a failed attempt, or a pass that raced the CRD's removal, can leave one behind.
func (w *watches) resetInformer(ctx context.Context, kind *optionalKind, installed bool) error {
	log.FromContext(ctx).Info("Optional CRD", "kind", kind.kind.Kind, "installed", installed)
	kind.installed.Store(false)
	w.indexed.Delete(reflect.TypeOf(kind.object))
	if err := w.mgr.GetCache().RemoveInformer(ctx, kind.object); err != nil {
		return fmt.Errorf("stopping the watch on %s: %w", kind.kind.Kind, err)
	}
	if !installed {
		return nil
	}
	if err := w.index(ctx, kind.object); err != nil {
		return err
	}
	for _, watch := range kind.watchers {
		if err := watch(kind.object); err != nil {
			return err
		}
	}
	kind.installed.Store(true)
	return nil
}
