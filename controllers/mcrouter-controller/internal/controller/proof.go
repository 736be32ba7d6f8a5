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
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// How soon the routers are asked again. They send no event when they load a file
// or give up on a server.
const (
	recheckSettled  = 15 * time.Second
	recheckBackends = time.Second
	recheckLoading  = 200 * time.Millisecond
)

// proof gets a configuration to the running routers, and has each prove it.
type proof struct {
	engine v1alpha1.Engine
	digest string
	// version is the resourceVersion of the ConfigMap.
	version string
	servers []route.Server
	address func(*corev1.Pod) string
}

type answer struct {
	engine.Report
	// silent is true for a router that did not answer.
	silent bool
	// hurried is true while the pod is being nudged.
	hurried  bool
	nudgeErr error
}

func (p proof) run(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Mcrouter, routers *appsv1.Deployment, pods []corev1.Pod) error {
	pass.WaitForPods("RoutersNotReady", workload.DeploymentTrouble(routers, pods), pods)
	serving := slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return !workload.PodReady(&pod) || engine.Of(workload.Container(pod.Spec, build.Name)) != p.engine
	})
	answers := workload.Each(serving, func(pod *corev1.Pod) answer {
		report, err := engine.For(p.engine).Observe(ctx, p.address(pod), p.servers)
		got := answer{Report: report, silent: err != nil}
		// A silent pod is nudged too: clients may reach what the controller cannot.
		if got.silent || report.Digest != p.digest {
			got.hurried, got.nudgeErr = pass.Refresh(ctx, pod, p.version)
		}
		return got
	})

	var proved []engine.Report
	var faults []error
	for i, got := range answers {
		switch {
		case got.silent:
			pass.Wait("RouterUnreachable", workload.Unreachable(&serving[i], memcached.Port))
		case got.Digest != p.digest:
			pass.Wait("LoadingConfiguration", fmt.Sprintf("not every router has loaded configuration %s; if that lasts, see their logs", p.digest))
		default:
			proved = append(proved, got.Report)
		}
		if got.hurried {
			pass.Again(recheckLoading)
		}
		faults = append(faults, got.nudgeErr)
	}
	if len(proved) > 0 && len(proved) == len(answers) {
		resource.Status.ConfigDigest = p.digest
	}
	p.reportBackends(pass, resource, proved)
	pass.Ready(fmt.Sprintf("%d of %[1]d routers serve configuration %s", len(proved), p.digest))
	pass.Again(recheckSettled)
	return errors.Join(faults...)
}

func (p proof) reportBackends(pass *reconciler.Pass, resource *v1alpha1.Mcrouter, reports []engine.Report) {
	if len(reports) == 0 {
		pass.SetUnknown(v1alpha1.BackendsReachable, "NoReport", "no router serves the current configuration")
		return
	}
	var down []string
	allDown := len(p.servers) > 0
	for _, report := range reports {
		down = append(down, report.Down...)
		allDown = allDown && len(report.Down) == len(p.servers)
	}
	slices.Sort(down)
	if down = slices.Compact(down); len(down) == 0 {
		pass.SetCondition(v1alpha1.BackendsReachable, true, "Reachable", "")
		// A router takes a few seconds to give up on a server that it was just told of.
		if time.Since(meta.FindStatusCondition(resource.Status.Conditions, v1alpha1.BackendsReachable).LastTransitionTime.Time) < recheckSettled {
			pass.Again(recheckBackends)
		}
		return
	}
	reason := build.SomeDown
	if allDown {
		reason = build.AllDown
	}
	pass.SetCondition(v1alpha1.BackendsReachable, false, reason,
		"start these servers, or correct spec.pools; requests for their keys fail: "+strings.Join(down, ", "))
	pass.Again(recheckBackends)
}
