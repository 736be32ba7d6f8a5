package reconciler

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// watches keeps the informers of one manager, which its controllers share. It polls
// discovery for the optional kinds, because watching CRDs would need a ClusterRole.
type watches struct {
	mgr       manager.Manager
	discovery *discovery.DiscoveryClient
	indexed   sync.Map

	mutex    sync.Mutex
	optional []*optionalKind
	// changes counts the CRDs that came or went.
	changes int
}

type optionalKind struct {
	object    client.Object
	kind      schema.GroupVersionKind
	installed atomic.Bool
	// watchers subscribe each controller to a new informer.
	watchers []func(client.Object) error
}

var watchesByManager sync.Map

func watchesOf(ctx context.Context, mgr manager.Manager) (*watches, error) {
	api, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, fmt.Errorf("creating a discovery client: %w", err)
	}
	stored, _ := watchesByManager.LoadOrStore(mgr, &watches{mgr: mgr, discovery: api})
	context.AfterFunc(ctx, func() { watchesByManager.Delete(mgr) })
	shared, _ := stored.(*watches)
	return shared, nil
}

// index lets cached objects of a kind be found by their resource.
func (w *watches) index(ctx context.Context, object client.Object) error {
	if _, done := w.indexed.LoadOrStore(reflect.TypeOf(object), true); done {
		return nil
	}
	if err := w.mgr.GetCache().IndexField(ctx, object, resourceIndex, resourceOf); err != nil {
		return fmt.Errorf("indexing %T: %w", object, err)
	}
	return nil
}

// optionalKinds has watch called for each of objects whenever its CRD appears. It must
// not be called once the manager runs.
func (w *watches) optionalKinds(ctx context.Context, objects []client.Object, watch func(client.Object) error) (*optionalKinds, error) {
	mine := &optionalKinds{watches: w}
	for _, object := range objects {
		kind, err := w.mgr.GetClient().GroupVersionKindFor(object)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(w.optional, func(known *optionalKind) bool { return known.kind == kind })
		if at < 0 {
			at, w.optional = len(w.optional), append(w.optional, &optionalKind{object: object, kind: kind})
		}
		shared := w.optional[at]
		shared.watchers, mine.kinds = append(shared.watchers, watch), append(mine.kinds, shared)
		if shared.installed.Load() {
			if err := watch(object); err != nil {
				return nil, err
			}
		}
	}
	// Look before the first pass, or a restart would report every CRD as missing.
	var err error
	mine.since, err = w.refresh(ctx)
	return mine, err
}

func (w *watches) refresh(ctx context.Context) (changes int, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, kind := range w.optional {
		served, err := w.served(ctx, kind.kind)
		if err == nil && served != kind.installed.Load() {
			w.changes++
			err = w.follow(ctx, kind, served)
		}
		if err != nil {
			return w.changes, err
		}
	}
	return w.changes, nil
}

// follow always starts afresh: a failed attempt, or a pass that raced the removal, can
// leave an informer behind.
func (w *watches) follow(ctx context.Context, kind *optionalKind, served bool) error {
	log.FromContext(ctx).Info("Optional CRD", "kind", kind.kind.Kind, "installed", served)
	kind.installed.Store(false)
	w.indexed.Delete(reflect.TypeOf(kind.object))
	if err := w.mgr.GetCache().RemoveInformer(ctx, kind.object); err != nil {
		return fmt.Errorf("stopping the watch on %s: %w", kind.kind.Kind, err)
	}
	if !served {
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

func (w *watches) served(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var list metav1.APIResourceList
	err := w.discovery.RESTClient().Get().AbsPath("/apis", kind.Group, kind.Version).Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("discovering %s: %w", kind.GroupVersion(), err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind }), nil
}
