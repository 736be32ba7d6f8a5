package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// applyAddresses gives each shard its Service, and publishes their addresses. Routers reach
// a shard that has none by its name, so a refusal, as by a quota, holds up nothing else.
func applyAddresses(ctx context.Context, pass *reconciler.Pass, cache build.Cache) {
	known := cache.Status.Addresses
	var addresses []string
	for position, service := range cache.ShardServices() {
		err := pass.Apply(ctx, service)
		switch {
		case err == nil:
			addresses = append(addresses, service.Spec.ClusterIP)
		case position < len(known):
			addresses = append(addresses, known[position])
		default:
			addresses = append(addresses, "")
			pass.Event(corev1.EventTypeWarning, "ShardHasNoAddress",
				fmt.Sprintf("Routers reach pod %s by its name, until this is mended: %v", cache.PodName(position), err))
		}
		if err != nil {
			pass.RequeueAfter(recheck)
		}
	}
	cache.Status.Addresses = addresses
}
