package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/front"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// A change of hashing moves keys, and the copies that they leave behind must never be served. A Memcached sees to that
// for its own router and its followers. This file does it for the servers that a user's Mcrouter lists, by the steps
// of a resize that cannot copy: flush, publish the new hashing, and flush again.

// hashingAnnotation repeats status.hashing on the Deployment.
const hashingAnnotation = "flotilla.dev/hashing"

// belongsToCache reports whether a router is a Memcached's own.
func belongsToCache(resource *v1alpha1.Mcrouter) bool {
	owner := metav1.GetControllerOfNoCopy(resource)
	return owner != nil && owner.Kind == "Memcached"
}

// recordHashing sets status.hashing to what the routers should serve in this pass. It has to run before status.engine
// is updated.
func recordHashing(resource *v1alpha1.Mcrouter, engineName v1alpha1.Engine, live liveDeployment) {
	status := &resource.Status
	switch {
	case engineName == v1alpha1.EngineMcrouter, belongsToCache(resource):
		status.Hashing = v1alpha1.HashingOf(engineName, resource.Spec.Hashing)
		status.FlushPending = false
	case status.Hashing != "":
		// Only advanceHashing changes it.
	case live.Annotations[hashingAnnotation] != "":
		// The resource has lost its status, as in a restore.
		status.Hashing = v1alpha1.Hashing(live.Annotations[hashingAnnotation])
	case status.Engine != "" || live.exists():
		// The router has served, under a release whose proxy had only Jump.
		status.Hashing = v1alpha1.HashingOf(cmp.Or(status.Engine, live.engineName()), "")
	default:
		status.Hashing = cmp.Or(resource.Spec.Hashing, v1alpha1.HashingMcrouter)
	}
}

// advanceHashing takes one step towards the hashing that the spec asks for. It runs after the routers have been probed.
func (s *scope) advanceHashing(ctx context.Context, config routerConfig) error {
	spec := &s.router.Spec
	status := &s.router.Status
	if s.engineName == v1alpha1.EngineMcrouter || belongsToCache(s.router.Mcrouter) {
		return nil
	}

	wanted := cmp.Or(spec.Hashing, status.Hashing)
	if !config.routes.DependsOnHashing() {
		status.Hashing = wanted
		status.FlushPending = false
		return nil
	}
	if wanted == status.Hashing && !status.FlushPending {
		return nil
	}
	if !spec.AllowFlushAll {
		s.pass.MarkStalled(v1alpha1.ReasonChangingHashing,
			"a change of spec.hashing has to empty servers, so that no old copy of a key is served; "+
				"set spec.allowFlushAll until it is done")
		return nil
	}

	routersAreCurrent := !s.pass.Waiting()
	s.pass.MarkWaiting(v1alpha1.ReasonChangingHashing, "changing to hashing "+string(wanted))
	s.pass.RequeueAfter(requeueChanging)
	if !routersAreCurrent {
		return nil
	}

	if err := s.flushThroughRouter(ctx, config); err != nil {
		return err
	}
	s.pass.Event(corev1.EventTypeNormal, v1alpha1.ReasonChangingHashing,
		"Flushed the servers whose keys move, so that no old copy of a key is served")
	status.FlushPending = wanted != status.Hashing
	status.Hashing = wanted
	return nil
}

// flushThroughRouter has one router flush the servers whose keys move. The controller may be unable to reach those
// itself.
func (s *scope) flushThroughRouter(ctx context.Context, config routerConfig) error {
	pods, err := s.pass.Pods(ctx, s.router.Identity())
	if err != nil {
		return err
	}
	ready := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return workload.PodReady(&pod) })
	if ready < 0 {
		return fmt.Errorf("flushing the servers: none of %d routers is ready", len(pods))
	}

	if _, err := s.connectionTo(&pods[ready], config).Query(ctx, front.FlushRehashedCommand); err != nil {
		return fmt.Errorf("flushing the servers through pod %s: %w", pods[ready].Name, err)
	}
	time.Sleep(memcached.FlushDuration)
	return nil
}
