package build

import (
	"net/url"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

var _ = Describe("A connection Secret", func() {
	var settings protocol.Settings
	BeforeEach(func() { settings = protocol.Settings{Isolated: true} })
	valuesOf := func(spec string, user protocol.User) map[string]string {
		values := map[string]string{}
		for key, value := range cluster(spec).Secrets().Connection(settings, user).Data {
			values[key] = string(value)
		}
		return values
	}

	It("has the Service Binding layout, and Sentinel's address", func() {
		Expect(valuesOf("{size: 3}", protocol.User{Name: "app", Password: "secret"})).To(Equal(map[string]string{
			"type": "redis", "provider": "flotilla", "host": "redis-master-shop.ns.svc", "port": "6379", "ssl": "false",
			"username": "app", "password": "secret", "uri": "redis://app:secret@redis-master-shop.ns.svc:6379",
			"sentinel-host": "redis-sentinel-shop.ns.svc", "sentinel-port": "26379", "sentinel-master": "mymaster",
			"sentinel-password": "",
		}))
	})

	It("has no Sentinel for a cluster of one, and no login for a user who is off", func() {
		off := protocol.User{Name: "default", Password: "secret", Rights: protocol.Rights{Disabled: true}}
		Expect(valuesOf("{size: 1}", off)).To(And(
			Not(HaveKey("sentinel-host")), Not(HaveKey("password")),
			HaveKeyWithValue("uri", "redis://redis-master-shop.ns.svc:6379")))
	})

	It("keeps any password as text in the URI", func() {
		const password = "p@ss:/w?rd#%41 +é\n"
		uri, err := url.Parse(valuesOf("{}", protocol.User{Name: "app", Password: password})["uri"])
		Expect(err).NotTo(HaveOccurred())
		Expect(uri.Host).To(Equal("redis-master-shop.ns.svc:6379"))
		Expect(uri.User).To(Equal(url.UserPassword("app", password)))
	})

	It("offers TLS and a client certificate only once every server accepts them, and never the servers' key", func() {
		current := protocol.Credentials{Key: "server", Authority: "a", ClientCertificate: "old", ClientKey: "k"}
		user := protocol.User{Name: "default"}
		settings.TLS = protocol.TLS{Stage: protocol.TLSAccepted, Current: current}
		Expect(valuesOf("{}", user)).To(HaveKeyWithValue("uri", HavePrefix("redis://")))

		settings.TLS.Stage = protocol.TLSUsed
		settings.TLS = settings.TLS.Offer(protocol.Credentials{Key: "server", Authority: "b", ClientCertificate: "new"})
		Expect(valuesOf("{}", user)).To(And(
			HaveKeyWithValue("uri", HavePrefix("rediss://")),
			HaveKeyWithValue("ca.crt", "a\nb"),
			HaveKeyWithValue("tls.crt", "old"),
			Not(ContainElement("server"))))

		settings.TLS.TrustedSince = time.Now()
		Expect(valuesOf("{}", user)).To(HaveKeyWithValue("tls.crt", "new"))
	})
})

var _ = DescribeTable("A Service for clients",
	func(spec, name string, want OmegaMatcher) {
		master, replicas := cluster(spec).RoleServices()
		Expect([]*corev1.Service{master, replicas}).To(ContainElement(And(HaveField("Name", name), want)))
	},
	Entry("takes a type", "{services: {master: {type: LoadBalancer}}}", "redis-master-shop",
		HaveField("Spec.Type", corev1.ServiceTypeLoadBalancer)),
	Entry("takes annotations", "{services: {replicas: {annotations: {a: b}}}}", "redis-replicas-shop",
		HaveField("Annotations", HaveKeyWithValue("a", "b"))),
	Entry("reads from the master in a cluster of one", "{size: 1}", "redis-replicas-shop",
		HaveField("Spec.Selector", HaveKeyWithValue(v1beta1.RoleLabel, Master))),
)
