package engine_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A two-level route", func() {
	// Backend a is the cold cache, and b is the warm one.
	const (
		warmUpRoute = `{"type": "WarmUpRoute", "cold": "PoolRoute|a", "warm": "FailoverRoute|Pool|b"}`
		l1l2Route   = `{"type": "L1L2CacheRoute", "l1": "PoolRoute|a", "l2": "PoolRoute|b", "upgradingL1Exptime": 100}`
	)

	var f fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("reads a miss from the warm cache and copies it, and writes only to the cold one",
		func(routeJSON string, copyTTL int) {
			router := f.startRoute(routeJSON)
			f.b.send("set k 42 5000 3", "old")
			Expect(router.send("get k")).To(Equal("VALUE k 42 3 / old / END"))
			Eventually(f.a.send).WithArguments("get k").Should(Equal("VALUE k 42 3 / old / END"))
			Expect(f.a.ttl("k")).To(beTTLOf(copyTTL))

			router.set("k", "new")
			Expect(router.get("k")).To(Equal("new"))
			Expect(f.values("k")).To(Equal("new,old,"))
			Expect(router.send("delete k")).To(Equal("DELETED"))
			Expect(f.values("k")).To(Equal(",old,"))

			f.a.disconnect()
			Expect(router.get("k")).To(Equal("old"))
			f.b.disconnect()
			Expect(router.get("k")).To(Equal(backendFailure))
		},
		Entry("WarmUpRoute", warmUpRoute, 5000),
		Entry("WarmUpRoute with exptime", `{"type": "WarmUpRoute", "cold": "Pool|a", "warm": "Pool|b", "exptime": 300}`, 300),
		Entry("L1L2CacheRoute", l1l2Route, 100),
	)

	It("of type WarmUpRoute takes a CAS value from the cold cache, and touches only that one", func() {
		router := f.startRoute(warmUpRoute)
		// The first key makes the CAS values of the two caches differ.
		f.b.setAll([]string{"other", "k", "t"})

		Expect(router.cas("k", router.casToken("k"), "y")).To(Equal("STORED"))
		Expect(f.values("k")).To(Equal("y,x,"))
		Expect(f.a.ttl("k")).To(Equal(-1))

		Expect(router.send("gat 100 t")).To(Equal("VALUE t 0 1 / x / END"))
		Expect(f.a.ttl("t")).To(beTTLOf(100))
		Expect(f.b.ttl("t")).To(Equal(-1))
	})

	It("never copies a wrong value, whatever its size and however requests are pipelined", func() {
		router := f.startRoute(l1l2Route)
		keys := numberedKeys(240)
		values := map[string]string{}
		for i, key := range keys {
			// Half of the sizes are close to that of the proxy's read buffer.
			sizes := []int{i, 1000 + i, 16250 + i, 16250 + i + 1, 16250 + i + 2, 100000}
			size := sizes[i%len(sizes)]
			values[key] = strings.Repeat(key, size)[:size]
			f.b.set(key, values[key])
		}

		// checkCopies returns how many keys the cold cache has, and fails if one has a wrong value.
		checkCopies := func() int {
			copies := 0
			for key, value := range values {
				reply := f.a.send("mg " + key + " v")
				if reply == "EN" {
					continue
				}
				isCorrect := reply == fmt.Sprintf("VA %d / %s", len(value), value)
				Expect(isCorrect).To(BeTrue(), "%s was copied as %.60q", key, reply)
				copies++
			}
			return copies
		}

		Expect(router.countHits(keys)).To(Equal(len(keys)))
		checkCopies()

		for key, value := range values {
			Expect(router.get(key)).To(Equal(value), key)
		}
		// An older memcached copies only the small values.
		minCopies := 80
		if router.isExactVersion() {
			minCopies = len(keys)
		}
		Eventually(checkCopies).Should(BeNumerically(">=", minCopies))
	})
})
