package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A router", Ordered, harness.Needs(mcrouter), func() {
	const endpoint = "mcrouter-front:11211"
	var (
		box    harness.Sandbox
		router *v1alpha1.Mcrouter
	)

	BeforeAll(func() {
		box = harness.NewSandbox()
		router = box.Router("front", "one:11211")
		harness.CreateReady(router)
	})

	It("names a backend that does not exist yet, and uses it when it comes", func() {
		Expect(harness.Await(router, "BackendsReachable", "AllDown")).To(HaveSuffix("one:11211"))

		box.RunMemcached("one")
		harness.Await(router, "BackendsReachable", "Reachable")
		Expect(box.Memcached(endpoint).Set("key")).To(Equal("STORED"))
	})

	It("takes a new pool with no restart and no dropped connection", func() {
		box.RunMemcached("two")
		newServer := box.Memcached("two:11211")
		connection := box.Memcached(endpoint)
		containers := harness.ContainerIDs(box.PodsOf(mcrouter))
		oldDigest := router.Status.ConfigDigest

		harness.Edit(router, func() { router.Spec.Pools["default"] = v1alpha1.Pool{Servers: []string{"two:11211"}} })

		// By itself, the kubelet would update the files only after a minute or more.
		Eventually(func() []string { return newServer.Hits(connection.Fill(1)) }, "30s").Should(HaveLen(1))
		harness.AwaitReady(router)
		Expect(router.Status.ConfigDigest).NotTo(Equal(oldDigest))
		Expect(harness.ContainerIDs(box.PodsOf(mcrouter))).To(Equal(containers))
	})

	It("takes a whole configuration in place of pools and route, on the same connection", func() {
		connection := box.Memcached(endpoint)
		oldSpec := router.Spec

		harness.Edit(router, func() {
			router.Spec = v1alpha1.McrouterSpec{Config: `{
				"pools": {"both": {"servers": ["one:11211", "two:11211"]}}, // Two copies.
				"route": "AllSyncRoute|Pool|both",
			}`}
		})
		harness.AwaitReady(router)

		Expect(connection.Set("copied")).To(Equal("STORED"))
		for _, server := range []string{"one:11211", "two:11211"} {
			Expect(box.Memcached(server).Send("mg copied")).To(Equal("HD"))
		}

		harness.Edit(router, func() { router.Spec = oldSpec })
		harness.AwaitReady(router)
	})

	It("changes its hashing only when it may flush its servers", harness.Slow, func() {
		servers := []string{"one:11211", "two:11211"}
		harness.Edit(router, func() { router.Spec.Pools["default"] = v1alpha1.Pool{Servers: servers} })
		harness.AwaitReady(router)
		keys := box.Memcached(endpoint).Fill(100)

		harness.Edit(router, func() { router.Spec.Hashing = v1alpha1.HashingJump })
		Expect(harness.Await(router, common.Stalled, "ChangingHashing")).To(ContainSubstring("spec.allowFlushAll"))
		Expect(box.Memcached(endpoint).Hits(keys)).To(Equal(keys))

		harness.Edit(router, func() { router.Spec.AllowFlushAll = true })
		harness.AwaitReady(router)
		Expect(router.Status.Hashing).To(Equal(v1alpha1.HashingJump))
		for _, server := range servers {
			Expect(box.Memcached(server).Hits(keys)).To(BeEmpty())
		}
	})

	It("keeps serving when given a route that its engine cannot serve", func() {
		connection := box.Memcached(endpoint)

		harness.Edit(router, func() { router.Spec.Route = "LoggingRoute|PoolRoute|default" })
		Expect(harness.Await(router, common.Stalled, "NotSupported")).To(ContainSubstring("LoggingRoute"))
		Expect(connection.Set("key")).To(Equal("STORED"))

		By("still repairing its children")
		harness.DeleteAndWait(box.Namespace, "service/mcrouter-front", "deployment/mcrouter-front")
		Eventually(box.Memcached(endpoint).Set).WithArguments("key").Should(Equal("STORED"))
	})
})
