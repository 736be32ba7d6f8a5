package importer

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimecontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/sentry"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/apply"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=create

// Register adds the importer to mgr. It does nothing if the controller's role does not cover both the
// ConfigMap's namespace, which is OPERATOR_NAMESPACE, and the cloud's.
func Register(ctx context.Context, mgr manager.Manager, getenv func(string) string, reporter *sentry.Reporter) error {
	key := client.ObjectKey{
		Namespace: cmp.Or(getenv("OPERATOR_NAMESPACE"), metav1.NamespaceDefault),
		Name:      document.ConfigMapName,
	}

	err := checkAccess(ctx, mgr.GetAPIReader(), key)
	if apierrors.IsForbidden(err) {
		log.FromContext(ctx).Info("Not reading the ConfigMap, which needs both its namespace and the cloud's to be watched",
			"configMap", key, "cloud", document.CloudName)
		return nil
	}
	if err != nil {
		return err
	}

	configMaps, err := addConfigMapCache(mgr, key)
	if err != nil {
		return err
	}
	i := &importer{
		key:        key,
		configMaps: configMaps,
		applier:    apply.Applier{Client: mgr.GetClient(), Reader: mgr.GetAPIReader()},
		recorder:   mgr.GetEventRecorder(build.Name + "-controller"),
		getenv:     getenv,
	}

	loop, err := runtimecontroller.New(key.Name, mgr, runtimecontroller.Options{
		SkipNameValidation: new(true),
		Reconciler: reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			return reconcile.Result{}, reporter.Trace(ctx, "ConfigMap", key.String(), i.reconcile)
		}),
	})
	if err != nil {
		return fmt.Errorf("creating the importer: %w", err)
	}

	enqueue := handler.EnqueueRequestsFromMapFunc(i.requestsFor)
	if err := loop.Watch(source.Kind[client.Object](configMaps, &corev1.ConfigMap{}, enqueue)); err != nil {
		return fmt.Errorf("watching ConfigMap %s: %w", key, err)
	}
	if err := loop.Watch(source.Kind[client.Object](mgr.GetCache(), &v1alpha1.OpenStack{}, enqueue)); err != nil {
		return fmt.Errorf("watching the imported OpenStack: %w", err)
	}
	return nil
}

// requestsFor maps the ConfigMap, and any cloud in the imported one's namespace, to the only request.
func (i *importer) requestsFor(_ context.Context, object client.Object) []reconcile.Request {
	if object.GetName() != i.key.Name && object.GetNamespace() != document.CloudName {
		return nil
	}
	return []reconcile.Request{{NamespacedName: i.key}}
}

func checkAccess(ctx context.Context, reader client.Reader, key client.ObjectKey) error {
	named := client.MatchingFieldsSelector{Selector: nameSelector(key)}
	if err := reader.List(ctx, &corev1.ConfigMapList{}, client.InNamespace(key.Namespace), named); err != nil {
		return fmt.Errorf("looking for ConfigMap %s: %w", key, err)
	}

	err := reader.List(ctx, &v1alpha1.OpenStackList{}, client.InNamespace(document.CloudName), client.Limit(1))
	if err != nil {
		return fmt.Errorf("looking for the cloud of ConfigMap %s: %w", key, err)
	}
	return nil
}

// addConfigMapCache caches the one ConfigMap. The shared cache only has objects with the controller's label.
func addConfigMapCache(mgr manager.Manager, key client.ObjectKey) (cache.Cache, error) {
	configMaps, err := cache.New(mgr.GetConfig(), cache.Options{
		Scheme:            mgr.GetScheme(),
		Mapper:            mgr.GetRESTMapper(),
		HTTPClient:        mgr.GetHTTPClient(),
		DefaultNamespaces: map[string]cache.Config{key.Namespace: {FieldSelector: nameSelector(key)}},
	})
	if err != nil {
		return nil, fmt.Errorf("creating a cache for ConfigMap %s: %w", key, err)
	}
	if err := mgr.Add(configMaps); err != nil {
		return nil, fmt.Errorf("adding the cache for ConfigMap %s: %w", key, err)
	}
	return configMaps, nil
}

func nameSelector(key client.ObjectKey) fields.Selector {
	return fields.OneTermEqualSelector("metadata.name", key.Name)
}
