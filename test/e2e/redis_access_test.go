package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// getFromPod returns a pod's page, as the sandbox's client sees it.
func getFromPod(box harness.Sandbox, pod *corev1.Pod, port, path string) string {
	GinkgoHelper()
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(_ context.Context, _, address string) (net.Conn, error) { return box.Dial(address) },
	}}
	url := "http://" + net.JoinHostPort(pod.Status.PodIP, port) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	Expect(err).NotTo(HaveOccurred())
	response, err := client.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return string(body)
}

// writeMegabytes adds keys of 1 MB each, whose names start with prefix.
func writeMegabytes(r *harness.Redis, master *corev1.Pod, prefix string, count int) {
	GinkgoHelper()
	// In batches, since a server evicts nothing while a script runs.
	const batch = 15
	const script = `for i = ARGV[2], ARGV[3] do redis.call('SETRANGE', ARGV[1] .. i, 999999, 'x') end return 'OK'`
	for first := 1; first <= count; first += batch {
		r.Do(master, "EVAL", script, 0, prefix, first, min(count, first+batch-1))
	}
}

var _ = Describe("A guarded Redis cluster", Ordered, ContinueOnFailure, harness.Slow, harness.Needs(redis), func() {
	const value = "4111-1111"
	var r *harness.Redis
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("guarded")
		Expect(harness.Cluster.Create(ctx, &corev1.LimitRange{
			ObjectMeta: r.Box.Meta("defaults"),
			Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
				Type:    corev1.LimitTypeContainer,
				Default: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("128Mi")},
			}}},
		})).To(Succeed())
		r.Passwords = []string{"first-password", "second-password"}
		r.Spec.Password = "first-password"
		r.Spec.Exporter.Enabled = new(true)
		r.Spec.Config = map[string]string{"maxmemory-policy": "allkeys-lru"}
		r.Start()
		r.Do(r.Master(), "SET", "card", value)
	})
	BeforeEach(func() { r.Settle() })

	It("gives a pod in another namespace no value, and no say in who is master", func() {
		outsider := &harness.Redis{RedisCluster: r.RedisCluster, Box: harness.NewSandbox()}
		master := r.Master()

		for _, pod := range r.Pods("redis") {
			for _, command := range [][]any{{"GET", "card"}, {"SYNC"}, {"REPLICAOF", "NO", "ONE"}} {
				Expect(outsider.Try(&pod, "", command...).Err()).To(MatchError(ContainSubstring("NOAUTH")))
			}
			metrics := getFromPod(outsider.Box, &pod, "9121", "/metrics")
			Expect(metrics).To(And(ContainSubstring("\nredis_up 1"), ContainSubstring("\nredis_config_maxclients")))
			scraped := getFromPod(outsider.Box, &pod, "9121",
				"/scrape?target=unix:///flotilla/exporter.sock&check-keys=card")
			// Also from an exporter before 1.83, which ignores the variable.
			Expect(scraped).NotTo(ContainSubstring("redis_key_"))
			Expect(pod.Spec.Containers).To(ContainElement(HaveField("Env",
				ContainElement(corev1.EnvVar{Name: "REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT", Value: "true"}))))
			report := getFromPod(outsider.Box, &pod, "6380", "/report")
			Expect(metrics + scraped + report).NotTo(Or(ContainSubstring(value), ContainSubstring(r.Spec.Password)))
		}

		replica := r.Replica().Status.PodIP
		greeting := fmt.Sprintf("%s,26379,%s,9999999999,mymaster,%[1]s,6379,9999999999",
			replica, strings.Repeat("a", 40))
		for _, pod := range r.Pods("sentinel") {
			for _, command := range [][]any{
				{"SENTINEL", "FAILOVER", "mymaster"},
				{"SENTINEL", "RESET", "*"},
				{"SENTINEL", "IS-MASTER-DOWN-BY-ADDR", master.Status.PodIP, 6379, 9999999999, "*"},
				{"PUBLISH", "__sentinel__:hello", greeting},
			} {
				Expect(outsider.Try(&pod, "", command...).Err()).To(MatchError(ContainSubstring("NOPERM")))
			}
			Expect(outsider.Try(&pod, "", "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").StringSlice()).To(
				Equal([]string{master.Status.PodIP, "6379"}))
		}
		Expect(r.Master().Name).To(Equal(master.Name))
	})

	It("replaces the replication password with the clients', with no restart and no sync", func() {
		master := r.Master()
		lives := harness.Lives(r.Box.PodsOf(redis))
		syncs := r.Info(master, "sync_")
		shown, err := r.Try(master, "first-password", "CONFIG", "GET", "masterauth").StringSlice()
		Expect(err).NotTo(HaveOccurred())
		logIn := []any{"AUTH", "flotilla-replica", shown[1]}
		Expect(r.Try(master, "", logIn...).Err()).To(Succeed())

		r.Lossless(func() { r.Edit(func() { r.Spec.Password = "second-password" }) })

		for _, pod := range r.Pods("redis") {
			Expect(r.Try(&pod, "", logIn...).Err()).To(MatchError(ContainSubstring("WRONGPASS")))
		}
		Expect(r.Info(master, "sync_")).To(Equal(syncs))
		Expect(harness.Lives(r.Box.PodsOf(redis))).To(Equal(lives))

		By("attaching a new replica, which Sentinel has to log in to")
		harness.Replace(r.Replica())
		r.Settle()
		r.Data()
	})

	It("stays within the memory limit that its namespace gives it", func() {
		lives := harness.Lives(r.Pods("redis"))
		master := r.Master()
		Expect(r.Info(master, "maxmemory:")).To(ConsistOf(fmt.Sprint("maxmemory:", 128<<20/3*2)))
		writeMegabytes(r, master, "cached", 200)
		r.Settle()
		Expect(harness.Lives(r.Pods("redis"))).To(Equal(lives))

		r.Edit(func() { r.Spec.Config["maxmemory"] = "2gb" })
		Expect(r.Await(common.Stalled, "SettingRefused")).To(ContainSubstring("memory limit of 128 MiB"))

		r.Edit(func() { r.Spec.Config = map[string]string{"maxmemory-policy": "allkey-lru"} })
		Eventually(r.Await).WithArguments(common.Stalled, "SettingRefused").Should(ContainSubstring("must be one of"))

		r.Edit(func() { r.Spec.Config = map[string]string{"maxmemory": "40mb"} })
		Expect(r.Await(common.Stalled, "MemoryFull")).To(ContainSubstring(master.Name))
		r.Do(master, "FLUSHALL")
		r.Settle()
	})
})
