package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// engineLabel lets the Service select the pods of one engine. It is patched onto pods, and only while the engine
// changes. Adding it to the pod template would restart every existing router.
const engineLabel = "flotilla.dev/engine"

// desiredService returns the Service for routers that should run the engine target.
//
// The two engines can place keys differently, so clients must never reach both. While pods of both exist, the Service
// selects the old engine until a pod of the new one is Ready, and the new engine from then on.
func (s *scope) desiredService(ctx context.Context, target v1alpha1.Engine) (*corev1.Service, error) {
	service := s.router.Service()
	if !s.live.exists() {
		return service, nil
	}
	// The predecessor's pods can lack one of our labels, and have to serve until they are replaced.
	if liveSelector := s.live.Spec.Selector.MatchLabels; len(liveSelector) > 0 {
		service.Spec.Selector = maps.Clone(liveSelector)
	}

	selected, err := s.selectEngine(ctx, target, service.Spec.Selector)
	if err != nil {
		return nil, err
	}
	if selected != "" {
		service.Spec.Selector[engineLabel] = string(selected)
	}
	return service, nil
}

// selectEngine returns the engine to which the Service has to be limited, or "" if the engine is not changing.
// During a change, it labels the pods and keeps the resource from being Ready.
func (s *scope) selectEngine(
	ctx context.Context, target v1alpha1.Engine, podLabels map[string]string,
) (v1alpha1.Engine, error) {
	var liveService corev1.Service
	if err := s.pass.Find(ctx, s.router.Identity(), s.router.ChildName(), &liveService); err != nil {
		return "", err
	}
	selected := v1alpha1.Engine(liveService.Spec.Selector[engineLabel])
	templateHasTarget := s.live.engineName() == target
	if selected == "" && templateHasTarget {
		return "", nil
	}

	pods, err := s.listRunningPods(ctx, podLabels)
	if err != nil {
		return "", err
	}
	oldEngine := findOtherEngine(pods, target)
	if oldEngine == "" && templateHasTarget && s.live.isRolledOut() {
		// The change is complete.
		return "", nil
	}

	if err := s.labelPodsWithEngine(ctx, pods); err != nil {
		return "", err
	}
	s.pass.RequeueAfter(requeueChanging)
	if oldEngine == "" {
		return target, nil
	}

	s.pass.MarkWaiting(v1alpha1.ReasonChangingEngine, fmt.Sprintf(
		"routers of engine %s still run; if that lasts, see why those of %s are not ready", oldEngine, target))

	targetIsReady := slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return engineOfPod(&pod) == target && workload.PodReady(&pod)
	})
	switch {
	case targetIsReady:
		return target, nil
	case selected != "":
		// Do not switch back just because the new engine's pods have stopped being Ready.
		return selected, nil
	default:
		return oldEngine, nil
	}
}

// listRunningPods returns the pods with those labels that have not finished. It asks the API server, because the
// controller's cache lacks the predecessor's pods.
func (s *scope) listRunningPods(ctx context.Context, podLabels map[string]string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := s.pass.Reader().List(ctx, &pods, client.InNamespace(s.router.Namespace), client.MatchingLabels(podLabels))
	if err != nil {
		return nil, fmt.Errorf("listing the routers: %w", err)
	}

	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	}), nil
}

// findOtherEngine returns the engine of a pod that does not run target, or "" if all do.
func findOtherEngine(pods []corev1.Pod, target v1alpha1.Engine) v1alpha1.Engine {
	for i := range pods {
		if podEngine := engineOfPod(&pods[i]); podEngine != target {
			return podEngine
		}
	}
	return ""
}

func (s *scope) labelPodsWithEngine(ctx context.Context, pods []corev1.Pod) error {
	for i := range pods {
		pod := &pods[i]
		if pod.Labels[engineLabel] != "" {
			continue
		}

		err := s.pass.Patch(ctx, pod, func() {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, engineLabel, string(engineOfPod(pod)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
