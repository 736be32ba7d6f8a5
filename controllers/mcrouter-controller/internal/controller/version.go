package controller

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// A memcached with a known fault is refused. Routers that already served with it go on,
// and have a condition that says so.

const faultyProxy = "FaultyProxy"

func faultOf(version engine.Version) string {
	return fmt.Sprintf("the proxy of memcached %s lets one client's mistake fail the requests of others; "+
		"give the routers an image of %s or later", version, engine.SoundProxy)
}

// currentImage returns the image that the resource's proxies have now, or "".
func currentImage(resource *v1alpha1.Mcrouter, live *appsv1.Deployment) string {
	if runningEngine(live) == v1alpha1.EngineMemcachedProxy {
		return workload.Container(live.Spec.Template.Spec, build.Name).Image
	}
	for _, image := range resource.Status.Images {
		if image.Name == build.Name && resource.Status.Engine == v1alpha1.EngineMemcachedProxy {
			return image.Image
		}
	}
	return ""
}

// refuseImage returns a Stall if the spec names a new image whose tag shows the fault.
func refuseImage(resource *v1alpha1.Mcrouter, name v1alpha1.Engine, live *appsv1.Deployment) error {
	version := engine.VersionOfImage(resource.Spec.Image)
	if name != v1alpha1.EngineMemcachedProxy || !version.Before(engine.SoundProxy) {
		return nil
	}
	if resource.Spec.Image == currentImage(resource, live) {
		return nil
	}
	return reconciler.Stall(faultyProxy, faultOf(version))
}

// judgeVersion is for images whose tag says nothing. It reports whether the routers are accepted.
func judgeVersion(pass *reconciler.Pass, status *v1alpha1.McrouterStatus, answers []answer) bool {
	var oldest engine.Version
	for _, got := range answers {
		if oldest == "" || got.version.Before(oldest) {
			oldest = got.version
		}
	}
	if oldest == "" && status.Engine == v1alpha1.EngineMemcachedProxy {
		return true
	}
	if !oldest.Before(engine.SoundProxy) {
		status.ProxyVersion = string(oldest)
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.VersionSupported)
		return true
	}

	pass.SetCondition(v1alpha1.VersionSupported, false, faultyProxy, faultOf(oldest))
	// An earlier release recorded that routers served, but not their version.
	servedWithIt := status.ConfigDigest != "" && cmp.Or(status.ProxyVersion, string(oldest)) == string(oldest)
	if !servedWithIt {
		pass.MarkStalled(faultyProxy, faultOf(oldest))
		return false
	}
	status.ProxyVersion = string(oldest)
	return true
}
