package controller

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// chooseEngine keeps an adopted router on its engine, since another would place
// every key elsewhere.
func chooseEngine(resource *v1alpha1.Mcrouter, live *appsv1.Deployment) v1alpha1.Engine {
	status := &resource.Status
	if resource.Spec.Engine != "" {
		status.AdoptedEngine = ""
	} else if status.Engine == "" && runningEngine(live) == v1alpha1.EngineMcrouter {
		status.AdoptedEngine = v1alpha1.EngineMcrouter
	}
	return cmp.Or(resource.Spec.Engine, status.AdoptedEngine, v1alpha1.EngineMemcachedProxy)
}

func runningEngine(live *appsv1.Deployment) v1alpha1.Engine {
	if live.Name == "" {
		return ""
	}
	return engine.Of(workload.Container(live.Spec.Template.Spec, build.Name))
}

func rolledOut(live *appsv1.Deployment) bool {
	return live.Status.ObservedGeneration >= live.Generation && live.Status.UpdatedReplicas == live.Status.Replicas
}

// images picks the images for an engine, and records both in status.
func (c *controller) images(resource *v1alpha1.Mcrouter, name v1alpha1.Engine, live *appsv1.Deployment) build.Images {
	named := resource.Spec.Image
	if refuseImage(resource, name, live) != nil {
		named = currentImage(resource, live)
	}
	defaults := c.proxyDefaults
	if name == v1alpha1.EngineMcrouter {
		defaults = c.mcrouterDefaults
	}
	// One engine's images cannot run the other.
	if resource.Status.Engine != name {
		resource.Status.Engine, resource.Status.Images = name, nil
	}
	var running corev1.PodSpec
	if runningEngine(live) == name {
		running = live.Spec.Template.Spec
	}
	images := build.Images{
		Router:   workload.Image(resource, running, build.Name, named, defaults.Router),
		Exporter: workload.Image(resource, running, memcached.ExporterName, resource.Spec.Exporter.Image, defaults.Exporter),
	}
	if resource.Spec.TLS != nil {
		sidecars := corev1.PodSpec{Containers: running.InitContainers}
		var unfit []string
		if resource.Spec.TLS.Mutual() && memcached.ClientAuthority(live.Spec.Template.ObjectMeta) == "" {
			// The image that it kept may be from before the tunnel could present a certificate.
			unfit = []string{workload.Container(sidecars, build.Tunnel).Image}
		}
		images.Tunnel = workload.Image(resource, sidecars, build.Tunnel, "", defaults.Tunnel, unfit...)
	}
	return images
}
