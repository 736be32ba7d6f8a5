package cloud

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// applyPreparation applies what a service's pods need. dependencyProblem is the first problem with the
// volume, cache or broker that the pods need not wait for.
func applyPreparation(
	ctx context.Context, pass store.Pass, s *plan.Service, planned plan.Preparation,
) (dependencyProblem, err error) {
	if planned.Invalid != nil {
		return nil, planned.Invalid
	}
	if err := checkConfigMaps(ctx, pass, planned.ConfigMaps); err != nil {
		return nil, err
	}

	var claimRefusal error
	if planned.Claim != nil {
		claimRefusal, err = pass.ApplyClaim(ctx, *planned.Claim)
		if err != nil {
			return nil, err
		}
	}
	for _, wanted := range planned.Certificates {
		if _, err := pass.EnsureCertificates(ctx, s.SharedIdentity(), wanted); err != nil {
			return nil, err
		}
	}
	if err := applyInstalled(ctx, pass, planned.Children); err != nil {
		return nil, err
	}

	gatewayProblem, err := applyGatewayObjects(ctx, pass, planned.GatewayObjects)
	if err != nil {
		return nil, err
	}

	cache, err := applyCache(ctx, pass, planned)
	if err != nil {
		return nil, err
	}
	if cache.Undecided {
		return nil, cache.Problem
	}
	s.PlainCache = cache.Plain

	brokerProblem, err := applyBroker(ctx, pass, planned.Broker)
	if err != nil {
		return nil, err
	}

	return cmp.Or(claimRefusal, gatewayProblem, cache.Problem, brokerProblem), nil
}

// checkConfigMaps reports a missing file, which would otherwise leave a pod pending with only an event
// to say why.
func checkConfigMaps(ctx context.Context, pass store.Pass, mounted []*corev1.ConfigMapVolumeSource) error {
	for _, volume := range mounted {
		var configMap corev1.ConfigMap
		if err := pass.Reader().Get(ctx, pass.Key(volume.Name), &configMap); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading ConfigMap %s: %w", volume.Name, err)
		}

		for _, item := range volume.Items {
			if configMap.Data[item.Key] == "" && len(configMap.BinaryData[item.Key]) == 0 {
				message := fmt.Sprintf("there is no ConfigMap %s with a file %s; add it", volume.Name, item.Key)
				return reconciler.Stall(v1alpha1.ReasonFileMissing, message)
			}
		}
	}
	return nil
}

// applyInstalled skips the children whose CRD is not installed, such as a PodMonitor.
func applyInstalled(ctx context.Context, pass store.Pass, children []client.Object) error {
	for _, child := range children {
		if !pass.Installed(child) {
			continue
		}
		if err := pass.Apply(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

func applyCache(ctx context.Context, pass store.Pass, planned plan.Preparation) (plan.CacheState, error) {
	if planned.Cache == nil {
		return plan.CacheState{}, nil
	}
	if !pass.Installed(planned.Cache) {
		const message = "the Memcached CRD is missing; " +
			"install memcached-controller and mcrouter-controller, or set spec.cache.servers"
		return plan.CacheState{Problem: reconciler.Stall(common.ReasonCacheNotInstalled, message)}, nil
	}

	err := pass.Apply(ctx, planned.Cache)
	if err == nil {
		return plan.CheckCache(planned.Cache), nil
	}

	// The API server has no error code for a field that the CRD lacks.
	if !strings.Contains(err.Error(), "clientCertificates: field not declared in schema") {
		return plan.CacheState{}, err
	}
	if err := pass.Apply(ctx, planned.CacheWithoutTLS); err != nil {
		return plan.CacheState{}, err
	}
	const message = "the cache stays open to every pod until memcached-controller and mcrouter-controller are upgraded"
	return plan.CacheState{Plain: true, Problem: reconciler.Stall(v1alpha1.ReasonCacheTooOld, message)}, nil
}

// applyBroker returns a problem if the broker is not Ready. broker can be nil.
func applyBroker(ctx context.Context, pass store.Pass, broker *v1alpha1.Rabbitmq) (problem, err error) {
	if broker == nil {
		return nil, nil
	}
	if err := pass.Apply(ctx, broker); err != nil {
		return nil, err
	}
	return reconciler.CheckChildReady("Rabbitmq", "Rabbitmq", broker), nil
}
