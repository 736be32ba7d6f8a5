package build

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/workload"
)

// HeadlessService returns the Service that gives each shard its DNS name.
func (c Cache) HeadlessService() *corev1.Service {
	return workload.HeadlessService(c.Identity(), c.ChildName(), port)
}

// ShardServices returns a Service for each shard, in order, which gives it an address that outlasts
// its pod. After a pod is replaced, its DNS name resolves to the old address for as long as the
// cluster's DNS caches it.
func (c Cache) ShardServices() []*corev1.Service {
	var services []*corev1.Service
	for position := range int(c.ResizeState().Pods()) {
		// With the position at the end, this could be the name of another cache's headless Service.
		name := fmt.Sprintf("shard-%d-%s", position, c.ChildName())

		service := workload.Service(c.Identity(), name, port)
		service.Spec.Selector[appsv1.StatefulSetPodNameLabel] = c.PodName(position)
		service.Spec.PublishNotReadyAddresses = true
		services = append(services, service)
	}
	return services
}
