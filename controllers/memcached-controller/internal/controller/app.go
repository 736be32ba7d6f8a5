// Package controller reconciles Memcached resources.
//
// A cache is a StatefulSet of memcached servers, called shards, with an Mcrouter resource, the router, in
// front of them. A shard's position is its ordinal in the StatefulSet. A layout is the number of shards, the
// mode, and the router's engine and hashing, which together decide where a key goes. In a Replicated cache every shard
// holds every key, and shards are also called members. The predecessor is openstack-operator, whose caches
// this controller takes over. docs/glossary.md has the other terms.
//
// Start reading at reconcile.go, which calls the other files in order. Package build makes the
// objects, package resize decides the steps of a resize, package move copies keys during one, and package replica
// repairs stale members.
package controller

import (
	"context"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/move"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=memcacheds,verbs=get;list;watch
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=memcacheds/status,verbs=update
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=mcrouters,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=patch;delete
// +kubebuilder:rbac:groups="",resources=pods/resize,verbs=patch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

type controller struct {
	defaultImages build.Images
	// podAddress and serviceAddress return the address to dial for a shard, and for the host and
	// port of a router's Service. Tests point them at local servers.
	podAddress     func(*corev1.Pod) string
	serviceAddress func(endpoint string) string

	jobs move.Jobs
}

// App returns memcached-controller.
func App() app.App {
	return newApp(memcached.Address, func(endpoint string) string { return endpoint })
}

func newApp(podAddress func(*corev1.Pod) string, serviceAddress func(string) string) app.App {
	c := &controller{podAddress: podAddress, serviceAddress: serviceAddress}
	return app.App{
		Name:        build.Name,
		AddToScheme: v1alpha1.AddToScheme,
		Resources:   []client.Object{&v1alpha1.Memcached{}},
		Flags:       c.addFlags,
		Setup:       c.register,
	}
}

func (c *controller) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&c.defaultImages.Memcached, "memcached-image", memcached.Image,
		"default `image` of a shard")
	flags.StringVar(&c.defaultImages.Exporter, "exporter-image", memcached.ExporterImage,
		"default `image` of a shard's exporter")
}

func (c *controller) register(ctx context.Context, mgr manager.Manager) error {
	loop := reconciler.Controller[*v1alpha1.Memcached]{
		Name:         build.Name,
		Children:     []client.Object{&appsv1.StatefulSet{}, &corev1.Service{}, &policyv1.PodDisruptionBudget{}},
		Optional:     []client.Object{&v1alpha1.Mcrouter{}},
		Predecessors: []string{memcached.Predecessor},
		Reconcile:    c.reconcile,
	}
	return loop.Register(ctx, mgr)
}
