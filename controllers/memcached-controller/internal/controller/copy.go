package controller

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/move"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// pollWork keeps the job of the step Copying or Cleaning running, and reports whether it is done. In any other step it
// stops the cache's job.
func (c *controller) pollWork(pass *reconciler.Pass, cache build.Cache, servers shard.Set) bool {
	state := cache.ResizeState()
	current := placementOf(cache, state.Layout)

	switch {
	case state.Resize != nil && state.Resize.Step == v1alpha1.ResizeCopying:
		plan := move.Plan{
			From:    current,
			To:      placementOf(cache, state.Resize.To),
			Gaining: resize.Gaining(state.Layout, state.Resize.To),
		}
		if cache.Spec.Megabytes != nil {
			plan.Megabytes = cache.DividedMegabytes()
		}
		done, err := c.jobs.Poll(cache.UID, fmt.Sprint("copy ", plan), func(ctx context.Context) error {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(move.InFlightGrace):
				return move.Copy(ctx, servers, plan)
			}
		})
		if err != nil {
			pass.Event(corev1.EventTypeWarning, v1alpha1.ReasonCopyInterrupted, "Copying starts again: "+err.Error())
		}
		return done

	case state.Resize != nil && state.Resize.Step == v1alpha1.ResizeCleaning:
		done, err := c.jobs.Poll(cache.UID, fmt.Sprint("clean ", current), func(ctx context.Context) error {
			return move.Clean(ctx, servers, current)
		})
		// No router reads what is left, and a resize that would make one do so deletes it first.
		return done || err != nil

	default:
		c.jobs.Stop(cache.UID)
		return false
	}
}

func placementOf(cache build.Cache, layout resize.Layout) move.Placement {
	return move.Placement{Shards: int(layout.Shards), Hashing: cache.HashingOf(layout)}
}
