package e2e

import (
	"crypto/tls"
	"crypto/x509"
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

var _ = Describe("A cache with TLS", Ordered, harness.Needs(memcached, mcrouter), func() {
	var (
		box    harness.Sandbox
		cache  *v1alpha1.Memcached
		secret *corev1.Secret
	)
	// issue starts from a new authority, so that a connection shows which certificate it met.
	issue := func() map[string][]byte {
		return kittest.NewAuthority().Issue(time.Hour, "*.memcached-carts."+box.Namespace+".svc", "mcrouter-memcached-carts."+box.Namespace+".svc")
	}
	connect := func(address, as string) harness.Memcached {
		GinkgoHelper()
		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(secret.Data["ca.crt"])).To(BeTrue())
		host, _, _ := strings.Cut(as, ":")
		pair, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
		Expect(err).NotTo(HaveOccurred())
		return box.MemcachedWithTLS(address, &tls.Config{RootCAs: roots, ServerName: host, Certificates: []tls.Certificate{pair}})
	}
	onShards := func(keys []string) (count int) {
		GinkgoHelper()
		for position, server := range cache.Status.Servers {
			count += len(connect(cache.Status.Addresses[position]+":11211", server).Holding(keys))
		}
		return count
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		secret = &corev1.Secret{ObjectMeta: box.Meta("carts-tls"), Data: issue()}
		Expect(harness.Cluster.Create(ctx, secret)).To(Succeed())
		cache = box.Cache("carts")
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: secret.Name}
		harness.Create(cache)
	})

	It("speaks only TLS, from client to router to shard, and still exports metrics", func() {
		Expect(onShards(connect(cache.Status.Endpoint, cache.Status.Endpoint).Fill(100))).To(Equal(100))
		for _, address := range []string{cache.Status.Endpoint, cache.Status.Servers[0]} {
			plain := box.Client("dial", address)
			input, err := plain.StdinPipe()
			Expect(err).NotTo(HaveOccurred())
			go func() { _, _ = input.Write([]byte("version\r\n")) }()
			// It ends when the server hangs up, with or without an error.
			reply, _ := plain.Output()
			Expect(string(reply)).NotTo(ContainSubstring("VERSION"))
		}
		for _, pod := range []corev1.Pod{box.PodsOf(memcached)[0], box.PodsOf(mcrouter)[0]} {
			Expect(harness.Do("kubectl", "get", "--raw", "/api/v1/namespaces/"+box.Namespace+"/pods/"+pod.Name+":9150/proxy/metrics")).To(ContainSubstring("\nmemcached_up 1"))
		}
	})

	It("takes a new certificate with no restart and no dropped connection", func() {
		held, lives := connect(cache.Status.Endpoint, cache.Status.Endpoint), harness.Lives(harness.Pods(box.Namespace))
		keys := held.Fill(100)
		kittest.Edit(ctx, harness.Cluster, secret, func() { secret.Data = issue() })
		for _, pod := range box.PodsOf(mcrouter) {
			Expect(connect(pod.Status.PodIP+":11211", cache.Status.Endpoint).Holding(keys)).To(Equal(keys))
		}
		Expect(onShards(keys)).To(Equal(100))
		Expect(held.Holding(keys)).To(Equal(keys))
		harness.AwaitReady(cache)
		Expect(harness.Lives(harness.Pods(box.Namespace))).To(Equal(lives))

		By("reaching a replaced shard under the new authority")
		harness.Replace(box.Pod("memcached-carts-0"))
		for _, key := range keys {
			Eventually(held.Set).WithArguments(key).Should(Equal("STORED"))
		}
	})

	It("admits only clients with a certificate, once told to", harness.Slow, func() {
		kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.TLS.ClientCertificates = true })
		harness.AwaitReady(cache)
		Expect(onShards(connect(cache.Status.Endpoint, cache.Status.Endpoint).Fill(100))).To(Equal(100))
		for _, address := range []string{cache.Status.Endpoint, cache.Status.Addresses[0] + ":11211"} {
			conn, err := box.Dial(address)
			Expect(err).NotTo(HaveOccurred())
			stranger := tls.Client(conn, &tls.Config{InsecureSkipVerify: true})
			_, _ = stranger.Write([]byte("version\r\n"))
			Expect(stranger.Read(make([]byte, 1))).Error().To(HaveOccurred())
			_ = conn.Close()
		}
		kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.TLS.ClientCertificates = false })
		harness.AwaitReady(cache)
	})

	It("keeps TLS behind the router for clients that have none, and can turn it off", harness.Slow, func() {
		kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.TLS.Clients = new(false) })
		harness.AwaitReady(cache)
		Expect(onShards(box.Memcached(cache.Status.Endpoint).Fill(200))).To(Equal(200))

		Expect(harness.Cluster.Delete(ctx, secret)).To(Succeed())
		kittest.Await(ctx, harness.Cluster, cache, common.Stalled, "RouterStalled")
		kittest.Edit(ctx, harness.Cluster, cache, func() { cache.Spec.TLS = nil })
		harness.AwaitReady(cache)
		Expect(box.Memcached(cache.Status.Servers[0]).Holding(box.Memcached(cache.Status.Endpoint).Fill(50))).NotTo(BeEmpty())
	})
})
