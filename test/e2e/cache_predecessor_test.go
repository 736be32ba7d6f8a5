package e2e

import (
	_ "embed"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// This file lays out a cache as openstack-operator left it. That operator cannot run on today's Kubernetes.

const (
	openstackOperator = "openstack-operator"
	// cartsShards names the shards' workload and the Mcrouter of the cache "carts".
	cartsShards = "memcached-carts"
	// cartsRouter names its routers' Deployment, Service and ConfigMap.
	cartsRouter   = "mcrouter-memcached-carts"
	cartsEndpoint = cartsRouter + ":11211"
)

//go:embed testdata/mcrouter-double.lua
var mcrouterDouble string

// predecessorCache builds the predecessor's objects in a sandbox.
type predecessorCache struct {
	box harness.Sandbox
	// statefulSet chooses the later layout. The first release ran the shards as a Deployment, and its
	// selectors had no managed-by label.
	statefulSet bool
}

// create creates the cache and its router, and waits for their pods. Both resources are suspended,
// as if our controllers were not installed yet.
func (p predecessorCache) create() (*v1alpha1.Memcached, *v1alpha1.Mcrouter) {
	GinkgoHelper()
	settings := p.createMcrouterDouble()
	cache := &v1alpha1.Memcached{
		ObjectMeta: p.box.Meta("carts"),
		Spec: v1alpha1.MemcachedSpec{
			Megabytes:           new(int32(32)),
			RolloutPauseSeconds: 2,
			Router:              v1alpha1.MemcachedRouter{RouterSettings: settings},
			Suspend:             true,
		},
	}
	harness.Create(cache)
	servers := p.createShards(cache)

	router := p.box.Router(cartsShards, servers...)
	router.Spec.RouterSettings = settings
	router.Spec.Suspend = true
	createAsPredecessor(cache, "Memcached", router)
	p.createRouters(router, servers, settings.PodSettings)
	return cache, router
}

// createMcrouterDouble returns settings under which the command "mcrouter" starts memcached's own proxy.
func (p predecessorCache) createMcrouterDouble() v1alpha1.RouterSettings {
	GinkgoHelper()
	harness.Create(&corev1.ConfigMap{
		ObjectMeta: p.box.Meta("double"),
		Data: map[string]string{
			"mcrouter":   "#!/bin/sh\nexec memcached -o proxy_config=/double/double.lua\n",
			"double.lua": mcrouterDouble,
		},
	})

	return v1alpha1.RouterSettings{
		PodSettings: common.PodSettings{
			Volumes:      []corev1.Volume{executableConfigMap("double", "double")},
			VolumeMounts: []corev1.VolumeMount{{Name: "double", MountPath: "/double"}},
			Env:          []corev1.EnvVar{{Name: "PATH", Value: "/double:/usr/local/bin:/usr/bin:/bin"}},
		},
		Exporter: common.Exporter{Enabled: new(false)},
	}
}

func executableConfigMap(name, configMap string) corev1.Volume {
	volume := harness.ConfigMapVolume(name, configMap)
	volume.ConfigMap.DefaultMode = new(int32(0o755))
	return volume
}

// createShards starts two shards, and returns their addresses.
func (p predecessorCache) createShards(cache *v1alpha1.Memcached) []string {
	GinkgoHelper()
	id := p.identity("memcached", "carts")
	pod := corev1.PodSpec{Containers: []corev1.Container{{Args: []string{"memcached", "-m", "16"}}}}
	template := predecessorTemplate(id, pod, common.PodSettings{})

	if p.statefulSet {
		service := predecessorService(id, cartsShards)
		service.Spec.ClusterIP = corev1.ClusterIPNone
		createAsPredecessor(cache, "Memcached", service, &appsv1.StatefulSet{
			ObjectMeta: p.box.Meta(cartsShards),
			Spec: appsv1.StatefulSetSpec{
				Replicas:    new(int32(2)),
				ServiceName: cartsShards,
				Selector:    id.LabelSelector(),
				Template:    template,
			},
		})
	} else {
		createAsPredecessor(cache, "Memcached", p.deployment(id, cartsShards, template))
	}

	var servers []string
	for _, pod := range p.awaitTwoPods(id) {
		host := pod.Status.PodIP
		if p.statefulSet {
			host = pod.Name + "." + cartsShards
		}
		servers = append(servers, host+":11211")
	}
	return servers
}

func (p predecessorCache) createRouters(router *v1alpha1.Mcrouter, servers []string, settings common.PodSettings) {
	GinkgoHelper()
	config := fmt.Sprintf(`{"pools": {"default": {"servers": ["%s"]}}, "route": "PoolRoute|default"}`,
		strings.Join(servers, `", "`))
	pod := corev1.PodSpec{
		Containers: []corev1.Container{{
			Args:         []string{"mcrouter"},
			VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/data"}},
		}},
		Volumes: []corev1.Volume{executableConfigMap("config", cartsRouter)},
	}

	id := p.identity("mcrouter", cartsShards)
	createAsPredecessor(router, "Mcrouter",
		predecessorService(id, cartsRouter),
		&corev1.ConfigMap{ObjectMeta: p.box.Meta(cartsRouter), Data: map[string]string{"config.json": config}},
		p.deployment(id, cartsRouter, predecessorTemplate(id, pod, settings)),
	)
	p.awaitTwoPods(id)
}

func (p predecessorCache) identity(app, instance string) labels.Identity {
	selector := map[string]string{labels.Name: app, labels.Instance: instance}
	if p.statefulSet {
		selector[labels.ManagedBy] = openstackOperator
	}
	return labels.Identity{Parent: new(p.box.Meta(instance)), Selector: selector}
}

func (p predecessorCache) deployment(id labels.Identity, name string, pod corev1.PodTemplateSpec) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: p.box.Meta(name),
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(2)), Selector: id.LabelSelector(), Template: pod},
	}
}

func (p predecessorCache) awaitTwoPods(id labels.Identity) []corev1.Pod {
	GinkgoHelper()
	var pods []corev1.Pod
	Eventually(func() []corev1.Pod {
		pods = harness.ReadyPods(harness.Pods(p.box.Namespace, client.MatchingLabels(id.Selector)))
		return pods
	}).Should(HaveLen(2))
	return pods
}

func predecessorTemplate(id labels.Identity, pod corev1.PodSpec, settings common.PodSettings) corev1.PodTemplateSpec {
	app := id.Selector[labels.Name]
	port := workload.Port(app, 11211)

	container := &pod.Containers[0]
	container.Name = app
	container.Image = harness.Env("FLOTILLA_MEMCACHED_IMAGE")
	container.Ports = []corev1.ContainerPort{port}
	container.ReadinessProbe = workload.TCPProbe(port, 1, 3)

	template := workload.Template(id, pod, 1001, settings)
	template.Labels = id.Selector
	return template
}

func predecessorService(id labels.Identity, name string) *corev1.Service {
	service := workload.Service(id, name, workload.Port(id.Selector[labels.Name], 11211))
	service.Labels = id.Selector
	return service
}

// createAsPredecessor creates children of a parent of that kind, under the predecessor's field manager.
func createAsPredecessor(parent client.Object, kind string, children ...client.Object) {
	GinkgoHelper()
	for _, child := range children {
		owner.Set(parent, v1alpha1.GroupVersion.WithKind(kind), child)
		harness.Create(child, client.FieldOwner(openstackOperator))
	}
}
