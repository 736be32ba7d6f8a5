package engine_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A route that sends to all children", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	It("AllSyncRoute writes everywhere, and returns the worst reply", func() {
		router := f.startRoute(`"AllSyncRoute|Pool|abc"`)
		Expect(router.set("k", "x")).To(Equal("STORED"))
		Expect(f.values("k")).To(Equal("x,x,x"))

		f.a.set("lock", "held")
		Expect(router.send("add lock 0 0 1", "x")).To(Equal("NOT_STORED"))

		f.b.send("delete k")
		Expect(router.get("k")).To(BeEmpty())

		f.b.disconnect()
		Expect(router.set("k", "y")).To(Equal(backendFailure))
		Expect(f.values("k")).To(Equal("y,,y"))
	})

	It("AllFastestRoute returns the first reply that is not an error, and lets the other children finish", func() {
		router := f.startRoute(routeOver("AllFastestRoute", "dead", "a", "b"))
		resume := f.a.pause()
		Expect(router.set("k", "x")).To(Equal("STORED"))
		Expect(f.values("k")).To(Equal(",x,"))
		resume()
		Eventually(f.values).WithArguments("k").Should(Equal("x,x,"))

		allDead := f.startRoute(routeOver("AllFastestRoute", "dead", "dead"))
		Expect(allDead.get("k")).To(Equal(backendFailure))
	})

	It("AllInitialRoute returns the first child's reply, whatever the others do", func() {
		router := f.startRoute(routeOver("AllInitialRoute", "a", "dead", "b"))
		resume := f.b.pause()
		Expect(router.set("k", "x")).To(Equal("STORED"))
		Expect(f.values("k")).To(Equal("x,,"))
		resume()
		Eventually(f.values).WithArguments("k").Should(Equal("x,x,"))

		firstDead := f.startRoute(routeOver("AllInitialRoute", "dead", "c"))
		Expect(firstDead.set("k", "y")).To(Equal(backendFailure))
		Eventually(f.values).WithArguments("k").Should(Equal("x,x,y"))
	})

	It("AllMajorityRoute returns the reply that most children give, and the worse one in a tie", func() {
		router := f.startRoute(`"AllMajorityRoute|Pool|abc"`)
		resume := f.a.pause()
		Expect(router.set("k", "x")).To(Equal("STORED"))
		resume()
		Eventually(f.values).WithArguments("k").Should(Equal("x,x,x"))

		f.a.send("delete k")
		Expect(router.get("k")).To(Equal("x"))
		f.b.send("delete k")
		Expect(router.get("k")).To(BeEmpty())

		oneOfThreeDead := f.startRoute(routeOver("AllMajorityRoute", "dead", "a", "b"))
		Expect(oneOfThreeDead.set("n", "x")).To(Equal("STORED"))
		oneOfTwoDead := f.startRoute(routeOver("AllMajorityRoute", "dead", "c"))
		Expect(oneOfTwoDead.set("n", "x")).To(Equal(backendFailure))
		Expect(f.values("n")).To(Equal("x,x,x"))
	})

	It("AllAsyncRoute answers at once as NullRoute does, and writes everywhere", func() {
		router := f.startRoute(`{"type": "AllAsyncRoute", "children": ["Pool|a", "Pool|dead", "AllSyncRoute|Pool|b"]}`)
		resume := f.a.pause()
		Expect(router.set("k", "x")).To(Equal("NOT_STORED"))
		resume()
		Eventually(f.values).WithArguments("k").Should(Equal("x,x,"))

		Expect(router.send("get k k", "delete k")).To(Equal("END / NOT_FOUND"))
		Eventually(f.values).WithArguments("k").Should(Equal(",,"))
	})

	// A failover that ran after the answer would crash the proxy if the client had disconnected.
	DescribeTable("waits for a child that may fail over",
		func(fields, key string) {
			namedHandles := `"named_handles": {"failover": ` + routeOver("FailoverRoute", "a", "dead", "b") + `}`
			router := f.startConfig(namedHandles + ", " + fields)

			resume := f.a.pause()
			reply := make(chan string)
			go func() {
				defer GinkgoRecover()
				reply <- router.set(key, "x")
			}()
			Consistently(reply, "200ms").ShouldNot(Receive())

			f.a.disconnect()
			resume()
			Eventually(reply).Should(Receive(HaveSuffix("STORED")))
			Expect(f.b.get("k")).To(Equal("x"))
			Eventually(f.c.get).WithArguments("k").Should(Equal("x"))
		},
		Entry("AllAsyncRoute", `"route": {"type": "AllAsyncRoute", "children": ["Pool|c", "RandomRoute|failover"]}`, "k"),
		Entry("AllInitialRoute", `"route": {"type": "AllInitialRoute", "children": ["Pool|c", "failover"]}`, "k"),
		Entry("AllFastestRoute", `"route": {"type": "AllFastestRoute", "children": ["failover", "Pool|c"]}`, "k"),
		Entry("a wildcard prefix", `"routes": {"/././": "Pool|c", "/a/a/": "Pool|dead", "/b/b/": "failover"}`, "/*/*/k"),
	)
})
