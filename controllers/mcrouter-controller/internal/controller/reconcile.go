package controller

import (
	"cmp"
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// How soon the next pass runs. The controller has to poll, because no Kubernetes event tells it that a router has
// loaded a file or lost a server.
const (
	// requeueSettled is for routers that serve the current configuration and reach all their servers.
	requeueSettled = 15 * time.Second
	// requeueUnwatched is for an Mcrouter that names a Secret, a ConfigMap or a Memcached, which are not watched.
	requeueUnwatched = 3 * time.Second
	// requeueChanging is for while a server is down, or the engine is changing.
	requeueChanging = time.Second
	// requeueLoading is for while a router is expected to load new files.
	requeueLoading = 200 * time.Millisecond
)

// scope holds the inputs of one pass. Its fields are set at the start, and the steps change only router.Status.
type scope struct {
	controller *controller
	pass       *reconciler.Pass
	router     build.Router
	// live is the Deployment as it was before the pass.
	live liveDeployment

	// engineName is the engine that the routers should run, and engine is its implementation.
	engineName v1alpha1.Engine
	engine     engine.Engine
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter) error {
	router := build.Router{Mcrouter: resource}
	if err := labels.CheckName(router.ChildName(), labels.MaxServiceName); err != nil {
		return reconciler.Stall(common.ReasonInvalidSpec, err.Error())
	}
	s, err := c.newScope(ctx, pass, router)
	if err != nil {
		return err
	}
	// memcached-controller reads this list, to learn whether this release can serve a cache's spec.
	resource.Status.Features = []string{
		v1alpha1.FeatureReplicated,
		v1alpha1.FeatureTLS,
		v1alpha1.FeatureClientCertificates,
		v1alpha1.FeatureHashing,
		v1alpha1.FeatureMcrouterOptions,
	}
	recordHashing(resource, s.engineName, s.live)

	config, err := s.prepareConfig(ctx)
	// A failure, such as an API request that went wrong, ends the pass. A Stall or a Wait is not a failure.
	if reconciler.IsFailure(err) {
		return err
	}
	if err != nil {
		// The spec, or something that it names, cannot be served at the moment. The routers keep their last
		// configuration, and err says why in the status.
		if repairErr := s.keepLastGoodConfig(ctx); repairErr != nil {
			return repairErr
		}
		return err
	}

	configMap, deployment, err := s.applyRouters(ctx, config)
	if err != nil {
		return err
	}
	resource.Status.Endpoint = router.Endpoint()
	resource.Status.Follows = followedCaches(config.routes, s.engineName)

	if err := s.reportRouters(ctx, config, configMap, deployment); err != nil {
		return err
	}

	if err := s.advanceHashing(ctx, config); err != nil {
		return err
	}

	// The budget lets one pod go at a time, which makes no difference to a single pod.
	if router.Replicas() > 1 {
		if err := pass.Apply(ctx, router.PodDisruptionBudget()); err != nil {
			return err
		}
	}
	return pass.Monitor(ctx, router.Monitoring(s.engineName), resource.Spec.Monitoring, resource.Spec.Exporter.On())
}

func (c *controller) newScope(ctx context.Context, pass *reconciler.Pass, router build.Router) (*scope, error) {
	live := liveDeployment{&appsv1.Deployment{}}
	if err := pass.Find(ctx, router.Identity(), router.ChildName(), live.Deployment); err != nil {
		return nil, err
	}

	engineName := chooseEngine(router.Mcrouter, live)
	return &scope{
		controller: c,
		pass:       pass,
		router:     router,
		live:       live,
		engineName: engineName,
		engine:     engine.For(engineName, &router.Spec),
	}, nil
}

// chooseEngine returns the engine that the routers should run. Routers that were adopted from the predecessor
// keep the engine mcrouter until the spec names one, because the proxy may not serve all of their
// configuration. status.adoptedEngine records that.
func chooseEngine(resource *v1alpha1.Mcrouter, live liveDeployment) v1alpha1.Engine {
	status := &resource.Status
	if resource.Spec.Engine != "" {
		status.AdoptedEngine = ""
		return resource.Spec.Engine
	}

	// In the first pass, a Deployment that already runs mcrouter is an adopted one. A new resource has none.
	isFirstPass := status.Engine == ""
	if isFirstPass && live.engineName() == v1alpha1.EngineMcrouter {
		status.AdoptedEngine = v1alpha1.EngineMcrouter
	}
	return cmp.Or(status.AdoptedEngine, v1alpha1.EngineMemcachedProxy)
}

// applyRouters applies the ConfigMap, the Service and the Deployment. It returns the first and the last as the API
// server has them.
func (s *scope) applyRouters(ctx context.Context, config routerConfig) (*corev1.ConfigMap, *appsv1.Deployment, error) {
	deployment := s.desiredDeployment(config.credentials.ClientAuthority)
	configMap, err := s.desiredConfigMap(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	service, err := s.desiredService(ctx, s.engineName)
	if err != nil {
		return nil, nil, err
	}

	if err := s.pass.Apply(ctx, configMap, service, deployment); err != nil {
		return nil, nil, err
	}
	return configMap, deployment, nil
}

// desiredDeployment returns the Deployment. clientCA is the digest of the CA whose client certificates the routers
// accept, or "". It is put in the pod template, so that a new CA replaces the pods.
func (s *scope) desiredDeployment(clientCA string) *appsv1.Deployment {
	deployment := s.router.Deployment(s.engine, s.chooseImages())
	metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, hashingAnnotation, string(s.router.Status.Hashing))
	memcached.SetClientAuthority(&deployment.Spec.Template, clientCA)
	return deployment
}

func (s *scope) desiredConfigMap(ctx context.Context, config routerConfig) (*corev1.ConfigMap, error) {
	allPodsCurrent := s.live.engineName() == s.engineName && s.live.isRolledOut() && s.live.hasTLS(s.router.Spec.TLS)
	if allPodsCurrent {
		return s.router.ConfigMap(config.rendered.Files), nil
	}

	// Pods with the other engine or other TLS settings may still run, and need their files if they restart.
	var current corev1.ConfigMap
	if err := s.pass.Find(ctx, s.router.Identity(), s.router.ChildName(), &current); err != nil {
		return nil, err
	}
	// labels.Merge works on any maps of strings. A rendered file replaces a current one of the same name.
	files := labels.Merge(engine.KnownFiles(current.Data), config.rendered.Files)
	return s.router.ConfigMap(files), nil
}

// keepLastGoodConfig is for a pass that has no new configuration. It leaves the ConfigMap as it is, and repairs
// the Service and the Deployment around it.
func (s *scope) keepLastGoodConfig(ctx context.Context) error {
	s.setBackendsUnknown()

	var children []client.Object
	hasServedBefore := s.router.Status.Endpoint != ""
	if hasServedBefore {
		service, err := s.desiredService(ctx, cmp.Or(s.live.engineName(), s.engineName))
		if err != nil {
			return err
		}
		children = append(children, service)
	}
	if s.canUseLastGoodConfig() {
		children = append(children, s.desiredDeployment(s.live.clientCA()))
	}
	return s.pass.Apply(ctx, children...)
}

// canUseLastGoodConfig reports whether routers made from the spec could run on the existing ConfigMap. Those with
// another engine or other TLS settings would need other files.
func (s *scope) canUseLastGoodConfig() bool {
	if s.router.Status.Engine != s.engineName {
		return false
	}
	if s.live.exists() {
		return s.live.hasTLS(s.router.Spec.TLS)
	}
	// The Deployment has to be created again. With client certificates (Mutual), its template needs the
	// digest of the clients' CA, and the only record of that was the deleted Deployment.
	return !s.router.Spec.TLS.Mutual()
}
