package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// staleMark returns the key that marks the member at a position as stale.
func staleMark(position int) string {
	return fmt.Sprint(memcached.MarkPrefix, position)
}

// waitUntilWritesReach waits until a router has connected to a member again.
func waitUntilWritesReach(router client, member *backend) {
	GinkgoHelper()
	Eventually(func() string {
		member.send("delete probe")
		router.set("probe", "x")
		return member.get("probe")
	}).Should(Equal("x"))
}

var _ = Describe("ReplicatedRoute", func() {
	var (
		f           fixture
		router      client
		otherRouter client
	)
	BeforeEach(func() {
		f = newFixture()
		router = f.startRoute(replicatedRoute)
		otherRouter = f.startRoute(replicatedRoute)
	})

	It("keeps the members the same through every command", func() {
		// This makes their CAS values differ, as they do after any restart.
		f.b.set("other", "x")
		for _, lines := range everyCommand {
			router.send(lines...)
		}
		Expect(router.cas("k", otherRouter.casToken("k"), "y")).To(Equal("STORED"))
		router.send("gat 700 k")

		Expect(f.values("k")).To(Equal("y,y,y"))
		Expect(f.c.ttl("k")).To(beTTLOf(700))
		Expect(f.values("fresh")).To(Equal("5,5,5"))
		for _, key := range []string{"n", "m", "q", staleMark(0), staleMark(1)} {
			Expect(f.values(key)).To(Equal(",,"), key)
		}
	})

	DescribeTable("serves every command while one member is dead",
		func(dead int) {
			router.set("before", "x")
			f.backends()[dead].server.Kill()

			expectRepliesOfMemcached(router)
			Expect(otherRouter.cas("before", router.casToken("before"), "y")).To(Equal("STORED"))

			for position, member := range f.backends() {
				if position != dead {
					Expect(member.get("before")).To(Equal("y"))
					Expect(member.get(staleMark(dead))).To(Equal("x"))
				}
			}
		},
		Entry("the first", 0),
		Entry("the second", 1),
		Entry("the third", 2),
	)

	It("keeps all routers from trusting a member that missed a write, until it is flushed and unmarked", func() {
		router.set("deleted", "old")
		router.set("changed", "old")
		router.set("count", "1")
		router.set("lock", "x")

		By("writing while the first member is disconnected")
		f.a.disconnect()
		Expect(router.send(
			"delete deleted",
			"set changed 0 0 3", "new",
			"delete lock",
		)).To(Equal("DELETED / STORED / DELETED"))
		Expect(router.send("incr count 5")).To(Equal("6"))

		By("reading through another router once the member is back")
		f.a.reconnect()
		waitUntilWritesReach(router, f.a)
		waitUntilWritesReach(otherRouter, f.a)
		Expect(f.a.get("deleted")).To(Equal("old"))
		Expect(otherRouter.get("deleted")).To(BeEmpty())
		Expect(otherRouter.get("changed")).To(Equal("new"))
		Expect(otherRouter.send(
			"incr count 1",
			"add lock 0 0 1", "y",
			"touch deleted 0",
		)).To(Equal("7 / STORED / NOT_FOUND"))

		By("readmitting the member as memcached-controller does")
		f.a.send("flush_all")
		f.b.send("delete " + staleMark(0))
		f.c.send("delete " + staleMark(0))
		f.a.set("only", "x")
		Expect(otherRouter.get("only")).To(Equal("x"))
	})

	It("reads a value again if the search for its member's mark took long enough for a flush", func() {
		router.set("k", "old")
		f.b.set(staleMark(0), "x")
		resume := f.b.pause()
		readsBefore := f.a.stat("cmd_get")
		router.write("get k\r\n")
		Eventually(f.a.stat).WithArguments("cmd_get").Should(BeNumerically(">", readsBefore))

		By("readmitting the member before the search has reached the mark")
		f.a.set("k", "new")
		time.Sleep(100 * time.Millisecond)
		f.b.send("delete " + staleMark(0))
		resume()
		Expect(router.send("version")).To(HavePrefix("VALUE k 0 3 / new / END"))
	})

	It("answers a read as of its place in a pipeline, although it takes several steps", func() {
		router.set("k", "old")
		f.a.send("flush_all")
		Expect(router.send("get k", "set k 0 0 3", "new", "get k")).
			To(Equal("VALUE k 0 3 / old / END / STORED / VALUE k 0 3 / new / END"))
	})

	It("does not mark a member that missed only reads, or that refused what all members refuse", func() {
		Expect(router.set("huge", strings.Repeat("x", 5<<20))).To(ContainSubstring("too large"))
		f.a.disconnect()
		Expect(router.get("k")).To(BeEmpty())

		Expect(f.values(staleMark(0))).To(Equal(",,"))
		Expect(f.values(staleMark(1))).To(Equal(",,"))
	})

	It("loses no key, lock or counter when a member comes back empty", func() {
		router.send(
			"set k 0 0 1", "x",
			"add lock 0 0 1", "x",
			"set count 0 0 2", "10",
		)
		f.a.send("flush_all")

		Expect(router.get("k")).To(Equal("x"))
		Expect(router.send("add lock 0 0 1", "y")).To(Equal("NOT_STORED"))
		Expect(router.send("ma count N0 v")).To(Equal("VA 2 / 11"))
		Expect(router.cas("k", router.casToken("k"), "y")).To(Equal("STORED"))

		Expect(f.values("lock")).To(Equal(",x,x"))
		Expect(f.values("count")).To(Equal(",11,11"))
		Expect(f.values("k")).To(Equal(",y,y"))
	})

	It("lets exactly one of several competing clients add a key", func() {
		for _, key := range numberedKeys(30) {
			competitors := []client{router, otherRouter, connect(router.address), connect(otherRouter.address)}
			var winners atomic.Int32
			var running sync.WaitGroup
			for i, competitor := range competitors {
				running.Go(func() {
					defer GinkgoRecover()
					if competitor.send("add "+key+" 0 0 1", fmt.Sprint(i)) == "STORED" {
						winners.Add(1)
					}
				})
			}
			running.Wait()

			Expect(winners.Load()).To(BeEquivalentTo(1))
			Expect(f.values(key)).To(BeElementOf("0,0,0", "1,1,1", "2,2,2", "3,3,3"))
		}
	})

	It("fails, and serves no old value, when every member is stale or dead", func() {
		router.set("k", "x")
		f.b.set(staleMark(0), "x")
		f.a.set(staleMark(1), "x")
		f.a.set(staleMark(2), "x")
		Expect(router.get("k")).To(ContainSubstring("waiting to be flushed"))

		for _, member := range f.backends() {
			member.disconnect()
		}
		Expect(router.set("k", "y")).To(Equal(backendFailure))
	})
})
