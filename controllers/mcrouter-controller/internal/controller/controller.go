// Package controller reconciles Mcrouter resources.
package controller

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/labels"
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
	// mcrouter has no official image; this is the best-kept build.
	mcrouterImage         = "docker-registry.wikimedia.org/mcrouter:2023.07.17.00-2-20260412"
	mcrouterExporterImage = "ghcr.io/dev25/mcrouter_exporter:0.5.0"
)

type controller struct {
	proxyDefaults, mcrouterDefaults build.Images
	// address says where a router listens.
	address func(*corev1.Pod) string
}

// App returns mcrouter-controller.
func App() app.App { return newApp(memcached.Address) }

func newApp(address func(*corev1.Pod) string) app.App {
	c := &controller{address: address}
	return app.App{
		Name:        build.Name,
		AddToScheme: v1alpha1.AddToScheme,
		Resources:   []client.Object{&v1alpha1.Mcrouter{}},
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&c.proxyDefaults.Router, "proxy-image", memcached.Image, "default `image` of engine memcached-proxy")
			flags.StringVar(&c.proxyDefaults.Exporter, "proxy-exporter-image", memcached.ExporterImage, "default `image` of its exporter")
			flags.StringVar(&c.proxyDefaults.Tunnel, "tunnel-image", release.Image("mcrouter-tunnel"), "default `image` of its sidecar for TLS")
			flags.StringVar(&c.mcrouterDefaults.Router, "mcrouter-image", mcrouterImage, "default `image` of engine mcrouter")
			flags.StringVar(&c.mcrouterDefaults.Exporter, "mcrouter-exporter-image", mcrouterExporterImage, "default `image` of its exporter")
		},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			return reconciler.Controller[*v1alpha1.Mcrouter]{
				Name:         build.Name,
				Children:     []client.Object{&corev1.ConfigMap{}, &appsv1.Deployment{}, &corev1.Service{}, &policyv1.PodDisruptionBudget{}},
				Predecessors: []string{memcached.Predecessor},
				Reconcile:    c.reconcile,
			}.Register(ctx, mgr)
		},
	}
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	router := build.Router{Mcrouter: resource}
	if err := labels.CheckName(router.ChildName(), labels.MaxServiceName); err != nil {
		return reconciler.Stall("InvalidSpec", err.Error())
	}
	var live appsv1.Deployment
	if err := pass.Find(ctx, router.Identity(), router.ChildName(), &live); err != nil {
		return err
	}
	resource.Status.Features = []string{v1alpha1.FeatureReplicated, v1alpha1.FeatureTLS, v1alpha1.FeatureClientCertificates}
	name := chooseEngine(resource, &live)
	check, err := c.prepare(ctx, pass, resource, name, &live)
	if reconciler.IsFailure(err) {
		return err
	} else if err != nil {
		return c.keepServing(ctx, pass, router, name, &live, err)
	}

	files, routers := router.ConfigMap(check.Rendered), router.Deployment(check.program, c.images(resource, name, &live))
	memcached.SetClientAuthority(&routers.Spec.Template, check.credentials.ClientAuthority)
	if runningEngine(&live) != name || !rolledOut(&live) || !sameTLS(resource, &live) {
		// Routers of the other kind may still run, and need their files to restart.
		var current corev1.ConfigMap
		if err := pass.Find(ctx, router.Identity(), router.ChildName(), &current); err != nil {
			return err
		}
		files.Data = labels.Merge(engine.Files(current.Data), files.Data)
	}
	service, err := frontDoor(ctx, pass, router, name, &live)
	if err != nil {
		return err
	}
	if err := pass.Apply(ctx, files, service, routers); err != nil {
		return err
	}
	resource.Status.Endpoint, resource.Status.Follows = router.Endpoint(), followed(check.config, name)

	pods, err := pass.Pods(ctx, router.Identity())
	if err != nil {
		return err
	}
	check.version = files.ResourceVersion + check.credentials.Version
	if err := check.run(ctx, pass, resource, routers, pods); err != nil {
		return err
	}

	if router.Replicas() > 1 {
		if err := pass.Apply(ctx, router.Budget()); err != nil {
			return err
		}
	}
	return pass.Monitor(ctx, router.Monitoring(name), resource.Spec.Monitoring, resource.Spec.Exporter.On())
}

// prepare gathers what the routers should serve, and writes nothing.
func (c *controller) prepare(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter, name v1alpha1.Engine, live *appsv1.Deployment) (proof, error) {
	check := proof{engine: name, program: engine.For(name, &resource.Spec), address: c.address}
	var faults route.Faults
	var err error
	if check.config, err = route.Parse(&resource.Spec, resolver(ctx, pass, resource.Namespace, name)); errors.As(err, &faults) {
		return check, reconciler.Stall("InvalidSpec", err.Error())
	} else if err != nil {
		return check, err
	}
	if err := checkReplicas(resource, check.config); err != nil {
		return check, reconciler.Stall("InvalidSpec", err.Error())
	}
	if err := refuseImage(resource, name, live); err != nil {
		if currentImage(resource, live) == "" {
			return check, err
		}
		// The routers keep their image, so a change of pools need not wait.
		pass.ReportError(err)
	}
	check.config.Addresses, err = shardAddresses(ctx, pass.Reader(), resource.Namespace, check.config.Servers())
	if err != nil {
		return check, err
	}
	if check.Rendered, err = check.program.Render(check.config); err != nil {
		return check, reconciler.Stall("NotSupported", err.Error())
	}
	if resource.Spec.TLS == nil {
		return check, nil
	}

	needs := certs.Requirements{Serving: resource.Spec.TLS.ForClients(), Mutual: resource.Spec.TLS.Mutual()}
	for _, pool := range check.config.UsedPools() {
		needs.Verifying = needs.Verifying || slices.ContainsFunc(pool.Servers, route.Server.TLS)
	}
	pass.RequeueAfter(recheckUnwatched)
	check.credentials, err = certs.Load(ctx, pass.Reader(), client.ObjectKey{Namespace: resource.Namespace, Name: resource.Spec.TLS.SecretName}, needs)
	if err != nil && !reconciler.IsFailure(err) && live.Name != "" && sameTLS(resource, live) {
		// The routers have a certificate that works, so a change of pools need not wait.
		pass.ReportError(err)
		check.credentials.ClientAuthority = memcached.ClientAuthority(live.Spec.Template.ObjectMeta)
		err = nil
	}
	return check, err
}

// keepServing repairs the routers around their last good ConfigMap, and returns stall.
func (c *controller) keepServing(
	ctx context.Context, pass *reconciler.Pass, router build.Router, name v1alpha1.Engine, live *appsv1.Deployment, stall error,
) error {
	pass.SetUnknown(v1alpha1.BackendsReachable, "NoReport", "no router serves the current configuration")
	var children []client.Object
	if router.Status.Endpoint != "" {
		service, err := frontDoor(ctx, pass, router, cmp.Or(runningEngine(live), name), live)
		if err != nil {
			return err
		}
		children = append(children, service)
	}
	// Another kind of router could not use that ConfigMap.
	// And without the live routers, the authority that they admit is not known.
	if router.Status.Engine == name && (live.Name == "" && !router.Spec.TLS.Mutual() || sameTLS(router.Mcrouter, live)) {
		routers := router.Deployment(engine.For(name, &router.Spec), c.images(router.Mcrouter, name, live))
		memcached.SetClientAuthority(&routers.Spec.Template, memcached.ClientAuthority(live.Spec.Template.ObjectMeta))
		children = append(children, routers)
	}
	return cmp.Or(pass.Apply(ctx, children...), stall)
}

// sameTLS reports whether the live routers use TLS as the spec asks.
func sameTLS(resource *v1alpha1.Mcrouter, live *appsv1.Deployment) bool {
	wanted, running := cmp.Or(resource.Spec.TLS, &v1alpha1.CacheTLS{}), live.Spec.Template.Spec
	mutual := memcached.ClientAuthority(live.Spec.Template.ObjectMeta) != ""
	return memcached.MountedSecret(running) == wanted.SecretName &&
		memcached.SpeaksTLS(running) == resource.Spec.TLS.ForClients() &&
		mutual == resource.Spec.TLS.Mutual()
}
