package engine_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("A route that selects one child", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("by hash keeps one copy of each key, and fails only the keys of a dead server",
		func(routeJSON string) {
			router := f.startRoute(routeJSON)
			keysByPlacement := map[string][]string{}
			for _, key := range numberedKeys(300) {
				Expect(router.set(key, "x")).To(Equal("STORED"))
				placement := f.values(key)
				keysByPlacement[placement] = append(keysByPlacement[placement], key)

				router.set(key+"|#|tail", "x")
				Expect(f.values(key+"|#|tail")).To(Equal(placement), "what follows |#| is not hashed")
			}
			Expect(keysByPlacement).To(HaveLen(3))
			for _, placement := range []string{"x,,", ",x,", ",,x"} {
				Expect(len(keysByPlacement[placement])).To(BeNumerically("~", 100, 35))
			}

			f.b.disconnect()
			keyOnA := keysByPlacement["x,,"][0]
			keyOnB := keysByPlacement[",x,"][0]
			Expect(router.set(keyOnB, "y")).To(Equal(backendFailure))
			Expect(f.values(keyOnB)).To(Equal(",x,"))

			reply := router.send("delete "+keyOnB+" noreply", "touch "+keyOnB+" 0 noreply", "get "+keyOnA)
			Expect(reply).To(HavePrefix("VALUE"), "a request with noreply must get no error either")
		},
		Entry("PoolRoute", shardedRoute),
		Entry("HashRoute", routeOver("HashRoute", "a", "b", "c")),
	)

	It("HashRoute places keys as PoolRoute does, differently with a salt, and moves them only to a new child", func() {
		// hitsOf300 writes 300 keys through one route, and returns how many of them the other route finds.
		hitsOf300 := func(writeRoute, readRoute string) int {
			for _, backend := range f.backends() {
				backend.send("flush_all")
			}
			writer := f.startRoute(writeRoute)
			reader := f.startRoute(readRoute)

			hits := 0
			for _, key := range numberedKeys(300) {
				writer.set(key, "x")
				if reader.get(key) == "x" {
					hits++
				}
			}
			return hits
		}

		Expect(hitsOf300(shardedRoute, `"HashRoute|Pool|abc"`)).To(Equal(300))

		salted := `{"type": "PoolRoute", "pool": "abc", "hash": {"salt": "s"}}`
		Expect(hitsOf300(shardedRoute, salted)).To(BeNumerically("~", 100, 35))

		twoChildren := routeOver("HashRoute", "a", "b")
		threeChildren := routeOver("HashRoute", "a", "b", "c")
		Expect(hitsOf300(twoChildren, threeChildren)).To(BeNumerically("~", 200, 35))
	})

	It("RandomRoute picks a child for each request, even a dead one", func() {
		router := f.startRoute(routeOver("RandomRoute", "a", "b", "dead"))

		outcomes := map[string]int{}
		for range 300 {
			reply := router.set("k", "x")
			outcomes[reply+" "+f.values("k")]++
			f.a.send("delete k")
			f.b.send("delete k")
		}

		Expect(outcomes).To(HaveLen(3))
		for _, outcome := range []string{"STORED x,,", "STORED ,x,", backendFailure + " ,,"} {
			Expect(outcomes).To(HaveKeyWithValue(outcome, BeNumerically(">", 50)))
		}
	})

	It("OperationSelectorRoute selects by command, and counts a meta command as its classic equivalent", func() {
		router := f.startRoute(`{"type": "OperationSelectorRoute", "operation_policies":
			{"set": "Pool|a", "get": "Pool|b", "add": "Pool|c", "delete": "Pool|dead", "decr": "Pool|c"}}`)
		f.b.set("k", "b")

		Expect(router.send(
			"set k 0 0 1", "a",
			"add k 0 0 1", "5",
			"ms m 1", "a",
			"ms m 1 ME", "c",
			"ma k MD",
		)).To(Equal("STORED / STORED / HD / HD / HD"))
		Expect(f.values("k")).To(Equal("a,b,4"))
		Expect(f.values("m")).To(Equal("a,,c"))

		Expect(router.send("get k", "mg k v")).To(Equal("VALUE k 0 1 / b / END / VA 1 / b"))
		Expect(router.send("delete k", "md k")).To(Equal(backendFailure + " / " + backendFailure))
		for _, command := range []string{"gets k", "mg k c", "incr k 1", "ma k"} {
			Expect(router.send(command)).To(Equal("SERVER_ERROR no route for this command"), command)
		}
	})

	It("PrefixSelectorRoute takes the longest prefix that matches, or else the wildcard", func() {
		const policies = `"policies": {"user": "Pool|a", "user:vip": "Pool|b", "x.%": "Pool|dead"}`
		router := f.startRoute(`{"type": "PrefixSelectorRoute", ` + policies + `, "wildcard": "Pool|c"}`)

		placements := map[string]string{
			"user":      "x,,",
			"user:vi":   "x,,",
			"user:vip7": ",x,",
			"use":       ",,x",
			// A prefix is plain text, not a Lua pattern.
			"xy%": ",,x",
		}
		for key, want := range placements {
			Expect(router.set(key, "x")).To(Equal("STORED"))
			Expect(f.values(key)).To(Equal(want), key)
		}
		Expect(router.set("x.%1", "x")).To(Equal(backendFailure))
		Expect(f.values("x.%1")).To(Equal(",,"))

		withoutWildcard := f.startRoute(`{"type": "PrefixSelectorRoute", ` + policies + `}`)
		Expect(withoutWildcard.get("use")).To(Equal("SERVER_ERROR no route for this key"))
	})
})

var _ = Describe("On the proxy", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	It("ModifyExptimeRoute sets or caps every expiry, and leaves its siblings' requests alone", func() {
		router := f.startRoute(`{"type": "AllSyncRoute", "children": [
			"Pool|a",
			{"type": "ModifyExptimeRoute", "target": "Pool|b", "exptime": 500},
			{"type": "ModifyExptimeRoute", "target": "Pool|c", "exptime": 500, "action": "min"}]}`)
		commands := []string{
			"set k 0 %d 1\r\nx",
			"replace k 0 %d 1 noreply\r\nx",
			"touch k %d",
			"gat %d none k",
			"ms k 1 T%d q\r\nx",
			"mg k T%d",
		}
		cappedExptimes := map[int]int{100: 100, 9000: 500, 0: 500}

		for requested, capped := range cappedExptimes {
			for _, command := range commands {
				for _, backend := range f.backends() {
					backend.send("set k 0 50 1", "x")
				}
				Expect(router.send(fmt.Sprintf(command, requested))).NotTo(ContainSubstring("ERROR"))
				Expect(f.a.ttl("k")).To(beTTLOf(requested), command)
				Expect(f.b.ttl("k")).To(beTTLOf(500), command)
				Expect(f.c.ttl("k")).To(beTTLOf(capped), command)
			}
		}

		f.b.disconnect()
		Expect(router.set("k", "y")).To(Equal(backendFailure))
	})

	It("NullRoute and ErrorRoute answer without a server", func() {
		null := f.startRoute(`"NullRoute"`)
		Expect(null.send(
			"set k 0 0 1", "x",
			"get k",
			"gets a b c",
			"gat 1 a b",
			"delete k",
			"incr k 1",
			"touch k 1",
			"add k 0 0 1 noreply", "x",
		)).To(Equal("NOT_STORED / END / END / END / NOT_FOUND / NOT_FOUND / NOT_FOUND"))
		Expect(null.send(
			"mg k v O1 k",
			"mg k q",
			"ms k 1", "x",
			"md k",
			"ma k",
			"me k",
		)).To(Equal("EN O1 kk / NS / NF / NF / EN"))

		closed := f.startRoute(`"ErrorRoute|it's \"closed\" ]]"`)
		Expect(closed.send("get k", "set k 0 0 1 noreply", "x")).To(Equal(`SERVER_ERROR it's "closed" ]]`))
		Expect(f.values("k")).To(Equal(",,"))

		By("doing so in the middle of a get of several keys")
		f.a.set("a", "x")
		mixed := f.startRoute(`{"type": "PrefixSelectorRoute", "policies": {"n": "NullRoute"}, "wildcard": "Pool|a"}`)
		Expect(mixed.send("get n a n")).To(Equal("VALUE a 0 1 / x / END"))
	})

	It("a named handle is the same route wherever it is used", func() {
		router := f.startConfig(`
			"named_handles": {
				"pair": ["Pool|a", "spare"],
				"spare": {"type": "FailoverRoute", "children": ["Pool|dead", "Pool|b"]}
			},
			"route": {
				"type": "OperationSelectorRoute",
				"default_policy": "AllSyncRoute|pair",
				"operation_policies": {"get": "spare"}
			}`)

		Expect(router.set("k", "x")).To(Equal("STORED"))
		Expect(f.values("k")).To(Equal("x,x,"))
		f.b.set("k", "y")
		Expect(router.get("k")).To(Equal("y"))
	})

	It("a request to a server that does not answer fails after the pool's server_timeout", func() {
		const config = `{"pools": {"p": {"servers": [%q], "server_timeout": 200}}, "route": "PoolRoute|p"}`
		router := startRouter(v1alpha1.McrouterSpec{Config: fmt.Sprintf(config, f.a.relayAddress)})
		Eventually(router.set).WithArguments("k", "x").Should(Equal("STORED"))

		f.a.pause()
		Expect(router.get("k")).To(Equal(backendFailure))
	})
})
