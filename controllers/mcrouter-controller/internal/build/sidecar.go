package build

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

var frontArg = fmt.Sprintf("--front=:%d", memcached.Port)

// HasSidecar reports whether the routers of an engine need the container TunnelContainer.
func (r Router) HasSidecar(engineName v1alpha1.Engine) bool {
	return engineName == v1alpha1.EngineMemcachedProxy && (r.Spec.TLS != nil || engine.HasFront(r.Spec.RouterSettings))
}

// RunsFront reports whether a sidecar accepts the clients in place of the proxy.
func RunsFront(sidecar corev1.Container) bool {
	return slices.Contains(sidecar.Args, frontArg)
}

// addSidecar gives a pod the container that connects to servers with TLS, or stands in front of the proxy, or both.
func (r Router) addSidecar(pod *corev1.PodSpec, image string) {
	sidecar := corev1.Container{
		Name:         TunnelContainer,
		Image:        image,
		Resources:    workload.DefaultResources("10m", "16Mi", "256Mi"),
		VolumeMounts: []corev1.VolumeMount{configMount},
		// As a restartable init container, it starts before the router and stops after it.
		RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
	}
	if r.Spec.TLS != nil {
		r.addTLS(pod, &sidecar)
	}

	if engine.HasFront(r.Spec.RouterSettings) {
		sidecar.Args = append(sidecar.Args,
			frontArg,
			"--proxy="+memcached.PlaintextAddress,
			"--flush="+path.Join(engine.ConfigDir, engine.FlushFile),
		)
		if r.Spec.TLS.ForClients() {
			sidecar.Args = append(sidecar.Args, "--front-tls")
		}
	}
	pod.InitContainers = append(pod.InitContainers, sidecar)
}

// addTLS gives the TLS Secret to the containers that need it.
func (r Router) addTLS(pod *corev1.PodSpec, sidecar *corev1.Container) {
	secretMount := memcached.MountTLS(pod, r.Spec.TLS.SecretName)
	sidecar.VolumeMounts = append(sidecar.VolumeMounts, secretMount)
	sidecar.Args = append(sidecar.Args,
		"--table="+path.Join(engine.ConfigDir, engine.TunnelsFile),
		"--secret="+secretMount.MountPath,
	)

	if r.Spec.TLS.ForClients() {
		router := &pod.Containers[0]
		router.VolumeMounts = append(router.VolumeMounts, secretMount)
		sidecar.Args = append(sidecar.Args, "--renew="+engine.AdminAddress)
	}
	if r.Spec.TLS.Mutual() {
		sidecar.Args = append(sidecar.Args, "--client-certificate")
	}
}
