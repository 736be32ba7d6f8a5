package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A Replicated cache", Ordered, harness.Needs(memcached, mcrouter), func() {
	var (
		box   harness.Sandbox
		cache *v1alpha1.Memcached
	)

	// awaitRejoined waits until a member has been flushed, and holds what is written from then on.
	awaitRejoined := func(router harness.Memcached, position int) {
		GinkgoHelper()
		member := box.Memcached(cache.Status.Servers[position])
		Eventually(func(g Gomega) {
			g.Expect(member.Send("stats")).To(MatchRegexp(`STAT cmd_flush [1-9]`))
			harness.AwaitReady(cache)
			g.Expect(member.Hits(router.Fill(5))).To(HaveLen(5))
		}).Should(Succeed())
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache = box.Cache("sessions")
		cache.Spec.Mode = v1alpha1.ModeReplicated
		cache.Spec.MaxItemSize = new(resource.MustParse("3M"))
		cache.Spec.MaxConnections = 600
		cache.Spec.Threads = 2
		cache.Spec.ExtraArgs = []string{"-o", "idle_timeout=3600"}
		harness.CreateReady(cache)
	})

	It("has every key on every member, which runs with the options of the spec", func() {
		router := box.Memcached(cache.Status.Endpoint)
		keys := router.Fill(200)
		Expect(router.Send("set large 0 0 2500000\r\n" + strings.Repeat("x", 2500000))).To(Equal("STORED"))
		keys = append(keys, "large")

		for _, server := range cache.Status.Servers {
			member := box.Memcached(server)
			Expect(member.Hits(keys)).To(HaveLen(201))
			Expect(member.Send("stats settings")).To(And(
				ContainSubstring("maxconns 600\r"),
				ContainSubstring("num_threads 2\r"),
				ContainSubstring("idle_timeout 3600\r"),
			))
		}
	})

	It("never serves what a cut-off member missed, even with no controller, and flushes it once there is one", func() {
		routers := box.PodsOf(mcrouter)
		writer := box.Memcached(routers[0].Status.PodIP + ":11211")
		reader := box.Memcached(routers[1].Status.PodIP + ":11211")
		keys := writer.Fill(100)
		harness.Edit(cache, func() { cache.Spec.Suspend = true })

		By("deleting the keys while a member is cut off")
		restore := harness.ProcessOf(box.Pod("memcached-sessions-0"), "memcached").CutOff()
		// Once the router has marked the member bad, it does not even send the deletes.
		Eventually(func(g Gomega) {
			g.Expect(writer.Set("probe")).To(Equal("STORED"))
			g.Expect(writer.Send("stats proxybe")).To(HavePrefix("STAT bad_"))
		}).Should(Succeed())
		writer.Delete(keys)

		By("reconnecting the member, which still has them")
		restore()
		for _, router := range []harness.Memcached{writer, reader} {
			Eventually(router.Send).WithArguments("stats proxybe").Should(Equal("END"))
		}
		member := box.Memcached(cache.Status.Servers[0])
		Expect(member.Hits(keys)).To(Equal(keys))
		Expect(reader.Hits(keys)).To(BeEmpty())

		By("resuming the controller")
		harness.Edit(cache, func() { cache.Spec.Suspend = false })
		awaitRejoined(writer, 0)
		// awaitRejoined has written the first five again.
		Expect(member.Hits(keys[5:])).To(BeEmpty())
	})

	It("answers every command while each member in turn is killed", func() {
		router := box.Memcached(cache.Status.Endpoint)
		stopLoad := box.StartMemcachedLoad(cache.Status.Endpoint)

		for position := range cache.Status.Servers {
			Expect(router.Set("before")).To(Equal("STORED"))
			process := harness.ProcessOf(box.Pod(fmt.Sprint("memcached-sessions-", position)), "memcached")
			// It is frozen first, or the kubelet could restart it before the commands are done.
			process.Signal("STOP")

			Expect(router.Send("get before")).To(Equal("VALUE before 0 1\r\nx\r\nEND"))
			casToken := strings.Fields(router.Send("gets before"))[4]
			Expect(router.Send("cas before 0 0 1 " + casToken + "\r\ny")).To(Equal("STORED"))
			Expect(router.Send("set key 0 0 1\r\nx")).To(Equal("STORED"))
			Expect(router.Send("add key 0 0 1\r\ny")).To(Equal("NOT_STORED"))
			Expect(router.Send("touch key 100")).To(Equal("TOUCHED"))
			Expect(router.Send("delete key")).To(Equal("DELETED"))
			Expect(router.Send("get key")).To(Equal("END"))
			Expect(router.Send("add key 0 0 1\r\ny")).To(Equal("STORED"))

			process.Signal("KILL")
			awaitRejoined(router, position)
			Expect(router.Send("get before")).To(ContainSubstring("\ny\r"))
		}
		Expect(stopLoad()).To(And(HaveField("Failed", 0), HaveField("Stale", 0)))
	})
})
