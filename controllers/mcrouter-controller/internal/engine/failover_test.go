package engine_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A route that tries its children in turn", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	It("FailoverRoute moves on after an error, but not after a miss", func() {
		router := f.startRoute(`{"type": "FailoverRoute", "children": ["ErrorRoute", "PoolRoute|dead", "Pool|a", "Pool|b"]}`)
		f.b.set("k", "old")
		Expect(router.get("k")).To(BeEmpty())

		router.set("k", "new")
		Expect(f.values("k")).To(Equal("new,old,"))
		Expect(router.send("incr k 1")).To(HavePrefix("CLIENT_ERROR"))

		f.a.disconnect()
		Expect(router.get("k")).To(Equal("old"))
		f.b.disconnect()
		Expect(router.get("k")).To(Equal(backendFailure))
	})

	It("FailoverWithExptimeRoute caps the expiry only of the writes that fail over", func() {
		router := f.startRoute(`{"type": "FailoverWithExptimeRoute",
			"normal": "PoolRoute|a", "failover": ["PoolRoute|dead", "PoolRoute|b"]}`)
		router.set("k", "x")
		Expect(f.values("k")).To(Equal("x,,"))
		Expect(f.a.ttl("k")).To(Equal(-1))

		f.a.disconnect()
		Expect(router.send(
			"set k 0 0 1", "y",
			"set brief 0 30 1", "y",
			"ms meta 1 q", "y",
		)).To(Equal("STORED / STORED"))
		Expect(f.values("k")).To(Equal("x,y,"))
		Expect(f.b.ttl("k")).To(beTTLOf(60))
		Expect(f.b.ttl("brief")).To(beTTLOf(30))
		Expect(f.b.ttl("meta")).To(beTTLOf(60))
	})

	It("MissFailoverRoute reads and deletes down the list until a hit, and writes to the first child", func() {
		router := f.startRoute(routeOver("MissFailoverRoute", "a", "dead", "c"))
		f.c.set("k", "x")
		Expect(router.send("get k", "mg k v", "gat 100 k")).To(
			Equal("VALUE k 0 1 / x / END / VA 1 / x / VALUE k 0 1 / x / END"))
		Expect(router.send("touch k 0")).To(Equal("NOT_FOUND"))
		Expect(f.values("k")).To(Equal(",,x"), "a hit is not copied")

		router.set("k", "y")
		Expect(router.send("delete k")).To(Equal("DELETED"))
		Expect(f.values("k")).To(Equal(",,x"))
		Expect(router.send("delete k")).To(Equal("DELETED"))

		By("returning the last reply, or with return_best_on_error the best one")
		last := f.startRoute(routeOver("MissFailoverRoute", "a", "dead"))
		Expect(last.get("k")).To(Equal(backendFailure))
		best := f.startRoute(`{"type": "MissFailoverRoute",
			"children": ["Pool|a", "Pool|dead"], "return_best_on_error": true}`)
		Expect(best.get("k")).To(BeEmpty())
	})

	It("MissFailoverRoute keeps get working with a dead replica, while AllSyncRoute fails the other commands", func() {
		router := f.startRoute(`{"type": "OperationSelectorRoute",
			"default_policy": "AllSyncRoute|Pool|abc", "operation_policies": {"get": "MissFailoverRoute|Pool|abc"}}`)
		Expect(router.set("k", "x")).To(Equal("STORED"))

		f.a.disconnect()
		Expect(router.get("k")).To(Equal("x"))
		for _, lines := range [][]string{
			{"gets k"},
			{"set k 0 0 1", "y"},
			{"add n 0 0 1", "y"},
			{"touch k 0"},
			{"delete k"},
		} {
			Expect(router.send(lines...)).To(Equal(backendFailure), lines[0])
		}
	})

	It("LatestRoute starts at the same child on each host, and tries failover_count children", func() {
		const latestRoute = `"LatestRoute|Pool|abc"`
		placements := map[string]bool{}
		var placement string
		for host := range 8 {
			GinkgoT().Setenv("HOSTNAME", fmt.Sprint("router-", host))
			router := f.startRoute(latestRoute)
			key := fmt.Sprint("host", host)

			router.set(key, "x")
			placement = f.values(key)
			placements[placement] = true

			connect(router.address).set(key+"too", "x")
			Expect(f.values(key + "too")).To(Equal(placement))
		}
		Expect(len(placements)).To(BeNumerically(">", 1))

		By("disconnecting the child at which the last host starts")
		triesAll := f.startRoute(latestRoute)
		triesOne := f.startRoute(`{"type": "LatestRoute", "children": "Pool|abc", "failover_count": 1}`)
		backendByPlacement := map[string]*backend{"x,,": f.a, ",x,": f.b, ",,x": f.c}
		backendByPlacement[placement].disconnect()

		Expect(triesOne.set("k", "x")).To(Equal(backendFailure))
		Expect(triesAll.set("k", "x")).To(Equal("STORED"))
		Expect(f.values("k")).NotTo(BeElementOf(",,", placement))
	})
})
