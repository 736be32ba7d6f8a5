package rabbitmq

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// clientRecheck is how often a postponed restart looks at the cloud's pods, which send no event here.
const clientRecheck = 15 * time.Second

// applyDeployment applies the server's Deployment and returns it. If the restart that this causes has
// to wait, it returns live instead.
//
// A restart drops the queues that are not durable, and the first client to declare one again makes it
// durable. A client without our patch for durable queues could then no longer connect. So the restart
// waits until the cloud has replaced all such pods.
func applyDeployment(
	ctx context.Context, pass store.Pass, server Server, live *appsv1.Deployment,
) (*appsv1.Deployment, error) {
	wanted := server.Deployment()

	if server.servesCloud() && configChanges(live, wanted) {
		var pods corev1.PodList
		if err := pass.Client().List(ctx, &pods, client.InNamespace(server.Namespace)); err != nil {
			return nil, fmt.Errorf("listing the broker's clients: %w", err)
		}
		if unpatched := unpatchedClients(server.Name, pods.Items); len(unpatched) > 0 {
			postponeRestart(pass, slices.Min(unpatched))
			return live, nil
		}
	}

	if err := pass.Apply(ctx, wanted); err != nil {
		return nil, err
	}
	return wanted, nil
}

func configChanges(live, wanted *appsv1.Deployment) bool {
	running := live.Spec.Template.Annotations[configAnnotation]
	return running != "" && running != wanted.Spec.Template.Annotations[configAnnotation]
}

// unpatchedClients returns the names of the pods that use a broker and cannot use durable queues.
func unpatchedClients(broker string, pods []corev1.Pod) []string {
	clients := service.BrokerClients(broker)

	var names []string
	for _, pod := range pods {
		isClient := slices.Contains(clients, pod.Labels[labels.Name])
		terminated := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		patched := slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.Name == build.PythonVolume
		})
		if isClient && !terminated && !patched {
			names = append(names, pod.Name)
		}
	}
	return names
}

func postponeRestart(pass store.Pass, blockingPod string) {
	pass.SkipPruning(func(child client.Object) bool {
		_, isDeployment := child.(*appsv1.Deployment)
		return isDeployment
	})
	pass.RequeueAfter(clientRecheck)
	pass.MarkWaiting(v1alpha1.ReasonWaitingForClients, fmt.Sprintf(
		"the server restarts once pod %s, which cannot use durable queues, has been replaced", blockingPod))
}
