package controller

import (
	"context"
	"encoding/json"
	"net"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// A new cache places keys as mcrouter does. One that has hashing Jump moves to that by itself, provided that its keys
// can be copied and that the copies fit. Otherwise it keeps Jump until its spec names a hashing.

// decideGoal returns the layout that a cache should have, and how it can get there.
func decideGoal(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, servers shard.Set, router *v1alpha1.Mcrouter,
) (resize.Goal, error) {
	state := cache.ResizeState()
	goal := resize.Goal{
		Layout:        cache.WantedLayout(),
		Flush:         cache.Spec.FlushOnResize == nil || *cache.Spec.FlushOnResize,
		DefaultEngine: defaultEngine(cache, router),
	}
	if lacksHashing(router) {
		goal.Layout.Hashing = ""
	}
	if !hasFeature(router, v1alpha1.FeatureHashing) {
		return goal, nil
	}

	mayLeaveJump := goal.Layout.Hashing == "" && cache.Spec.Router.Hashing == ""
	if !mayLeaveJump && state.Resize == nil && goal.Layout == state.Layout {
		return goal, nil
	}

	routers, err := listRouters(ctx, pass, cache.Namespace)
	if err != nil {
		return resize.Goal{}, err
	}
	goal.CanCopy = followersCanMirror(cache, routers) && servers.CanListKeys(ctx)
	if !mayLeaveJump {
		return goal, nil
	}

	canLeave, err := canLeaveJump(ctx, pass, cache, goal, servers, router)
	if canLeave {
		goal.Layout.Hashing = v1alpha1.HashingMcrouter
	}
	return goal, err
}

// canLeaveJump reports whether hashing Mcrouter would cost a cache no key, and would surprise no other router.
func canLeaveJump(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, goal resize.Goal, servers shard.Set,
	own *v1alpha1.Mcrouter,
) (bool, error) {
	current := cache.ResizeState().Layout
	// Engine mcrouter has that hashing already. Recording it keeps it through a change of engine.
	if cache.HashingOf(current) == v1alpha1.HashingMcrouter || isLeavingJump(cache, goal) {
		return true, nil
	}

	// A Replicated cache hashes nothing, and a change of mode empties a cache anyway.
	isSharded := current.Mode == v1alpha1.ModeSharded && goal.Layout.Mode == v1alpha1.ModeSharded
	isIdle := cache.Status.Resize == nil && goal.Layout.Shards == current.Shards
	if isSharded && (!goal.CanCopy || !isIdle || !servers.HasRoomForCopies(ctx)) {
		return false, nil
	}

	routers, err := listRouters(ctx, pass, metav1.NamespaceAll)
	if apierrors.IsForbidden(err) {
		// The controller has been confined to some namespaces.
		routers, err = listRouters(ctx, pass, cache.Namespace)
	}
	if err != nil {
		return false, err
	}
	isLister := func(router v1alpha1.Mcrouter) bool { return router.UID != own.UID && listsShards(&router, cache) }
	return !slices.ContainsFunc(routers, isLister), nil
}

// isLeavingJump reports whether a resize to hashing Mcrouter is under way, and can go on.
func isLeavingJump(cache build.Cache, goal resize.Goal) bool {
	current := cache.Status.Resize
	return goal.CanCopy && current != nil && current.To.Hashing == v1alpha1.HashingMcrouter &&
		current.To.Shards == goal.Layout.Shards
}

// listsShards reports whether a router's spec has a cache's shards among its servers. Such a router keeps its own
// hashing, because it is not a follower.
func listsShards(router *v1alpha1.Mcrouter, cache build.Cache) bool {
	// A map of plain structs cannot fail to encode.
	pools, _ := json.Marshal(router.Spec.Pools)
	text := strings.ReplaceAll(string(pools)+router.Spec.Config, "mcrouter-"+cache.ChildName(), "")

	isListed := func(address string) bool {
		return address != "" && strings.Contains(text, net.JoinHostPort(address, ""))
	}
	if slices.ContainsFunc(cache.Status.Addresses, isListed) {
		return true
	}

	// A shard's host starts with "<pod>.<child>" or "shard-<position>-<child>", and a macro may put that together.
	text = strings.NewReplacer("-"+cache.ChildName(), "."+cache.ChildName(), ":", ".").Replace(text)
	if router.Namespace == cache.Namespace {
		return strings.Contains(text, "."+cache.ChildName()+".")
	}
	return strings.Contains(text, "."+cache.ChildName()+"."+cache.Namespace+".")
}

func followersCanMirror(cache build.Cache, routers []v1alpha1.Mcrouter) bool {
	for i := range routers {
		followed := followedCache(&routers[i], cache.Name)
		if followed != nil && (!followed.CanMirror || isStuck(&routers[i])) {
			return false
		}
	}
	return true
}

// isStuck reports whether a router will not take up a change until a person acts.
func isStuck(router *v1alpha1.Mcrouter) bool {
	return router.Spec.Suspend || meta.IsStatusConditionTrue(router.Status.Conditions, common.Stalled)
}

func hasFeature(router *v1alpha1.Mcrouter, feature string) bool {
	return slices.Contains(router.Status.Features, feature)
}

// lacksHashing reports whether a router is known to belong to a release of mcrouter-controller that has only Jump.
func lacksHashing(router *v1alpha1.Mcrouter) bool {
	return router.Status.ObservedGeneration > 0 && !hasFeature(router, v1alpha1.FeatureHashing)
}

// forgetHashing makes status say what such a router really serves.
func forgetHashing(cache build.Cache) {
	recordResizeState(cache, resize.WithoutHashing(cache.ResizeState()))
}
