package controller

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// A memcached before engine.MinSupportedVersion is refused: before the rollout if the image's tag shows the version,
// and otherwise once a router reports it. Routers that were already serving with such a version stay Ready, and get
// the condition VersionSupported.

func unsupportedVersionMessage(version engine.Version) string {
	return fmt.Sprintf("the proxy of memcached %s lets one client's mistake fail the requests of others; "+
		"give the routers an image of %s or later", version, engine.MinSupportedVersion)
}

// specNamesUnsupportedImage reports whether spec.image would move the routers to a version that is too old.
func (s *scope) specNamesUnsupportedImage() bool {
	image := s.router.Spec.Image
	return s.engineName == v1alpha1.EngineMemcachedProxy &&
		engine.VersionOfImage(image).Before(engine.MinSupportedVersion) &&
		image != s.currentProxyImage()
}

// checkImage marks the resource as Stalled if spec.image is refused. It ends the pass with an error only if the
// routers have no earlier image to keep. If they have one, the rest of the spec can still be applied.
func (s *scope) checkImage() error {
	if !s.specNamesUnsupportedImage() {
		return nil
	}

	message := unsupportedVersionMessage(engine.VersionOfImage(s.router.Spec.Image))
	if s.currentProxyImage() == "" {
		return reconciler.Stall(v1alpha1.ReasonFaultyProxy, message)
	}
	s.pass.MarkStalled(v1alpha1.ReasonFaultyProxy, message)
	return nil
}

// reportVersion sets status.proxyVersion and VersionSupported from the versions that the routers reported. It
// returns false if it refuses their version.
func (s *scope) reportVersion(probes []probeResult) bool {
	status := &s.router.Status
	oldest := oldestVersion(probes)
	if oldest == "" && status.Engine == v1alpha1.EngineMemcachedProxy {
		// No router has answered, so what was last known still stands.
		return true
	}
	if !oldest.Before(engine.MinSupportedVersion) {
		status.ProxyVersion = string(oldest)
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.VersionSupported)
		return true
	}

	message := unsupportedVersionMessage(oldest)
	s.pass.SetCondition(v1alpha1.VersionSupported, false, v1alpha1.ReasonFaultyProxy, message)

	// An earlier release of the controller recorded the digest that routers served, but not their version.
	versionUnchanged := status.ProxyVersion == "" || status.ProxyVersion == string(oldest)
	wasAlreadyServing := status.ConfigDigest != "" && versionUnchanged
	if !wasAlreadyServing {
		s.pass.MarkStalled(v1alpha1.ReasonFaultyProxy, message)
		return false
	}
	status.ProxyVersion = string(oldest)
	return true
}

// oldestVersion returns "" if no router reported a version.
func oldestVersion(probes []probeResult) engine.Version {
	var oldest engine.Version
	for _, probe := range probes {
		if oldest == "" || probe.report.Version.Before(oldest) {
			oldest = probe.report.Version
		}
	}
	return oldest
}
