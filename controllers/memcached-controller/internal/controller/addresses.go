package controller

import (
	"context"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// applyAddresses gives each shard its Service, and publishes their addresses. Routers reach
// a shard that has none by its name, so a refusal, as by a quota, holds up nothing else.
func applyAddresses(ctx context.Context, pass *reconciler.Pass, cache build.Cache) {
	var addresses []string
	for _, service := range cache.ShardServices() {
		err := pass.Apply(ctx, service)
		if err != nil {
			pass.Contain(err)
			pass.Again(recheck)
		}
		addresses = append(addresses, service.Spec.ClusterIP)
	}
	cache.Status.Addresses = addresses
}
