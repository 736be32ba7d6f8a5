package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// A resize polls, because the routers that follow a cache are not watched.
const (
	resizeRecheckInterval        = time.Second
	blockedResizeRecheckInterval = 3 * time.Second
)

// serviceDelay covers kube-proxy, which applies changes once a second, and the whole seconds in a pod's status.
const serviceDelay = 3 * time.Second

var stepsThatAwaitRouters = []v1alpha1.ResizeStep{
	v1alpha1.ResizeMirroring, v1alpha1.ResizeCopying, v1alpha1.ResizePublishing, v1alpha1.ResizeSettling,
}

// advanceResize takes one step towards the layout that the spec asks for, and records it in status.
// The children change only in the next pass, so routers never get a layout that is not recorded.
func (c *controller) advanceResize(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards observedShards, router *v1alpha1.Mcrouter,
) error {
	servers := shards.servers
	state := cache.ResizeState()
	goal, err := decideGoal(ctx, pass, cache, servers, router)
	if err != nil {
		return err
	}

	// Before routers are given a layout, check that every follower could serve it. Published is not the same
	// as the step Publishing: it stays true when a change of the spec sends the resize back to Preparing.
	// Such a resize has to finish, so a follower's problem does not hold it back here.
	goalUnpublished := state.Resize != nil && !state.Resize.Published && state.Resize.To == goal.Layout
	if goalUnpublished {
		problem, err := findFollowerProblem(ctx, pass, cache, goal.Layout)
		if err != nil {
			return err
		}
		if problem != "" {
			pass.MarkStalled(v1alpha1.ReasonFollowerCannotFollow, problem)
			pass.RequeueAfter(blockedResizeRecheckInterval)
			return nil
		}
	}

	observed := resize.Observation{Answering: usableShards(cache, shards), WorkDone: c.pollWork(pass, cache, servers)}
	outdatedRouter := ""
	if state.Resize != nil && slices.Contains(stepsThatAwaitRouters, state.Resize.Step) {
		outdatedRouter, err = findOutdatedRouter(ctx, pass, cache, router)
		if err != nil {
			return err
		}
		observed.RoutersUpdated = outdatedRouter == ""
	}

	decision := resize.Decide(state, goal, observed)
	if err := carryOut(ctx, pass, cache, servers, decision); err != nil {
		return err
	}

	// The cache is idle: no resize was in progress, and none has to start.
	if state.Resize == nil && decision.Next == state {
		return nil
	}
	pass.MarkWaiting(v1alpha1.ReasonResizing, resizingMessage(cache, goal.Layout, decision, outdatedRouter))
	pass.RequeueAfter(resizeRecheckInterval)
	return nil
}

// usableShards reports for each position whether its shard answers. An added one also has to have been Ready for a
// while, because routers reach it through a Service that each node takes a moment to learn about.
func usableShards(cache build.Cache, shards observedShards) []bool {
	usable := shards.servers.Answering()
	for position := int(cache.Status.Layout.Shards); position < len(usable); position++ {
		pod := workload.FindPod(shards.pods, cache.PodName(position))
		usable[position] = usable[position] && workload.ReadyFor(pod, time.Now()) >= serviceDelay
	}
	return usable
}

// carryOut does what a decision asks for, and then puts its next state into status.
func carryOut(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, servers shard.Set, decision resize.Decision,
) error {
	if len(decision.Flush) > 0 {
		if err := servers.Flush(ctx, decision.Flush); err != nil {
			return err
		}

		// The reason is "Flushed" and then the name of the step, which is Flushing or Preparing.
		reason := v1alpha1.ReasonFlushedFlushing
		if cache.Status.Resize.Step == v1alpha1.ResizePreparing {
			reason = v1alpha1.ReasonFlushedPreparing
		}
		message := fmt.Sprintf("Flushed shards %v, so that no old copy of a key is served", decision.Flush)
		pass.Event(corev1.EventTypeNormal, reason, message)
	}

	if decision.DeletePredecessorDeployment {
		if err := deletePredecessorDeployment(ctx, pass, cache); err != nil {
			return err
		}
	}

	recordResizeState(cache, decision.Next)
	return nil
}

func recordResizeState(cache build.Cache, state resize.State) {
	cache.Status.Layout = &state.Layout
	cache.Status.Resize = state.Resize
}

func resizingMessage(cache build.Cache, wanted resize.Layout, decision resize.Decision, outdatedRouter string) string {
	message := fmt.Sprintf("changing to %d shards in mode %s", wanted.Shards, wanted.Mode)
	if hashing := cache.HashingOf(wanted); hashing != cache.HashingOf(*cache.Status.Layout) {
		message += " with hashing " + string(hashing)
	}

	if len(decision.WaitingFor) > 0 {
		pod := cache.PodName(decision.WaitingFor[0])
		return fmt.Sprintf("%s: waiting for pod %s to answer; if that lasts, see kubectl describe pod", message, pod)
	}
	if outdatedRouter != "" {
		return fmt.Sprintf("%s: waiting for Mcrouter %s to serve that; if that lasts, see its conditions",
			message, outdatedRouter)
	}
	return message
}
