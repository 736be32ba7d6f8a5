package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// engineLabel is put on pods only while the engine changes. In the template, it would
// restart every router that was made without it.
const engineLabel = "flotilla.dev/engine"

func engineOf(pod *corev1.Pod) v1alpha1.Engine {
	return engine.Of(workload.Container(pod.Spec, build.Name))
}

// frontDoor returns the Service. The engines place keys differently, so while both run it
// selects one: the old until a router of the new is Ready, and from then on the new.
func frontDoor(ctx context.Context, pass *reconciler.Pass, router build.Router, name v1alpha1.Engine, live *appsv1.Deployment) (*corev1.Service, error) {
	service := router.Service()
	if live.Name == "" {
		return service, nil
	}
	// A predecessor's pods can lack one of our labels, and have to serve until they are replaced.
	if adopted := live.Spec.Selector.MatchLabels; len(adopted) > 0 {
		service.Spec.Selector = maps.Clone(adopted)
	}
	var current corev1.Service
	if err := pass.Find(ctx, router.Identity(), service.Name, &current); err != nil {
		return nil, err
	}
	open := v1alpha1.Engine(current.Spec.Selector[engineLabel])
	if open == "" && runningEngine(live) == name {
		return service, nil
	}

	// Not from the cache, which lacks a predecessor's pods.
	var pods corev1.PodList
	if err := pass.Reader().List(ctx, &pods, client.InNamespace(router.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return nil, fmt.Errorf("listing the routers: %w", err)
	}
	all := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	})
	other := slices.IndexFunc(all, func(pod corev1.Pod) bool { return engineOf(&pod) != name })
	if other < 0 && runningEngine(live) == name && rolledOut(live) {
		return service, nil
	}
	for i := range all {
		if pod := &all[i]; pod.Labels[engineLabel] == "" {
			if err := pass.Patch(ctx, pod, func() { metav1.SetMetaDataLabel(&pod.ObjectMeta, engineLabel, string(engineOf(pod))) }); err != nil {
				return nil, err
			}
		}
	}

	if other < 0 || slices.ContainsFunc(all, func(pod corev1.Pod) bool { return engineOf(&pod) == name && workload.PodReady(&pod) }) {
		open = name
	} else if open == "" {
		open = engineOf(&all[other])
	}
	service.Spec.Selector[engineLabel] = string(open)
	if other >= 0 {
		pass.MarkWaiting("ChangingEngine", fmt.Sprintf("routers of engine %s still run; if that lasts, see why those of %s are not ready", engineOf(&all[other]), name))
	}
	pass.RequeueAfter(recheckBackends)
	return service, nil
}
