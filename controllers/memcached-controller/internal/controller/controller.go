// Package controller reconciles Memcached resources.
package controller

import (
	"cmp"
	"context"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=memcacheds,verbs=get;list;watch
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=memcacheds/status,verbs=update
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=mcrouters,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=patch;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

type controller struct {
	defaults build.Images
	// address says where a shard listens.
	address func(*corev1.Pod) string
	// resolve says where a Service's host and port lead.
	resolve func(endpoint string) string
}

// App returns memcached-controller.
func App() app.App {
	return newApp(memcached.Address, func(endpoint string) string { return endpoint })
}

func newApp(address func(*corev1.Pod) string, resolve func(string) string) app.App {
	c := &controller{address: address, resolve: resolve}
	return app.App{
		Name:        build.Name,
		AddToScheme: v1alpha1.AddToScheme,
		Resources:   []client.Object{&v1alpha1.Memcached{}},
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&c.defaults.Memcached, "memcached-image", memcached.Image, "default `image` of a shard")
			flags.StringVar(&c.defaults.Exporter, "exporter-image", memcached.ExporterImage, "default `image` of a shard's exporter")
		},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			return reconciler.Controller[*v1alpha1.Memcached]{
				Name:         build.Name,
				Children:     []client.Object{&appsv1.StatefulSet{}, &corev1.Service{}, &policyv1.PodDisruptionBudget{}},
				Optional:     []client.Object{&v1alpha1.Mcrouter{}},
				Predecessors: []string{memcached.Predecessor},
				Reconcile:    c.reconcile,
			}.Register(ctx, mgr)
		},
	}
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Memcached) error {
	cache := build.Cache{Memcached: resource}
	var live appsv1.StatefulSet
	if err := pass.Find(ctx, cache.Identity(), cache.ChildName(), &live); err != nil {
		return err
	}
	// router has no name while there is none.
	router := &v1alpha1.Mcrouter{}
	if pass.Installed(router) {
		if err := pass.Find(ctx, cache.Identity(), cache.ChildName(), router); err != nil {
			return err
		}
	}
	learnEngine(&resource.Status, router)
	credentials, err := admit(ctx, pass, cache, &live, router)
	if err != nil {
		return cmp.Or(c.keepReadmitting(ctx, pass, cache), err)
	}
	if resource.Status.Layout == nil {
		if err := c.begin(ctx, pass, cache, &live, router); err != nil {
			return err
		}
	}

	shards, err := c.applyShards(ctx, pass, cache, &live, credentials)
	if err != nil {
		return err
	}
	applyAddresses(ctx, pass, cache)
	if router, err = applyRouter(ctx, pass, cache, router); err != nil {
		return err
	}
	if resource.Spec.Shards > 1 {
		if err := pass.Apply(ctx, cache.Budget()); err != nil {
			return err
		}
	}
	if err := pass.Monitor(ctx, cache.Monitoring(), resource.Spec.Monitoring, resource.Spec.Exporter.On()); err != nil {
		return err
	}
	pods, err := shardPods(ctx, pass, cache, shards)
	if err != nil {
		return err
	}
	if err := spareShards(ctx, pass, cache, shards, pods); err != nil {
		return err
	}
	servers := c.reach(ctx, cache, pods, *shards.Spec.Replicas, credentials)
	err = advance(ctx, pass, cache, servers, router)
	status := &resource.Status
	status.Endpoint, status.Servers, status.TLS = cache.Endpoint(), cache.Servers(), resource.Spec.TLS != nil
	status.Shards, status.Selector = int32(len(pods)), metav1.FormatLabelSelector(shards.Spec.Selector)
	if err != nil {
		return err
	}
	if err := checkShards(ctx, pass, cache, shards, pods, servers); err != nil {
		return err
	}
	if err := renew(ctx, pass, cache, pods, servers, credentials); err != nil {
		return err
	}
	if resource.Spec.Router.On() {
		return c.checkRouter(ctx, pass, cache, router, credentials)
	}
	return nil
}

// applyShards applies the StatefulSet with its Service, and returns it.
func (c *controller) applyShards(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, live *appsv1.StatefulSet, credentials certs.Credentials,
) (*appsv1.StatefulSet, error) {
	images := c.images(cache.Memcached, live.Spec.Template.Spec)
	settings, err := settingsDigest(cache, images, credentials.ClientAuthority)
	if err != nil {
		return nil, err
	}
	if err := trackSettings(ctx, pass, cache, live, settings); err != nil {
		return nil, err
	}
	shards := cache.StatefulSet(images)
	memcached.SetClientAuthority(&shards.Spec.Template, credentials.ClientAuthority)
	return shards, pass.Apply(ctx, cache.Service(), shards)
}

// admit refuses a spec that cannot be served, before anything changes.
func admit(ctx context.Context, pass *reconciler.Pass, cache build.Cache, live *appsv1.StatefulSet, router *v1alpha1.Mcrouter) (none certs.Credentials, _ error) {
	if err := cache.Validate(); err != nil {
		return none, reconciler.Stall("InvalidSpec", err.Error())
	}
	if err := checkRouterCanServe(cache, router); err != nil {
		return none, err
	}
	return readCredentials(ctx, pass, cache, live)
}

// images picks the shards' images, and records them in status.
func (c *controller) images(resource *v1alpha1.Memcached, running corev1.PodSpec) build.Images {
	return build.Images{
		Memcached: workload.Image(resource, running, build.Name, resource.Spec.Image, c.defaults.Memcached),
		Exporter:  workload.Image(resource, running, memcached.ExporterName, resource.Spec.Exporter.Image, c.defaults.Exporter),
	}
}
