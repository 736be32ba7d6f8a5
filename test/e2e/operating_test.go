package e2e

import (
	"crypto/tls"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// Serial, because it reinstalls one controller, and blocks the traffic of another.
var _ = Describe("A controller", Serial, func() {
	It("runs confined, as two replicas, with protected metrics", harness.Needs(memcached), func() {
		box := harness.NewSandbox()
		settings := []string{
			"namespaces={" + box.Namespace + "}",
			"replicas=2",
			"metrics.protected=true",
			"networkPolicy.enabled=true",
		}
		readToken := func() string {
			return string(harness.Fetch[corev1.Secret](harness.System, "memcached-controller-metrics").Data["token"])
		}

		DeferCleanup(memcached.Install)
		memcached.Install(settings...)
		token := readToken()
		memcached.Install(settings...)
		Expect(readToken()).To(Equal(token), "an upgrade keeps the token")

		By("reconciling after the leader is deleted")
		harness.Delete(memcached.Leader())
		cache := box.Cache("carts")
		cache.Spec.Router.Enabled = new(false)
		harness.CreateReady(cache)

		By("scraping the new leader")
		transport := box.Transport()
		transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true}
		transport.DisableKeepAlives = true
		scraper := &http.Client{Timeout: time.Minute, Transport: transport}
		scrape := func(token string) (*http.Response, error) {
			url := "https://" + memcached.Leader().Status.PodIP + ":8080/metrics"
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
			Expect(err).NotTo(HaveOccurred())
			request.Header.Set("Authorization", "Bearer "+token)
			return scraper.Do(request)
		}
		Eventually(scrape).WithArguments(token).Should(HaveHTTPBody(ContainSubstring(`name="carts"`)))
		Eventually(scrape).WithArguments("guess").Should(HaveHTTPStatus(http.StatusUnauthorized))
	})

	It("that cannot reach its Redis says so, and fails nothing over", harness.Slow, harness.Needs(redis), func() {
		r := harness.NewSandbox().Redis("walled").Start()
		master := r.Master().Name
		containers := harness.ContainerIDs(r.Members())

		restore := harness.ProcessOf(redis.Leader(), "controller").BlockPorts(6379, 6380, 26379, 26380)
		DeferCleanup(restore)

		r.ExpectNoLostWrites(func() {
			Eventually(func(g Gomega) {
				g.Expect(harness.Reload(r.RedisCluster)).To(Succeed())
				g.Expect(r.Status.Conditions).To(ContainElement(And(
					HaveField("Type", common.Ready),
					HaveField("Message", ContainSubstring("NetworkPolic")),
				)))
			}).Should(Succeed())
			Consistently(r.LabelledMasters, 45*time.Second, time.Second).Should(ConsistOf(master))

			restore()
			harness.AwaitReady(r.RedisCluster)
		})
		Expect(r.Master().Name).To(Equal(master))
		Expect(harness.ContainerIDs(r.Members())).To(Equal(containers))
	})
})
