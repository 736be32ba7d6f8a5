package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// reportRouters probes the router pods, and sets the status from their answers. The resource is Ready only if every
// router has answered with the digest of the current configuration. Probing also writes: it annotates the pods that are
// behind, which makes the kubelet refresh their mounted ConfigMap and Secrets.
func (s *scope) reportRouters(
	ctx context.Context, config routerConfig, configMap *corev1.ConfigMap, deployment *appsv1.Deployment,
) error {
	pods, err := s.pass.Pods(ctx, s.router.Identity())
	if err != nil {
		return err
	}
	s.pass.WaitForPods(v1alpha1.ReasonRoutersNotReady, workload.DeploymentRolloutMessage(deployment, pods), pods)

	digest := config.rendered.Digest
	// filesVersion changes whenever the mounted files do, so that each change gets its own attempts at a refresh.
	filesVersion := configMap.ResourceVersion + config.credentials.Version
	probes := s.probeRouters(ctx, config, pods, filesVersion)

	// current holds the reports of the routers that serve the current configuration.
	var current []engine.Report
	// refreshErrs holds the errors from annotating pods. They are returned last, so that the status is still set.
	var refreshErrs []error
	for _, probe := range probes {
		s.waitForRouter(probe, digest)
		if probe.reachable && probe.report.Digest == digest {
			current = append(current, probe.report)
		}
		refreshErrs = append(refreshErrs, probe.refreshErr)
	}

	// A terminating pod gets no new files, but still serves its clients. It has to delay Ready, because the resize
	// of a Memcached takes Ready to mean that no router uses the old layout.
	if pod := s.findOutdatedTerminatingPod(ctx, config, pods); pod != nil {
		message := fmt.Sprintf("pod %s serves an earlier configuration while it terminates", pod.Name)
		s.pass.MarkWaiting(v1alpha1.ReasonLoadingConfiguration, message)
	}

	// This version is the release of memcached that the routers run. If it is refused as too old, the digest is not
	// recorded, because reportVersion takes a recorded digest to mean that the routers were already in service.
	versionAccepted := s.reportVersion(probes)
	if versionAccepted && len(current) > 0 && len(current) == len(probes) {
		s.router.Status.ConfigDigest = digest
	}
	s.reportBackends(current, len(config.routes.Servers()))
	s.reportRouteExact(probes, config.rendered.OldProxyCaveat)
	s.pass.SetReadyMessage(fmt.Sprintf("%d of %[1]d routers serve configuration %s", len(current), digest))

	if len(probes) > 0 {
		s.pass.RequeueAfter(requeueSettled)
	}
	return errors.Join(refreshErrs...)
}

// waitForRouter keeps the resource from being Ready if a router is unreachable or behind.
func (s *scope) waitForRouter(probe probeResult, digest string) {
	switch {
	case !probe.reachable:
		s.pass.MarkWaiting(common.ReasonRouterUnreachable, workload.UnreachableMessage(probe.pod, memcached.Port))
	case probe.report.Digest != digest:
		message := fmt.Sprintf("not every router has loaded configuration %s; if that lasts, see their logs", digest)
		s.pass.MarkWaiting(v1alpha1.ReasonLoadingConfiguration, message)
	case probe.hasOldCertificate:
		message := "not every router has loaded the Secret's certificate; " +
			"if that lasts, see the log of container " + build.TunnelContainer
		s.pass.MarkWaiting(common.ReasonRenewingCertificate, message)
	}

	if probe.refreshPending {
		s.pass.RequeueAfter(requeueLoading)
	}
}

// reportBackends sets BackendsReachable from the reports of the routers that serve the current configuration.
func (s *scope) reportBackends(reports []engine.Report, serverCount int) {
	if len(reports) == 0 {
		s.setBackendsUnknown()
		return
	}

	var down []string
	reason := v1alpha1.ReasonAllDown
	for _, report := range reports {
		down = append(down, report.Down...)
		if len(report.Down) != serverCount {
			reason = v1alpha1.ReasonSomeDown
		}
	}
	if len(down) == 0 {
		s.setBackendsReachable()
		return
	}

	slices.Sort(down)
	down = slices.Compact(down)
	message := "start these servers, or correct their pools; requests that need them fail: " + strings.Join(down, ", ")
	s.pass.SetCondition(v1alpha1.BackendsReachable, false, reason, message)
	s.pass.RequeueAfter(requeueChanging)
}

func (s *scope) setBackendsReachable() {
	s.pass.SetCondition(v1alpha1.BackendsReachable, true, v1alpha1.ReasonReachable, "")

	// A router needs a few seconds to notice that a server is down, so a condition that has just turned true may be
	// wrong, for example after a new configuration has made it Unknown. Keep asking often until it has been true for
	// a grace period, for which requeueSettled is reused.
	condition := meta.FindStatusCondition(s.router.Status.Conditions, v1alpha1.BackendsReachable)
	if time.Since(condition.LastTransitionTime.Time) < requeueSettled {
		s.pass.RequeueAfter(requeueChanging)
	}
}

func (s *scope) setBackendsUnknown() {
	s.pass.SetUnknown(v1alpha1.BackendsReachable, v1alpha1.ReasonNoReport, "no router serves the current configuration")
}

// reportRouteExact sets RouteExact if the routes work differently on an old proxy, which caveat then describes.
func (s *scope) reportRouteExact(probes []probeResult, caveat string) {
	if caveat == "" {
		meta.RemoveStatusCondition(&s.router.Status.Conditions, v1alpha1.RouteExact)
		return
	}

	anyReachable := slices.ContainsFunc(probes, func(probe probeResult) bool {
		return probe.reachable
	})
	// IsExact is true from engine.MinExactVersion on, the first memcached release to which caveat does not apply.
	anyOld := slices.ContainsFunc(probes, func(probe probeResult) bool {
		return probe.reachable && !probe.report.Version.IsExact()
	})

	switch {
	case !anyReachable:
		s.pass.SetUnknown(v1alpha1.RouteExact, v1alpha1.ReasonNoReport, "no router has told its version")
	case anyOld:
		s.pass.SetCondition(v1alpha1.RouteExact, false, v1alpha1.ReasonOldProxy, caveat+"; set spec.image to a later one")
	default:
		s.pass.SetCondition(v1alpha1.RouteExact, true, v1alpha1.ReasonExact, "")
	}
}
