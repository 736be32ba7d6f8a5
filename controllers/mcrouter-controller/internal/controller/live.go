package controller

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// liveDeployment is the routers' Deployment in the cluster. If there is none, it holds an empty one.
type liveDeployment struct {
	*appsv1.Deployment
}

func (d liveDeployment) exists() bool {
	return d.Name != ""
}

// engineName returns the engine of the pod template, or "" if there is no Deployment.
func (d liveDeployment) engineName() v1alpha1.Engine {
	if !d.exists() {
		return ""
	}
	return engine.Of(d.routerContainer())
}

func (d liveDeployment) routerContainer() corev1.Container {
	return workload.Container(d.Spec.Template.Spec, build.Name)
}

// isRolledOut reports whether every pod was made from the current pod template.
func (d liveDeployment) isRolledOut() bool {
	return d.Status.ObservedGeneration >= d.Generation && d.Status.UpdatedReplicas == d.Status.Replicas
}

// clientCA returns the digest of the CA whose client certificates the pods accept, or "" if they ask for none.
func (d liveDeployment) clientCA() string {
	return memcached.ClientAuthority(d.Spec.Template.ObjectMeta)
}

// hasTLS reports whether the pod template has those TLS settings. tls is nil for no TLS.
func (d liveDeployment) hasTLS(tls *v1alpha1.CacheTLS) bool {
	secretName := ""
	if tls != nil {
		secretName = tls.SecretName
	}

	pod := d.Spec.Template.Spec
	isMutual := d.clientCA() != ""
	return memcached.MountedSecret(pod) == secretName &&
		memcached.SpeaksTLS(pod) == tls.ForClients() &&
		isMutual == tls.Mutual()
}

// engineOfPod returns the engine that a router pod runs.
func engineOfPod(pod *corev1.Pod) v1alpha1.Engine {
	return engine.Of(workload.Container(pod.Spec, build.Name))
}
