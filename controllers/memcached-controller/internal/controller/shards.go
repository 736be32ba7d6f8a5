package controller

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// applyStatefulSet applies the shards' StatefulSet and its headless Service, and returns the live
// StatefulSet.
func (c *controller) applyStatefulSet(
	ctx context.Context,
	pass *reconciler.Pass,
	cache build.Cache,
	existing *appsv1.StatefulSet,
	credentials certs.Credentials,
) (*appsv1.StatefulSet, error) {
	images := c.recordImages(cache, existing.Spec.Template.Spec)

	digest, err := settingsDigest(cache, images, credentials.ClientAuthority)
	if err != nil {
		return nil, err
	}
	if err := recordSettings(ctx, pass, cache, existing, digest); err != nil {
		return nil, err
	}

	statefulSet := cache.StatefulSet(images)
	memcached.SetClientAuthority(&statefulSet.Spec.Template, credentials.ClientAuthority)
	if err := pass.Apply(ctx, cache.HeadlessService(), statefulSet); err != nil {
		return nil, err
	}
	return statefulSet, nil
}

// recordImages picks the images of the shards, records them in status, and returns them. running
// is the pod template that the shards have so far, and is empty if there are none.
func (c *controller) recordImages(cache build.Cache, running corev1.PodSpec) build.Images {
	resource := cache.Memcached
	defaults := c.defaultImages
	return build.Images{
		Memcached: workload.Image(resource, running, build.Name, resource.Spec.Image, defaults.Memcached),
		Exporter:  workload.Image(resource, running, memcached.ExporterName, resource.Spec.Exporter.Image, defaults.Exporter),
	}
}

// applyShardServices applies each shard's own Service, and lists their addresses in status.
// A failure, such as an exceeded quota, does not end the pass, because routers can reach a shard
// that has no address by its DNS name.
func applyShardServices(ctx context.Context, pass *reconciler.Pass, cache build.Cache) {
	previous := cache.Status.Addresses

	var addresses []string
	for position, service := range cache.ShardServices() {
		err := pass.Apply(ctx, service)
		if err == nil {
			addresses = append(addresses, service.Spec.ClusterIP)
			continue
		}

		pass.RequeueAfter(recheckInterval)
		if position < len(previous) {
			addresses = append(addresses, previous[position])
			continue
		}

		addresses = append(addresses, "")
		message := fmt.Sprintf("Routers reach pod %s by its name, until this is mended: %v", cache.PodName(position), err)
		pass.Event(corev1.EventTypeWarning, v1alpha1.ReasonShardHasNoAddress, message)
	}
	cache.Status.Addresses = addresses
}
