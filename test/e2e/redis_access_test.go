package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// getFromPod fetches an HTTP path from a pod, as the sandbox's client sees it.
func getFromPod(box harness.Sandbox, pod *corev1.Pod, port, path string) string {
	GinkgoHelper()
	transport := box.Transport()
	transport.DisableKeepAlives = true
	httpClient := &http.Client{Transport: transport}

	url := "http://" + net.JoinHostPort(pod.Status.PodIP, port) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	Expect(err).NotTo(HaveOccurred())
	response, err := httpClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return string(body)
}

var _ = Describe("A guarded Redis cluster", Ordered, ContinueOnFailure, harness.Slow, harness.Needs(redis), func() {
	const cardNumber = "4111-1111"
	var r *harness.Redis

	BeforeAll(func() {
		r = harness.NewSandbox().Redis("guarded")
		harness.Create(&corev1.LimitRange{
			ObjectMeta: r.Box.Meta("defaults"),
			Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
				Type:    corev1.LimitTypeContainer,
				Default: memoryLimit("128Mi").Limits,
			}}},
		})

		r.Passwords = []string{"first-password", "second-password"}
		r.Spec.Password = "first-password"
		r.Spec.OverlapSeconds = new(int32(0))
		r.Spec.Exporter.Enabled = new(true)
		r.Spec.Config = map[string]string{"maxmemory-policy": "allkeys-lru"}
		r.Start()
		r.Do(r.Master(), "SET", "card", cardNumber)
	})
	BeforeEach(func() { r.Settle() })

	It("gives a pod in another namespace no value, and no say in who is master", func() {
		outsider := &harness.Redis{RedisCluster: r.RedisCluster, Box: harness.NewSandbox()}
		master := r.Master()

		By("asking the members")
		for _, pod := range r.Members() {
			for _, command := range [][]any{{"GET", "card"}, {"SYNC"}, {"REPLICAOF", "NO", "ONE"}} {
				Expect(outsider.Try(&pod, "", command...).Err()).To(MatchError(ContainSubstring("NOAUTH")))
			}

			metrics := getFromPod(outsider.Box, &pod, "9121", "/metrics")
			Expect(metrics).To(And(ContainSubstring("\nredis_up 1"), ContainSubstring("\nredis_config_maxclients")))

			// This has to hold for an exporter before 1.83 too, which ignores the variable.
			scraped := getFromPod(outsider.Box, &pod, "9121", "/scrape?target=unix:///flotilla/exporter.sock&check-keys=card")
			Expect(scraped).NotTo(ContainSubstring("redis_key_"))
			disableScrape := corev1.EnvVar{Name: "REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT", Value: "true"}
			Expect(pod.Spec.Containers).To(ContainElement(HaveField("Env", ContainElement(disableScrape))))

			report := getFromPod(outsider.Box, &pod, "6380", "/report")
			Expect(metrics + scraped + report).NotTo(Or(ContainSubstring(cardNumber), ContainSubstring(r.Spec.Password)))
		}

		By("asking the Sentinels")
		// This hello message claims that a replica is the master, in a far later epoch.
		hello := fmt.Sprintf("%s,26379,%s,9999999999,mymaster,%[1]s,6379,9999999999",
			r.Replica().Status.PodIP, strings.Repeat("a", 40))
		commands := [][]any{
			{"SENTINEL", "FAILOVER", "mymaster"},
			{"SENTINEL", "RESET", "*"},
			{"SENTINEL", "IS-MASTER-DOWN-BY-ADDR", master.Status.PodIP, 6379, 9999999999, "*"},
			{"PUBLISH", "__sentinel__:hello", hello},
		}
		for _, pod := range r.Sentinels() {
			for _, command := range commands {
				Expect(outsider.Try(&pod, "", command...).Err()).To(MatchError(ContainSubstring("NOPERM")))
			}

			address := outsider.Try(&pod, "", "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster")
			Expect(address.StringSlice()).To(Equal([]string{master.Status.PodIP, "6379"}))
		}
		Expect(r.Master().Name).To(Equal(master.Name))
	})

	It("replaces the replication password with the clients', with no restart and no sync", func() {
		master := r.Master()
		containers := harness.ContainerIDs(r.Box.PodsOf(redis))
		syncs := r.Info(master, "sync_")

		// A client can read the replication password, so it must stop working with the client's own.
		masterAuth, err := r.Try(master, "first-password", "CONFIG", "GET", "masterauth").StringSlice()
		Expect(err).NotTo(HaveOccurred())
		logInAsReplica := []any{"AUTH", "flotilla-replica", masterAuth[1]}
		Expect(r.Try(master, "", logInAsReplica...).Err()).To(Succeed())

		r.ExpectNoLostWrites(func() {
			r.Edit(func() { r.Spec.Password = "second-password" })
		})

		for _, pod := range r.Members() {
			Expect(r.Try(&pod, "", logInAsReplica...).Err()).To(MatchError(ContainSubstring("WRONGPASS")))
		}
		Expect(r.Info(master, "sync_")).To(Equal(syncs))
		Expect(harness.ContainerIDs(r.Box.PodsOf(redis))).To(Equal(containers))

		By("attaching a new replica, which Sentinel has to log in to")
		harness.Replace(r.Replica())
		r.Settle()
		r.AwaitSameData()
	})

	It("stays within the memory limit that its namespace gives it", func() {
		containers := harness.ContainerIDs(r.Members())
		master := r.Master()
		Expect(r.Info(master, "maxmemory:")).To(ConsistOf(fmt.Sprint("maxmemory:", 128<<20/3*2)))

		writeMegabytes(r, master, "cached", 200)
		r.Settle()
		Expect(harness.ContainerIDs(r.Members())).To(Equal(containers))

		By("asking for more than the limit")
		r.Edit(func() { r.Spec.Config["maxmemory"] = "2gb" })
		Expect(r.Await(common.Stalled, "SettingRefused")).To(ContainSubstring("memory limit of 128 MiB"))

		By("misspelling the eviction policy")
		r.Edit(func() { r.Spec.Config = map[string]string{"maxmemory-policy": "allkey-lru"} })
		Eventually(r.Await).WithArguments(common.Stalled, "SettingRefused").Should(ContainSubstring("must be one of"))

		By("asking for less than the data, with no eviction")
		r.Edit(func() { r.Spec.Config = map[string]string{"maxmemory": "40mb"} })
		Expect(r.Await(common.Stalled, "MemoryFull")).To(ContainSubstring(master.Name))
		r.Do(master, "FLUSHALL")
		r.Settle()
	})
})
