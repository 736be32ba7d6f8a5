package controller

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// applyBroker applies the broker's Deployment and returns it, unless its restart has to wait.
//
// A restart drops the queues that are not durable, and the first pod to ask makes them durable. A pod that does not
// know of durable queues could then not connect any more. So the restart waits until the cloud has replaced those.
func applyBroker(
	ctx context.Context, pass *reconciler.Pass, broker build.Broker, live *appsv1.Deployment,
) (*appsv1.Deployment, error) {
	wanted := broker.Deployment()
	running := live.Spec.Template.Annotations[build.BrokerConfigAnnotation]
	restarts := running != "" && running != wanted.Spec.Template.Annotations[build.BrokerConfigAnnotation]
	if !restarts || !broker.ServesCloud() {
		return wanted, pass.Apply(ctx, wanted)
	}

	pod, err := clientWithoutDurableQueues(ctx, pass, broker)
	if err != nil {
		return nil, err
	}
	if pod == "" {
		return wanted, pass.Apply(ctx, wanted)
	}
	pass.SkipPruning(func(child client.Object) bool {
		_, isDeployment := child.(*appsv1.Deployment)
		return isDeployment
	})
	pass.RequeueAfter(recheck)
	pass.MarkWaiting("WaitingForClients", fmt.Sprintf(
		"the server restarts once pod %s, which cannot use durable queues, has been replaced", pod))
	return live, nil
}

// clientWithoutDurableQueues returns the name of such a pod, or "".
func clientWithoutDurableQueues(ctx context.Context, pass *reconciler.Pass, broker build.Broker) (string, error) {
	var pods corev1.PodList
	if err := pass.Client().List(ctx, &pods, client.InNamespace(broker.Namespace)); err != nil {
		return "", fmt.Errorf("listing the broker's clients: %w", err)
	}
	var clients []string
	for _, each := range service.All {
		listens := each.Needs.Notifications && broker.Name == service.Nova.Needs.Broker
		if each.Needs.Broker == broker.Name || listens {
			clients = append(clients, each.Name)
		}
	}

	var names []string
	for _, pod := range pods.Items {
		ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		patched := slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.Name == build.PatchesVolume
		})
		if slices.Contains(clients, pod.Labels[labels.Name]) && !ended && !patched {
			names = append(names, pod.Name)
		}
	}
	if len(names) == 0 {
		return "", nil
	}
	return slices.Min(names), nil
}
