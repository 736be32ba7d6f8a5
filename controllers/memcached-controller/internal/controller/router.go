package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

func reconciled(router *v1alpha1.Mcrouter) bool {
	return router.Name != "" && router.Status.ObservedGeneration == router.Generation
}

func serving(router *v1alpha1.Mcrouter) bool {
	return reconciled(router) && meta.IsStatusConditionTrue(router.Status.Conditions, common.Ready)
}

// learnEngine records an adopted router's engine, which has to outlast that router.
func learnEngine(status *v1alpha1.MemcachedStatus, router *v1alpha1.Mcrouter) {
	if status.Layout != nil && status.Layout.Engine != "" {
		status.AdoptedEngine = ""
	} else if reconciled(router) {
		status.AdoptedEngine = cmp.Or(status.AdoptedEngine, router.Status.AdoptedEngine)
	}
}

// defaultEngine is what a router runs while the cache names no engine, or "" if that is not known yet.
func defaultEngine(cache build.Cache, router *v1alpha1.Mcrouter) v1alpha1.Engine {
	if router.Name != "" && !reconciled(router) {
		return cache.Status.AdoptedEngine
	}
	return cmp.Or(cache.Status.AdoptedEngine, v1alpha1.EngineMemcachedProxy)
}

func tooOld(field string) error {
	return reconciler.Stall("RouterTooOld", fmt.Sprintf("the installed mcrouter-controller cannot serve %s; upgrade it with its CRD", field))
}

// checkRouterCanServe stalls before anything changes, if the router could not follow the change.
func checkRouterCanServe(cache build.Cache, router *v1alpha1.Mcrouter) error {
	if !cache.Spec.Router.On() || router.Status.ObservedGeneration <= 0 {
		return nil
	}
	for _, need := range []struct {
		wanted         bool
		feature, field string
	}{
		{cache.Spec.Mode == v1alpha1.ModeReplicated, v1alpha1.FeatureReplicated, "spec.mode Replicated"},
		{cache.Spec.TLS != nil, v1alpha1.FeatureTLS, "spec.tls"},
		{cache.Spec.TLS.Mutual(), v1alpha1.FeatureClientCertificates, "spec.tls.clientCertificates"},
	} {
		switch {
		case !need.wanted:
		case !slices.Contains(router.Status.Features, need.feature):
			return tooOld(need.field)
		case cmp.Or(cache.Spec.Router.Engine, cache.Status.AdoptedEngine) == v1alpha1.EngineMcrouter:
			return reconciler.Stall("InvalidSpec", fmt.Sprintf("the adopted router runs mcrouter, which cannot serve %s; set spec.router.engine to memcached-proxy", need.field))
		}
	}
	return nil
}

// applyRouter returns the live router, which has no name if there is none.
func applyRouter(ctx context.Context, pass *reconciler.Pass, cache build.Cache, live *v1alpha1.Mcrouter) (*v1alpha1.Mcrouter, error) {
	if !cache.Spec.Router.On() || !pass.Installed(live) {
		return &v1alpha1.Mcrouter{}, nil
	}
	// It stays as it is while it uses a predecessor's shards, or until it may have the
	// engine that the rest of its settings are meant for.
	if layout := cache.Status.Layout; layout.Shards == 0 || layout.Engine != cache.Spec.Router.Engine && live.Name != "" {
		pass.SkipPruning(func(child client.Object) bool { return child.GetUID() == live.UID })
		return live, nil
	}
	router := cache.Router()
	if live.Status.AdoptedEngine == "" {
		router.Spec.Engine = cmp.Or(router.Spec.Engine, cache.Status.AdoptedEngine)
	}
	err := pass.Apply(ctx, router)
	for _, field := range []string{"spec.tls", "spec.tls.clientCertificates"} {
		if err != nil && strings.Contains(err.Error(), "."+field+": field not declared in schema") {
			// The CRD's upgrade sends no event.
			pass.RequeueAfter(recheck)
			return nil, tooOld(field)
		}
	}
	return router, err
}

// checkRouter passes on what the router's own controller says.
func (c *controller) checkRouter(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, router *v1alpha1.Mcrouter, credentials certs.Credentials,
) error {
	const fix = "install mcrouter-controller, or set spec.router.enabled to false"
	if !pass.Installed(router) {
		return reconciler.Stall("RouterNotInstalled", "the Mcrouter CRD is missing; "+fix)
	}
	trouble := reconciler.CheckChildReady("Router", "Mcrouter", router)
	backends := meta.FindStatusCondition(router.Status.Conditions, v1alpha1.BackendsReachable)
	title := "Mcrouter " + cache.ChildName()

	switch {
	case !reconciled(router):
		pass.MarkWaiting("RouterNotReconciled", title+" has not been reconciled; if that lasts, "+fix)
	case meta.IsStatusConditionTrue(router.Status.Conditions, common.Stalled):
		return trouble
	case trouble != nil:
		pass.ReportError(trouble)
	case backends != nil && backends.Status != metav1.ConditionTrue:
		pass.MarkWaiting("RouterNotReady", title+": "+backends.Message)
	default:
		// Its status stays as it was when its controller is gone.
		service := memcached.Server{
			Address:  c.resolve(cache.Endpoint()),
			TLS:      router.Spec.TLS.ForClients(),
			Identity: credentials.Identity,
		}
		if _, err := service.Query(ctx, "version"); err != nil {
			pass.MarkWaiting("RouterUnreachable", cache.Endpoint()+" does not answer; check that mcrouter-controller runs, and that no NetworkPolicy blocks this controller")
		}
	}
	return nil
}
