package controller

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// chooseImages returns the images for the routers' engine, and records the engine and the images in status. An
// image that the spec does not name stays as it was first chosen, so upgrading the controller restarts no router.
func (s *scope) chooseImages() build.Images {
	resource := s.router.Mcrouter

	routerImage := resource.Spec.Image
	if s.specNamesUnsupportedImage() {
		routerImage = s.currentProxyImage()
	}
	defaults := s.controller.proxyImages
	if s.engineName == v1alpha1.EngineMcrouter {
		defaults = s.controller.mcrouterImages
	}

	// One engine's images cannot run the other, so a change of engine keeps neither the recorded nor the live ones.
	if resource.Status.Engine != s.engineName {
		resource.Status.Engine = s.engineName
		resource.Status.Images = nil
	}
	var livePod corev1.PodSpec
	if s.live.engineName() == s.engineName {
		livePod = s.live.Spec.Template.Spec
	}

	var images build.Images
	images.Router = workload.Image(resource, livePod, build.Name, routerImage, defaults.Router)
	images.Exporter = workload.Image(
		resource, livePod, memcached.ExporterName, resource.Spec.Exporter.Image, defaults.Exporter)
	if s.router.HasSidecar(s.engineName) {
		images.Tunnel = s.chooseTunnelImage(livePod, defaults.Tunnel)
	}
	return images
}

func (s *scope) chooseTunnelImage(livePod corev1.PodSpec, defaultImage string) string {
	// The tunnel is the sidecar that makes the proxy's TLS connections to servers. It is an init container,
	// and workload.Image looks only at ordinary containers.
	sidecars := corev1.PodSpec{Containers: livePod.InitContainers}

	// The running image may be from before the sidecar could present a client certificate, or be the front. Turning
	// either on replaces the pods anyway, so that is when it moves to the default image. workload.Image does that for
	// an image that is listed as withdrawn.
	running := workload.Container(sidecars, build.TunnelContainer)
	gainsClientCertificates := s.router.Spec.TLS.Mutual() && s.live.clientCA() == ""
	gainsFront := engine.HasFront(s.router.Spec.RouterSettings) && !build.RunsFront(running)

	var withdrawn []string
	if gainsClientCertificates || gainsFront {
		withdrawn = []string{running.Image}
	}
	return workload.Image(s.router.Mcrouter, sidecars, build.TunnelContainer, "", defaultImage, withdrawn...)
}

// currentProxyImage returns the image of the existing proxy routers, or "" if there have been none.
func (s *scope) currentProxyImage() string {
	if s.live.engineName() == v1alpha1.EngineMemcachedProxy {
		return s.live.routerContainer().Image
	}
	if s.router.Status.Engine != v1alpha1.EngineMemcachedProxy {
		return ""
	}
	for _, image := range s.router.Status.Images {
		if image.Name == build.Name {
			return image.Image
		}
	}
	return ""
}
