package build_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

func newRouter() build.Router {
	return build.Router{Mcrouter: &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "edge"}}}
}

func podOf(router build.Router, engineName v1alpha1.Engine) corev1.PodSpec {
	program := engine.For(engineName, &router.Spec)
	return router.Deployment(program, build.Images{Tunnel: "tunnel:1"}).Spec.Template.Spec
}

var _ = Describe("A router's children", func() {
	var router build.Router
	BeforeEach(func() { router = newRouter() })

	It("have the predecessor's names, selector and ports", func() {
		deployment := router.Deployment(engine.For(v1alpha1.EngineMemcachedProxy, &router.Spec), build.Images{})
		service := router.Service()

		Expect(deployment.Name).To(Equal("mcrouter-edge"))
		Expect(service.Name).To(Equal("mcrouter-edge"))
		Expect(router.ConfigMap(nil).Name).To(Equal("mcrouter-edge"))
		Expect(router.Monitoring(v1alpha1.EngineMemcachedProxy).Name).To(Equal("mcrouter-edge"))

		selector := map[string]string{
			"app.kubernetes.io/name":       "mcrouter",
			"app.kubernetes.io/instance":   "edge",
			"app.kubernetes.io/managed-by": "openstack-operator",
		}
		Expect(deployment.Spec.Selector.MatchLabels).To(Equal(selector))
		Expect(service.Spec.Selector).To(Equal(selector))

		Expect(*deployment.Spec.Replicas).To(BeEquivalentTo(2))
		Expect(service.Spec.Ports).To(HaveLen(1))
		Expect(service.Spec.Ports[0].Port).To(BeEquivalentTo(11211))
		Expect(service.Spec.Ports[0].TargetPort.StrVal).To(Equal("mcrouter"))
		Expect(router.Endpoint()).To(Equal("mcrouter-edge.shop.svc:11211"))
	})

	DescribeTable("run and monitor each engine",
		func(engineName v1alpha1.Engine, configArg string, user, metricsPort int, upMetric string) {
			pod := podOf(router, engineName)
			Expect(*pod.SecurityContext.RunAsUser).To(BeEquivalentTo(user))

			container := pod.Containers[0]
			Expect(engine.Of(container)).To(Equal(engineName))
			Expect(container.Args).To(ContainElement(ContainSubstring(configArg)))
			// The kubelet would not update a mount that has a subPath.
			Expect(container.VolumeMounts).To(ContainElement(And(HaveField("MountPath", "/data"), HaveField("SubPath", ""))))

			exporter := pod.Containers[1]
			Expect(exporter.Ports).To(ConsistOf(HaveField("ContainerPort", int32(metricsPort))))
			Expect(router.Monitoring(engineName).Alerts[0].Expr).To(HavePrefix(upMetric))
		},
		Entry(nil, v1alpha1.EngineMemcachedProxy, "proxy_config=/data/proxy.lua", 11211, 9150, "memcached_up"),
		Entry(nil, v1alpha1.EngineMcrouter, "--config=file:/data/config.json", 999, 9442, "mcrouter_up"),
	)

	DescribeTable("accept clients in a sidecar only if the spec needs that",
		func(engineName v1alpha1.Engine, settings v1alpha1.RouterSettings, hasFront bool) {
			router.Spec.RouterSettings = settings
			sidecars := podOf(router, engineName).InitContainers
			Expect(slices.ContainsFunc(sidecars, build.RunsFront)).To(Equal(hasFront))
		},
		Entry("by default", v1alpha1.EngineMemcachedProxy, v1alpha1.RouterSettings{}, false),
		Entry("flush_all", v1alpha1.EngineMemcachedProxy, v1alpha1.RouterSettings{AllowFlushAll: true}, true),
		Entry("binary protocol", v1alpha1.EngineMemcachedProxy, v1alpha1.RouterSettings{RefuseBinaryProtocol: true}, true),
		Entry("mcrouter itself", v1alpha1.EngineMcrouter, v1alpha1.RouterSettings{AllowFlushAll: true}, false),
	)

	Context("with TLS", func() {
		const renewFlag = "--renew=" + engine.AdminAddress

		podWithTLS := func(forClients bool) corev1.PodSpec {
			GinkgoHelper()
			router.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "edge-tls", Clients: &forClients}
			pod := podOf(router, v1alpha1.EngineMemcachedProxy)

			Expect(memcached.MountedSecret(pod)).To(Equal("edge-tls"))
			Expect(pod.InitContainers).To(HaveLen(1))
			Expect(pod.InitContainers[0].Image).To(Equal("tunnel:1"))
			Expect(pod.InitContainers[0].RestartPolicy).To(HaveValue(Equal(corev1.ContainerRestartPolicyAlways)))
			return pod
		}

		It("for clients give the Secret to the router and to the tunnel", func() {
			pod := podWithTLS(true)
			Expect(memcached.SpeaksTLS(pod)).To(BeTrue())
			Expect(pod.Containers[0].VolumeMounts).To(HaveLen(2))
			Expect(pod.Containers[1].Args).To(HaveLen(1), "the exporter needs the address that has no TLS")
			Expect(pod.InitContainers[0].Args).To(ContainElement(renewFlag))
		})

		It("for servers alone give the Secret only to the tunnel", func() {
			pod := podWithTLS(false)
			Expect(memcached.SpeaksTLS(pod)).To(BeFalse())
			Expect(pod.Containers[0].VolumeMounts).To(HaveLen(1))
			Expect(pod.Containers[1].Args).To(BeEmpty())
			Expect(pod.InitContainers[0].Args).NotTo(ContainElement(renewFlag))
		})
	})
})
