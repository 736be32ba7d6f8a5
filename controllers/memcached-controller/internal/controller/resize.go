package controller

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// recheckResize is for the routers that follow a cache, which are not watched.
const recheckResize = time.Second

// advance takes one step of a resize. The children follow in the next pass, so nothing is
// published that has not been recorded.
func advance(ctx context.Context, pass *reconciler.Pass, cache build.Cache, servers shard.Set, router *v1alpha1.Mcrouter) error {
	status := &cache.Status
	state := resize.State{Layout: *status.Layout, Resize: status.Resize}
	goal := resize.Goal{Layout: cache.Wanted(), Flush: cache.Spec.FlushOnResize == nil || *cache.Spec.FlushOnResize, DefaultEngine: defaultEngine(cache, router)}
	seen := resize.Seen{Answering: servers.Answering()}
	if state.Resize != nil && !state.Resize.Published && state.Resize.To == goal.Layout {
		if obstacle, err := findObstacle(ctx, pass, cache, router); err != nil || obstacle != "" {
			pass.MarkStalled("FollowerCannotFollow", obstacle)
			pass.RequeueAfter(recheckReplicas)
			return err
		}
	}
	var laggard string
	if state.Resize != nil && state.Resize.Step == v1alpha1.ResizePublishing {
		var err error
		if laggard, err = findLaggard(ctx, pass, cache, router); err != nil {
			return err
		}
		seen.Proved = laggard == ""
	}

	decision := resize.Decide(state, goal, seen)
	if err := servers.Flush(ctx, decision.Flush); err != nil {
		return err
	}
	if len(decision.Flush) > 0 {
		pass.Event(corev1.EventTypeNormal, "Flushed"+string(state.Resize.Step), fmt.Sprintf("Flushed shards %v, so that no old copy of a key is served", decision.Flush))
	}
	if decision.DeletePredecessor {
		if err := deletePredecessor(ctx, pass, cache); err != nil {
			return err
		}
	}
	status.Layout, status.Resize = &decision.Next.Layout, decision.Next.Resize
	if state == decision.Next && state.Resize == nil {
		return nil
	}

	message := fmt.Sprintf("changing to %d shards in mode %s", goal.Layout.Shards, goal.Layout.Mode)
	if len(decision.Silent) > 0 {
		message += fmt.Sprintf(": waiting for pod %s to answer; if that lasts, see kubectl describe pod", cache.PodName(decision.Silent[0]))
	} else if laggard != "" {
		message += fmt.Sprintf(": waiting for Mcrouter %s to serve that; if that lasts, see its conditions", laggard)
	}
	pass.MarkWaiting("Resizing", message)
	pass.RequeueAfter(recheckResize)
	return nil
}
