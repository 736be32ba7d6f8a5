package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/replica"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// markerRecheckInterval is how often the members of a Replicated cache are asked for markers. A marker is a
// key that a router stores on the other members when one has missed a write. See package replica.
const markerRecheckInterval = 3 * time.Second

// readmitStaleMembers flushes the members of a Replicated cache that have missed writes, so that
// routers read from them again.
func readmitStaleMembers(ctx context.Context, pass *reconciler.Pass, cache build.Cache, servers shard.Set) error {
	status := &cache.Status
	if status.Layout.Mode != v1alpha1.ModeReplicated {
		status.StaleMembers = nil
		return nil
	}
	pass.RequeueAfter(markerRecheckInterval)

	// During a resize there can be more pods than members.
	memberCount := min(len(servers), int(status.Layout.Shards))
	members := servers[:memberCount]

	markers, err := replica.ReadMarkers(ctx, members)
	if err != nil {
		return err
	}

	// Record the stale members first, because a flush or a restart can take their markers away.
	stale := replica.Stale(status.StaleMembers, markers, memberCount)
	if !slices.Equal(stale, status.StaleMembers) {
		status.StaleMembers = stale
		if err := pass.SaveStatus(ctx); err != nil {
			return err
		}
	}

	stillStale, err := replica.Readmit(ctx, members, stale, markers)
	status.StaleMembers = stillStale
	reportStaleMembers(pass, cache, stale, stillStale)
	return err
}

func reportStaleMembers(pass *reconciler.Pass, cache build.Cache, wereStale, stillStale []int32) {
	for _, position := range wereStale {
		pod := cache.PodName(int(position))
		if slices.Contains(stillStale, position) {
			message := fmt.Sprintf("pod %s misses writes, and serves no read until every router reaches it; "+
				"if that lasts, see the router's BackendsReachable", pod)
			pass.MarkWaiting(v1alpha1.ReasonReplicaStale, message)
		} else {
			message := fmt.Sprintf("Flushed pod %s, which had missed writes", pod)
			pass.Event(corev1.EventTypeNormal, v1alpha1.ReasonReadmitted, message)
		}
	}
}

// readmitWhileSpecRefused is readmitStaleMembers for a pass that applies nothing. Without it, the
// members would become stale one after another until none served reads.
func (c *controller) readmitWhileSpecRefused(ctx context.Context, pass *reconciler.Pass, cache build.Cache) error {
	layout := cache.Status.Layout
	if layout == nil || layout.Mode != v1alpha1.ModeReplicated {
		return nil
	}

	pods, err := pass.Pods(ctx, cache.Identity())
	if err != nil {
		return err
	}

	var credentials certs.Credentials
	if cache.Spec.TLS.Mutual() {
		// The pass already has an error to report. Without a certificate, the members that ask
		// for one count as not answering.
		credentials, _ = readTLSSecret(ctx, pass, cache)
	}

	servers := c.probeShards(ctx, cache, pods, layout.Shards, credentials)
	return readmitStaleMembers(ctx, pass, cache, servers)
}
