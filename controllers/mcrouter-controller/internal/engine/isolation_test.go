package engine_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// startGoodClients starts clients that write, increment and read through a router, and that fail the spec at any
// wrong reply. They run until stop is called, and at least once.
func startGoodClients(address string) (stop func()) {
	runCtx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for i := range 4 {
		worker := connect(address)
		key := fmt.Sprint("worker", i)
		counter := key + "count"
		Expect(worker.set(counter, "0")).To(Equal("STORED"))

		running.Go(func() {
			defer GinkgoRecover()
			for round := 1; round == 1 || runCtx.Err() == nil; round++ {
				value := fmt.Sprintf("%06d", round)
				want := fmt.Sprintf("STORED / %d / VALUE %s 0 6 / %s / END", round, key, value)
				Expect(worker.send("set "+key+" 0 0 6", value, "incr "+counter+" 1", "get "+key)).To(Equal(want))
			}
		})
	}

	stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
	})
	DeferCleanup(stop)
	return stop
}

// runBadClients sends malformed commands to a router, and fails the spec if it drops a connection to a server.
func runBadClients(address string) {
	var running sync.WaitGroup
	for i := range 2 {
		observer := connect(address)
		bad := badClient{
			random:    rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), uint64(i))),
			keyPrefix: fmt.Sprint("bad", i),
		}

		running.Go(func() {
			defer GinkgoRecover()
			for range 400 {
				commands := bad.commands(8)
				bad.sendInPieces(address, commands)
				Expect(observer.stat("proxy_backend_failed")).To(BeZero(), "after %.3000q", commands)
			}
		})
	}
	running.Wait()
}

var _ = Describe("Whatever one client sends", func() {
	const notANumber = "CLIENT_ERROR cannot increment or decrement non-numeric value"

	var f fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("the other clients see no error, and no key is lost",
		func(fields string) {
			router := f.startConfig(fields)
			keys := numberedKeys(500)
			router.setAll(keys)

			stopGoodClients := startGoodClients(router.address)
			runBadClients(router.address)
			stopGoodClients()

			Expect(router.countHits(keys)).To(Equal(len(keys)))
			if strings.Contains(fields, "Replicated") {
				for position := range f.backends() {
					Expect(f.values(staleMark(position))).To(Equal(",,"))
				}
			}
			Expect(router.stat("cmd_ma")).To(BeNumerically(">", 100), "the router disconnected before most commands")
		},
		Entry("Sharded", `"route": `+shardedRoute),
		Entry("Replicated", `"route": `+replicatedRoute),
		Entry("nested routes", `"routes": {"/././": {"type": "AllSyncRoute", "children": [
			{"type": "L1L2CacheRoute", "l1": "Pool|a", "l2": "Pool|b", "upgradingL1Exptime": 0},
			{"type": "ModifyExptimeRoute", "target": "Pool|c", "exptime": 900}]}}`),
	)

	DescribeTable("it gets its error, and no connection to a server is dropped",
		func(want string, lines ...string) {
			for _, routeJSON := range []string{shardedRoute, replicatedRoute} {
				router := f.startRoute(routeJSON)
				router.set("text", "x")
				Expect(router.send(lines...)).To(Equal(want), routeJSON)
				Expect(router.stat("proxy_backend_failed")).To(BeZero(), routeJSON)
			}
		},
		Entry("incr on a text", notANumber, "incr text 1"),
		Entry("ma on a text", notANumber, "ma text N0"),
		Entry("a fraction as expiry", "CLIENT_ERROR bad command line format", "set k1 0 1.5 1", "x"),
		Entry("a negative delta", "CLIENT_ERROR invalid numeric delta argument", "decr text -1"),
		Entry("a long key", "CLIENT_ERROR bad command line format", "get "+strings.Repeat("k", 251)),
		Entry("an unknown flag", "CLIENT_ERROR invalid flag", "mg text Z"),
		Entry("a key that would end the reply",
			"CLIENT_ERROR a key with a line feed cannot be returned", "mg YQ0KSEQ= b k N9"),
		Entry("a text stored between two increments",
			"STORED / 2 / STORED / "+notANumber, "set n 0 0 1", "1", "incr n 1", "set n 0 0 1", "x", "incr n 1"),
	)

	DescribeTable("its requests for a key keep their order",
		func(routeJSON string) {
			Expect(f.startRoute(routeJSON).send(
				"incr n 1",
				"add n 0 0 1", "1",
				"incr n 1 noreply",
				"incr n 5",
				"get n",
				"append n 0 0 1", "0",
				"decr n 1",
				"delete n",
				"get n",
			)).To(Equal("NOT_FOUND / STORED / 7 / VALUE n 0 1 / 7 / END / STORED / 69 / DELETED / END"))
		},
		Entry("Sharded", shardedRoute),
		Entry("Replicated", replicatedRoute),
		Entry("FailoverRoute", routeOver("FailoverRoute", "dead", "a")),
	)

	DescribeTable("a key of the maximum length works",
		func(routeJSON string) {
			key := strings.Repeat("k", 250)
			Expect(f.startRoute(routeJSON).send(
				"set "+key+" 0 0 1 noreply", "1",
				"incr "+key+" 1",
				"delete "+key,
			)).To(Equal("2 / DELETED"))
		},
		Entry("Sharded", shardedRoute),
		Entry("Replicated", replicatedRoute),
	)

	It("a value that arrives in pieces behind another request is stored", func() {
		router := f.startRoute(shardedRoute)
		router.write("set a 0 0 1\r\nx\r\nset b 0 0 4\r\nyy")
		Eventually(f.values).WithArguments("a").Should(ContainSubstring("x"))

		Expect(router.send("yy", "get b")).To(Equal("STORED / STORED / VALUE b 0 4 / yyyy / END"))
	})
})

var _ = Describe("A request with noreply", func() {
	// The alert McrouterWritesDropped reads this counter.
	const droppedWrites = "delete_misses"

	var f fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("gets no reply, and is counted if it fails",
		func(routeJSON string) {
			router := f.startRoute(routeJSON)

			By("not counting a miss or a refused add")
			Expect(router.send(
				"set k 0 0 1 noreply", "x",
				"delete none noreply",
				"add k 0 0 1 noreply", "y",
			)).To(BeEmpty())
			Expect(router.stat(droppedWrites)).To(BeZero())

			By("counting invalid requests")
			Expect(router.send(
				"incr k 1 noreply",
				"touch k x noreply",
				"set k 0 1.5 1 noreply", "y",
				"incr k noreply",
			)).To(BeEmpty())
			Expect(router.stat(droppedWrites)).To(Equal(4))

			By("counting requests that reach no server")
			for _, backend := range f.backends() {
				backend.disconnect()
			}
			Expect(router.send("delete k noreply", "set k 0 0 1 noreply", "y")).To(BeEmpty())
			Expect(router.stat(droppedWrites)).To(Equal(6))
		},
		Entry("Sharded", shardedRoute),
		Entry("Replicated", replicatedRoute),
	)

	It("marks a replica that it misses as stale", func() {
		router := f.startRoute(replicatedRoute)
		router.set("k", "x")
		f.a.disconnect()

		Expect(router.send("delete k noreply")).To(BeEmpty())
		Expect(f.values(staleMark(0))).To(Equal(",x,x"))
		Expect(router.stat(droppedWrites)).To(BeZero())
	})

	DescribeTable("that the router does not support gets no line that a client could take for the next reply",
		func(line string) {
			sender := connect(f.startRoute(shardedRoute).address)
			sender.write(line + "\r\nquit\r\n")
			Expect(io.ReadAll(sender.replies)).To(BeEmpty())
		},
		Entry(nil, "flush_all noreply"),
		Entry(nil, "flush_all 5 noreply"),
		Entry(nil, "verbosity 1 noreply"),
	)
})
