// Package controller reconciles Mcrouter resources.
//
// An Mcrouter is the resource, and a router is one of its pods. The engine is the program that a router runs: either
// memcached's built-in proxy ("the proxy") or mcrouter, in lower case. The predecessor is openstack-operator, whose
// Mcrouters this controller adopts. docs/glossary.md has the other terms.
//
// A pass renders the configuration (config.go), applies the ConfigMap, the Service and the Deployment
// (reconcile.go), asks each router pod what it has loaded (probe.go), and sets the conditions from the answers
// (status.go). Routers reload a changed ConfigMap by themselves, so only a change of the pod template restarts them.
//
// Start with reconcile in reconcile.go.
package controller

import (
	"context"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/release"
)

// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=mcrouters,verbs=get;list;watch
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=mcrouters/status,verbs=update
// +kubebuilder:rbac:groups=infrastructure.vexxhost.cloud,resources=memcacheds,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=patch
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

const (
	// mcrouter has no official image. This is the best-maintained build.
	mcrouterImage         = "docker-registry.wikimedia.org/mcrouter:2023.07.17.00-2-20260412"
	mcrouterExporterImage = "ghcr.io/dev25/mcrouter_exporter:0.5.0"
)

// controller holds the settings that all passes share.
type controller struct {
	// proxyImages and mcrouterImages are the default images of each engine.
	proxyImages    build.Images
	mcrouterImages build.Images
	// podAddress returns where the router in a pod listens. Tests replace it, because their pods have no network.
	podAddress func(*corev1.Pod) string
}

// App returns the program mcrouter-controller.
func App() app.App {
	return newApp(memcached.Address)
}

func newApp(podAddress func(*corev1.Pod) string) app.App {
	c := &controller{podAddress: podAddress}
	return app.App{
		Name:        build.Name,
		AddToScheme: v1alpha1.AddToScheme,
		Resources:   []client.Object{&v1alpha1.Mcrouter{}},
		Flags:       c.addFlags,
		Setup:       c.register,
	}
}

func (c *controller) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&c.proxyImages.Router, "proxy-image", memcached.Image,
		"default `image` of engine memcached-proxy")
	flags.StringVar(&c.proxyImages.Exporter, "proxy-exporter-image", memcached.ExporterImage,
		"default `image` of its exporter")
	flags.StringVar(&c.proxyImages.Tunnel, "tunnel-image", release.Image("mcrouter-tunnel"),
		"default `image` of its sidecar for TLS")
	flags.StringVar(&c.mcrouterImages.Router, "mcrouter-image", mcrouterImage,
		"default `image` of engine mcrouter")
	flags.StringVar(&c.mcrouterImages.Exporter, "mcrouter-exporter-image", mcrouterExporterImage,
		"default `image` of its exporter")
}

func (c *controller) register(ctx context.Context, mgr manager.Manager) error {
	return reconciler.Controller[*v1alpha1.Mcrouter]{
		Name: build.Name,
		Children: []client.Object{
			&corev1.ConfigMap{},
			&appsv1.Deployment{},
			&corev1.Service{},
			&policyv1.PodDisruptionBudget{},
		},
		Predecessors: []string{memcached.Predecessor},
		Reconcile:    c.reconcile,
	}.Register(ctx, mgr)
}
