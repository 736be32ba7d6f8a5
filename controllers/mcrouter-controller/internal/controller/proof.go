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
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// How soon the routers are asked again. They send no event when they load a file
// or give up on a server.
const (
	recheckSettled = 15 * time.Second
	// recheckUnwatched is for a router that depends on a Secret or a Memcached.
	recheckUnwatched = 3 * time.Second
	recheckBackends  = time.Second
	recheckLoading   = 200 * time.Millisecond
)

// proof gets a configuration to the running routers, and has each prove it.
type proof struct {
	engine.Rendered

	engine      v1alpha1.Engine
	program     engine.Engine
	config      route.Config
	credentials certs.Credentials
	// version changes with the files that the pods mount.
	version string
	address func(*corev1.Pod) string
}

type answer struct {
	engine.Report
	// silent is true for a router that did not answer.
	silent bool
	// oldCertificate is true only where that matters.
	oldCertificate bool
	// version is empty for engine mcrouter.
	version engine.Version
	// hurried is true while the pod is being nudged.
	hurried  bool
	nudgeErr error
}

func (p proof) server(pod *corev1.Pod) memcached.Server {
	return memcached.Server{Address: p.address(pod), TLS: memcached.SpeaksTLS(pod.Spec), Identity: p.credentials.Identity}
}

func (p proof) ask(ctx context.Context, pass *reconciler.Pass, pod *corev1.Pod, servers []route.Server) answer {
	router := p.server(pod)
	report, err := p.program.Observe(ctx, router, servers)
	got := answer{Report: report}
	if err == nil && router.TLS && p.credentials.Certificate != nil {
		var current bool
		current, err = router.Presents(ctx, p.credentials.Certificate)
		got.oldCertificate = !current
	}
	if err == nil && p.engine == v1alpha1.EngineMemcachedProxy {
		got.version, err = engine.AskVersion(ctx, router)
	}
	// A silent pod is nudged too: clients may reach what the controller cannot.
	if got.silent = err != nil; got.silent || got.oldCertificate || report.Digest != p.Digest {
		got.hurried, got.nudgeErr = pass.RefreshVolumes(ctx, pod, p.version)
	}
	return got
}

func (p proof) run(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter, routers *appsv1.Deployment, pods []corev1.Pod) error {
	pass.WaitForPods("RoutersNotReady", workload.DeploymentRolloutMessage(routers, pods), pods)
	servers := p.config.Servers()
	serving := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !workload.PodReady(&pod) || engineOf(&pod) != p.engine })
	answers := workload.MapConcurrently(serving, func(pod *corev1.Pod) answer { return p.ask(ctx, pass, pod, servers) })

	var proved []engine.Report
	var faults []error
	for i, got := range answers {
		switch {
		case got.silent:
			pass.MarkWaiting("RouterUnreachable", workload.UnreachableMessage(&serving[i], memcached.Port))
		case got.Digest != p.Digest:
			pass.MarkWaiting("LoadingConfiguration", fmt.Sprintf("not every router has loaded configuration %s; if that lasts, see their logs", p.Digest))
		case got.oldCertificate:
			pass.MarkWaiting("RenewingCertificate", "not every router has loaded the Secret's certificate; if that lasts, see the log of container "+build.Tunnel)
			fallthrough
		default:
			proved = append(proved, got.Report)
		}
		if got.hurried {
			pass.RequeueAfter(recheckLoading)
		}
		faults = append(faults, got.nudgeErr)
	}
	p.awaitLeavers(ctx, pass, pods)
	accepted := judgeVersion(pass, &resource.Status, answers)
	if accepted && len(proved) > 0 && len(proved) == len(answers) {
		resource.Status.ConfigDigest = p.Digest
	}
	reportBackends(pass, resource, len(servers), proved)
	p.reportCaveat(pass, resource, answers)
	pass.SetReadyMessage(fmt.Sprintf("%d of %[1]d routers serve configuration %s", len(proved), p.Digest))
	if len(serving) > 0 {
		pass.RequeueAfter(recheckSettled)
	}
	return errors.Join(faults...)
}

// awaitLeavers holds Ready back for terminating routers that route another way. They get
// no new files but still serve their clients, and a resize takes Ready for proof.
func (p proof) awaitLeavers(ctx context.Context, pass *reconciler.Pass, pods []corev1.Pod) {
	leaving := slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil || pod.Status.PodIP == "" })
	differs := workload.MapConcurrently(leaving, func(pod *corev1.Pod) bool {
		report, err := engine.For(engineOf(pod), &v1alpha1.McrouterSpec{}).Observe(ctx, p.server(pod), nil)
		return err == nil && report.Digest != p.Digest
	})
	if at := slices.Index(differs, true); at >= 0 {
		pass.MarkWaiting("LoadingConfiguration", fmt.Sprintf("pod %s serves an earlier configuration while it terminates", leaving[at].Name))
	}
}

func (p proof) reportCaveat(pass *reconciler.Pass, resource *v1alpha1.Mcrouter, answers []answer) {
	answers = slices.DeleteFunc(answers, func(got answer) bool { return got.silent })
	switch {
	case p.Caveat == "":
		meta.RemoveStatusCondition(&resource.Status.Conditions, v1alpha1.RouteExact)
	case len(answers) == 0:
		pass.SetUnknown(v1alpha1.RouteExact, "NoReport", "no router has told its version")
	case slices.ContainsFunc(answers, func(got answer) bool { return !got.version.Exact() }):
		pass.SetCondition(v1alpha1.RouteExact, false, "OldProxy", p.Caveat+"; set spec.image to a later one")
	default:
		pass.SetCondition(v1alpha1.RouteExact, true, "Exact", "")
	}
}

func reportBackends(pass *reconciler.Pass, resource *v1alpha1.Mcrouter, servers int, reports []engine.Report) {
	if len(reports) == 0 {
		pass.SetUnknown(v1alpha1.BackendsReachable, "NoReport", "no router serves the current configuration")
		return
	}
	var down []string
	allDown := servers > 0
	for _, report := range reports {
		down = append(down, report.Down...)
		allDown = allDown && len(report.Down) == servers
	}
	slices.Sort(down)
	if down = slices.Compact(down); len(down) == 0 {
		pass.SetCondition(v1alpha1.BackendsReachable, true, "Reachable", "")
		// A router takes a few seconds to give up on a server that it was just told of.
		if time.Since(meta.FindStatusCondition(resource.Status.Conditions, v1alpha1.BackendsReachable).LastTransitionTime.Time) < recheckSettled {
			pass.RequeueAfter(recheckBackends)
		}
		return
	}
	reason := build.SomeDown
	if allDown {
		reason = build.AllDown
	}
	pass.SetCondition(v1alpha1.BackendsReachable, false, reason,
		"start these servers, or correct their pools; requests that need them fail: "+strings.Join(down, ", "))
	pass.RequeueAfter(recheckBackends)
}
