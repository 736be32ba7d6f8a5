package controller

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// probeResult is what the controller learned from one router pod.
type probeResult struct {
	pod *corev1.Pod
	// reachable is false if the router did not answer every question.
	reachable bool

	report engine.Report
	// hasOldCertificate is true if the router presents another certificate than the Secret has.
	hasOldCertificate bool

	// refreshPending is true while the kubelet is being asked to refresh the pod's mounted ConfigMap and Secrets.
	refreshPending bool
	// refreshErr is the error from annotating the pod, which is how the kubelet is asked.
	refreshErr error
}

// probeRouters asks each Ready pod of the wanted engine what it serves. It asks the kubelet to refresh the files of
// those that are behind. filesVersion changes whenever the files that the pods mount do.
func (s *scope) probeRouters(
	ctx context.Context, config routerConfig, pods []corev1.Pod, filesVersion string,
) []probeResult {
	var ready []corev1.Pod
	for _, pod := range pods {
		if workload.PodReady(&pod) && engineOfPod(&pod) == s.engineName {
			ready = append(ready, pod)
		}
	}
	servers := config.routes.Servers()

	return workload.MapConcurrently(ready, func(pod *corev1.Pod) probeResult {
		result := s.probeRouter(ctx, config, pod, servers)

		// An unreachable pod is refreshed too, because clients may reach a pod that the controller cannot.
		isCurrent := result.reachable && !result.hasOldCertificate && result.report.Digest == config.rendered.Digest
		if !isCurrent {
			result.refreshPending, result.refreshErr = s.pass.RefreshVolumes(ctx, pod, filesVersion)
		}
		return result
	})
}

func (s *scope) probeRouter(
	ctx context.Context, config routerConfig, pod *corev1.Pod, servers []route.Server,
) probeResult {
	router := s.connectionTo(pod, config)
	unreachable := probeResult{pod: pod}

	report, err := s.engine.Observe(ctx, router, servers)
	if err != nil {
		return unreachable
	}
	result := probeResult{pod: pod, reachable: true, report: report}

	if router.TLS && config.credentials.Certificate != nil {
		hasCurrentCertificate, err := router.Presents(ctx, config.credentials.Certificate)
		if err != nil {
			return unreachable
		}
		result.hasOldCertificate = !hasCurrentCertificate
	}
	return result
}

// findOutdatedTerminatingPod returns a terminating pod that answers with another configuration, or nil.
func (s *scope) findOutdatedTerminatingPod(ctx context.Context, config routerConfig, pods []corev1.Pod) *corev1.Pod {
	var terminating []corev1.Pod
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil && pod.Status.PodIP != "" {
			terminating = append(terminating, pod)
		}
	}

	isOutdated := workload.MapConcurrently(terminating, func(pod *corev1.Pod) bool {
		// The pod can be of the other engine. Observe needs nothing from the spec.
		podEngine := engine.For(engineOfPod(pod), &v1alpha1.McrouterSpec{})
		report, err := podEngine.Observe(ctx, s.connectionTo(pod, config), nil)
		return err == nil && report.Digest != config.rendered.Digest
	})

	first := slices.Index(isOutdated, true)
	if first < 0 {
		return nil
	}
	return &terminating[first]
}

// connectionTo returns how to connect to a router. That depends on the pod, which can be older than the spec.
func (s *scope) connectionTo(pod *corev1.Pod, config routerConfig) memcached.Server {
	return memcached.Server{
		Address:  s.controller.podAddress(pod),
		TLS:      memcached.SpeaksTLS(pod.Spec),
		Identity: config.credentials.Identity,
	}
}
