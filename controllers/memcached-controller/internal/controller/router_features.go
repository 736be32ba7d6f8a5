package controller

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// mcrouter-controller is installed and upgraded separately, so it can be older than this controller.
// It lists what it supports in the status.features of each Mcrouter.

// routerFeature is an entry of status.features, with the part of a cache's spec that needs it.
type routerFeature struct {
	name  string
	field string
	// proxyOnly is true for one that engine mcrouter does not have.
	proxyOnly bool
}

func neededRouterFeatures(cache build.Cache) []routerFeature {
	var needed []routerFeature
	needIf := func(isUsed bool, feature routerFeature) {
		if isUsed {
			needed = append(needed, feature)
		}
	}

	spec := &cache.Spec
	needIf(spec.Mode == v1alpha1.ModeReplicated,
		routerFeature{name: v1alpha1.FeatureReplicated, field: "spec.mode Replicated", proxyOnly: true})
	needIf(spec.TLS != nil,
		routerFeature{name: v1alpha1.FeatureTLS, field: "spec.tls", proxyOnly: true})
	needIf(spec.TLS.Mutual(),
		routerFeature{name: v1alpha1.FeatureClientCertificates, field: "spec.tls.clientCertificates", proxyOnly: true})
	needIf(spec.Router.Hashing == v1alpha1.HashingMcrouter,
		routerFeature{name: v1alpha1.FeatureHashing, field: "spec.router.hashing"})
	needIf(spec.Router.AllowFlushAll,
		routerFeature{name: v1alpha1.FeatureMcrouterOptions, field: "spec.router.allowFlushAll"})
	needIf(spec.Router.RefuseBinaryProtocol,
		routerFeature{name: v1alpha1.FeatureMcrouterOptions, field: "spec.router.refuseBinaryProtocol"})
	needIf(spec.Router.BigValueSplitThreshold > 0,
		routerFeature{name: v1alpha1.FeatureMcrouterOptions, field: "spec.router.bigValueSplitThreshold"})
	return needed
}

// checkRouterFeatures returns a Stall error if the existing router could not serve the cache's spec.
func checkRouterFeatures(cache build.Cache, router *v1alpha1.Mcrouter) error {
	hasStatus := router.Status.ObservedGeneration > 0
	if !cache.Spec.Router.On() || !hasStatus {
		return nil
	}

	engine := cmp.Or(cache.Spec.Router.Engine, cache.Status.AdoptedEngine)
	for _, feature := range neededRouterFeatures(cache) {
		if !hasFeature(router, feature.name) {
			return routerTooOldError(feature.field)
		}

		// The CRD refuses these features if the spec names mcrouter, but it cannot see an adopted engine.
		if feature.proxyOnly && engine == v1alpha1.EngineMcrouter {
			message := fmt.Sprintf("the adopted router runs mcrouter, which cannot serve %s; "+
				"set spec.router.engine to memcached-proxy", feature.field)
			return reconciler.Stall(common.ReasonInvalidSpec, message)
		}
	}
	return nil
}

// fieldMissingFromCRD returns the field for which an older Mcrouter CRD refused an apply, or "" if
// the error has another cause.
func fieldMissingFromCRD(applyErr error) string {
	fields := []string{
		"spec.tls", "spec.tls.clientCertificates", "spec.allowFlushAll", "spec.refuseBinaryProtocol",
		"spec.bigValueSplitThreshold", "spec.hashing", "mirror",
	}
	for _, field := range fields {
		if strings.Contains(applyErr.Error(), "."+field+": field not declared in schema") {
			return field
		}
	}
	return ""
}

func routerTooOldError(field string) error {
	message := fmt.Sprintf("the installed mcrouter-controller cannot serve %s; upgrade it with its CRD", field)
	return reconciler.Stall(v1alpha1.ReasonRouterTooOld, message)
}
