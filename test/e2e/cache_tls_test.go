package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// scrapePod returns a pod's metrics, through the API server's proxy.
func scrapePod(pod corev1.Pod, port int) string {
	GinkgoHelper()
	path := fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics", pod.Namespace, pod.Name, port)
	return harness.Kubectl("get", "--raw", path)
}

var _ = Describe("A cache with TLS", Ordered, harness.Needs(memcached, mcrouter), func() {
	var (
		box    harness.Sandbox
		cache  *v1alpha1.Memcached
		secret *corev1.Secret
	)

	// issue uses a new CA each time, so that a connection shows which certificate the server has.
	issue := func() map[string][]byte {
		domain := "." + box.Namespace + ".svc"
		return kittest.NewAuthority().Issue(time.Hour, "*."+cartsShards+domain, cartsRouter+domain)
	}

	// connect connects to address, and checks that the certificate is for the host of endpoint.
	connect := func(address, endpoint string) harness.Memcached {
		GinkgoHelper()
		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(secret.Data["ca.crt"])).To(BeTrue())
		certificate, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
		Expect(err).NotTo(HaveOccurred())

		host, _, _ := strings.Cut(endpoint, ":")
		return box.MemcachedWithTLS(address, &tls.Config{
			RootCAs:      roots,
			ServerName:   host,
			Certificates: []tls.Certificate{certificate},
		})
	}
	connectToRouter := func() harness.Memcached {
		GinkgoHelper()
		return connect(cache.Status.Endpoint, cache.Status.Endpoint)
	}
	countOnShards := func(keys []string) int {
		GinkgoHelper()
		count := 0
		for position, server := range cache.Status.Servers {
			count += len(connect(cache.Status.Addresses[position]+":11211", server).Hits(keys))
		}
		return count
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		secret = &corev1.Secret{ObjectMeta: box.Meta("carts-tls"), Data: issue()}
		harness.Create(secret)

		cache = box.Cache("carts")
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: secret.Name}
		harness.CreateReady(cache)
	})

	It("speaks only TLS, from client to router to shard, and still exports metrics", func() {
		keys := connectToRouter().Fill(100)
		Expect(countOnShards(keys)).To(Equal(100))

		for _, address := range []string{cache.Status.Endpoint, cache.Status.Servers[0]} {
			plainClient := box.Client("dial", address)
			input, err := plainClient.StdinPipe()
			Expect(err).NotTo(HaveOccurred())
			go func() { _, _ = input.Write([]byte("version\r\n")) }()

			// The client exits when the server closes the connection, with or without an error.
			reply, _ := plainClient.Output()
			Expect(string(reply)).NotTo(ContainSubstring("VERSION"))
		}

		for _, pod := range []corev1.Pod{box.PodsOf(memcached)[0], box.PodsOf(mcrouter)[0]} {
			Expect(scrapePod(pod, 9150)).To(ContainSubstring("\nmemcached_up 1"))
		}
	})

	It("takes a new certificate with no restart and no dropped connection", func() {
		connection := connectToRouter()
		containers := harness.ContainerIDs(harness.Pods(box.Namespace))
		keys := connection.Fill(100)

		harness.Edit(secret, func() { secret.Data = issue() })

		for _, pod := range box.PodsOf(mcrouter) {
			Expect(connect(pod.Status.PodIP+":11211", cache.Status.Endpoint).Hits(keys)).To(Equal(keys))
		}
		Expect(countOnShards(keys)).To(Equal(100))
		Expect(connection.Hits(keys)).To(Equal(keys))
		harness.AwaitReady(cache)
		Expect(harness.ContainerIDs(harness.Pods(box.Namespace))).To(Equal(containers))

		By("reaching a replaced shard under the new CA")
		harness.Replace(box.Pod("memcached-carts-0"))
		for _, key := range keys {
			Eventually(connection.Set).WithArguments(key).Should(Equal("STORED"))
		}
	})

	It("admits only clients with a certificate, once told to", harness.Slow, func() {
		harness.Edit(cache, func() { cache.Spec.TLS.ClientCertificates = true })
		harness.AwaitReady(cache)
		keys := connectToRouter().Fill(100)
		Expect(countOnShards(keys)).To(Equal(100))

		for _, address := range []string{cache.Status.Endpoint, cache.Status.Addresses[0] + ":11211"} {
			conn, err := box.Dial(address)
			Expect(err).NotTo(HaveOccurred())

			anonymous := tls.Client(conn, &tls.Config{InsecureSkipVerify: true})
			// With TLS 1.3, the refusal may arrive only after the write.
			_, _ = anonymous.Write([]byte("version\r\n"))
			Expect(anonymous.Read(make([]byte, 1))).Error().To(HaveOccurred())
			_ = conn.Close()
		}

		harness.Edit(cache, func() { cache.Spec.TLS.ClientCertificates = false })
		harness.AwaitReady(cache)
	})

	It("keeps its keys through a resize, and takes flush_all once told to", harness.Slow, func() {
		keys := connectToRouter().Fill(100)
		harness.Edit(cache, func() {
			cache.Spec.Shards = 3
			cache.Spec.Router.AllowFlushAll = true
		})
		harness.AwaitReady(cache)

		connection := connectToRouter()
		Expect(connection.Hits(keys)).To(Equal(keys))
		Expect(connection.Send("flush_all")).To(Equal("OK"))
		Expect(countOnShards(keys)).To(BeZero())
	})

	It("keeps TLS behind the router for clients that have none, and can turn it off", harness.Slow, func() {
		harness.Edit(cache, func() { cache.Spec.TLS.Clients = new(false) })
		harness.AwaitReady(cache)
		keys := box.Memcached(cache.Status.Endpoint).Fill(200)
		Expect(countOnShards(keys)).To(Equal(200))

		harness.Delete(secret)
		harness.Await(cache, common.Stalled, "RouterStalled")

		harness.Edit(cache, func() { cache.Spec.TLS = nil })
		harness.AwaitReady(cache)
		shard := box.Memcached(cache.Status.Servers[0])
		keys = box.Memcached(cache.Status.Endpoint).Fill(50)
		Expect(shard.Hits(keys)).NotTo(BeEmpty())
	})
})
