// Package controller reconciles OpenStack and Rabbitmq resources, and the predecessor's ConfigMap.
package controller

import (
	"context"
	"errors"
	"flag"
	"reflect"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/catalog"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/sentry"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=openstacks,verbs=get;list;watch;create;update;patch
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=openstacks/status;rabbitmqs/status,verbs=update
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=memcacheds;rabbitmqs,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=apps,resources=daemonsets;deployments;statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs;cronjobs,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=secrets;services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

type controller struct {
	// images are the default images, by container.
	images map[string]*string
	sentry *sentry.Reporter
	// memories maps a cloud's key to its *memory.
	memories sync.Map
}

// App returns openstack-controller, which reads its environment through getenv.
func App(getenv func(string) string) app.App {
	images := map[string]*string{}
	return app.App{
		Name: build.Name,
		AddToScheme: func(scheme *runtime.Scheme) error {
			return errors.Join(v1alpha1.AddToScheme(scheme), identityv1.AddToScheme(scheme))
		},
		ClusterResources: catalog.Kinds(),
		ClusterSetup:     catalog.Register,
		Resources:        []client.Object{&v1alpha1.OpenStack{}, &v1alpha1.Rabbitmq{}},
		Flags: func(flags *flag.FlagSet) {
			names := []string{build.MariaDBName, build.RabbitmqName, build.BackupName}
			for _, each := range service.All {
				names = append(names, each.ImageKey())
			}
			for _, name := range slices.Compact(names) {
				images[name] = flags.String(name+"-image", build.DefaultImage(name), "default `image` of "+name)
			}
		},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			reporter, err := sentry.New(getenv)
			if err != nil {
				return err
			}
			c := &controller{images: images, sentry: reporter}
			return errors.Join(c.register(ctx, mgr), registerImporter(ctx, mgr, getenv, reporter))
		},
	}
}

func (c *controller) register(ctx context.Context, mgr manager.Manager) error {
	shared := []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.Secret{}, &corev1.PersistentVolumeClaim{}}
	return errors.Join(
		reconciler.Controller[*v1alpha1.OpenStack]{
			Name: build.Name,
			Children: append([]client.Object{
				&appsv1.StatefulSet{}, &appsv1.DaemonSet{}, &autoscalingv2.HorizontalPodAutoscaler{}, &batchv1.Job{}, &batchv1.CronJob{},
				&networkingv1.Ingress{}, &policyv1.PodDisruptionBudget{}, &v1alpha1.Rabbitmq{},
			}, shared...),
			Optional:     []client.Object{&v1alpha1.Memcached{}},
			Predecessors: []string{build.Predecessor},
			ShouldAdopt:  leftByPredecessor,
			Reconcile:    traced(c.sentry, c.reconcileCloud),
			Forget:       func(key client.ObjectKey) { c.memories.Delete(key) },
		}.Register(ctx, mgr),
		reconciler.Controller[*v1alpha1.Rabbitmq]{
			Name:         build.RabbitmqName,
			Children:     shared,
			Predecessors: []string{build.Predecessor},
			Reconcile:    traced(c.sentry, c.reconcileBroker),
		}.Register(ctx, mgr),
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			<-ctx.Done()
			c.sentry.Flush()
			return nil
		})),
	)
}

type reconcileFunc[T common.Resource] = func(context.Context, *reconciler.Pass, T) error

func traced[T common.Resource](reporter *sentry.Reporter, reconcile reconcileFunc[T]) reconcileFunc[T] {
	kind := reflect.TypeFor[T]().Elem().Name()
	return func(ctx context.Context, pass *reconciler.Pass, resource T) error {
		return reporter.Trace(ctx, kind, client.ObjectKeyFromObject(resource).String(), func(ctx context.Context) error {
			return reconcile(ctx, pass, resource)
		})
	}
}
