package controller

import (
	"context"
	"strings"

	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// applyCache applies the service's Memcached, if it has one. The first result is trouble that the pods need not wait
// for. The cache's controllers are upgraded apart from this one, so the pods speak TLS only if their cache does.
func (r *run) applyCache(ctx context.Context, m *member) (trouble, err error) {
	cache := m.Cache()
	if cache == nil {
		return nil, nil
	}
	if !r.Installed(cache) {
		return reconciler.Stall("CacheNotInstalled", "the Memcached CRD is missing; "+
			"install memcached-controller and mcrouter-controller, or set spec.cache.servers"), nil
	}

	err = r.Apply(ctx, cache)
	if err != nil && strings.Contains(err.Error(), "clientCertificates: field not declared in schema") {
		m.PlainCache = true
		tooOld := reconciler.Stall("CacheTooOld",
			"the cache stays open to every pod until memcached-controller and mcrouter-controller are upgraded")
		return tooOld, r.Apply(ctx, m.Cache())
	}
	if err != nil {
		return nil, err
	}

	trouble = reconciler.CheckChildReady("Memcached", "Memcached", cache)
	m.PlainCache = cache.Status.Endpoint != "" && !cache.Status.TLS
	if m.PlainCache && cache.Status.ObservedGeneration != cache.Generation {
		// Its controller is about to say whether it turns TLS on. Going ahead would replace the pods twice.
		return nil, trouble
	}
	return trouble, nil
}
