package engine_test

import (
	"fmt"
	"io"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	mebibyte = 1 << 20
	// limit is a router's default memory limit.
	limit = 256 * mebibyte
)

var _ = DescribeTableSubtree("A router's memory", func(written string) {
	var router client
	BeforeEach(func() {
		r := newRig()
		router = r.route(written)
		Expect(router.set("big", strings.Repeat("x", mebibyte))).To(Equal("STORED"))
	})

	It("is not used up by clients that ask for more and do not read", func() {
		stop := work(router.address)
		var slow []client
		for range 2 {
			reader := connect(router.address)
			Expect(io.WriteString(reader.conn, "get"+strings.Repeat(" big", 300)+"\r\n")).Error().NotTo(HaveOccurred())
			// The first byte comes once the router has all the replies.
			Expect(reader.replies.Peek(1)).Error().NotTo(HaveOccurred())
			slow = append(slow, reader)
		}
		Expect(router.stat("buffer_memory_used")).To(BeNumerically("<", limit/4+mebibyte))
		stop()

		replies := slow[0].say("get none")
		Expect(strings.Count(replies, "VALUE")).To(Equal(32))
		Expect(strings.Count(replies, "SERVER_ERROR out of memory")).To(Equal(268))
		By("serving that client again once it has read")
		Expect(strings.Count(slow[0].say("get"+strings.Repeat(" big", 32)), "VALUE")).To(Equal(32))
	})

	It("is not used up by a get of 30,000 keys", func() {
		Expect(router.set("k", "x")).To(Equal("STORED"))
		stop := work(router.address)
		replies := connect(router.address).say("get" + strings.Repeat(" k", 30000))
		stop()
		served := strings.Count(replies, "VALUE")
		Expect(served).To(BeNumerically("~", 15000, 11000))
		Expect(strings.Count(replies, "SERVER_ERROR out of memory")).To(Equal(30000 - served))
	})

	It("is not used up by a value that is larger than it", func() {
		// The bound is set at the proxy's first tick.
		Eventually(router.stat).WithArguments("uptime").Should(BeNumerically(">=", router.stat("uptime")+2))
		stop := work(router.address)
		sender, piece := connect(router.address), strings.Repeat("x", mebibyte)
		Expect(fmt.Fprintf(sender.conn, "set huge 0 0 %d\r\n", limit)).Error().NotTo(HaveOccurred())
		for range limit / mebibyte {
			Expect(io.WriteString(sender.conn, piece)).Error().NotTo(HaveOccurred())
		}
		// A server would call it too large, after the router had held all of it.
		Expect(sender.say("")).To(Equal("SERVER_ERROR out of memory"))
		stop()
	})
}, Entry("Sharded", `"PoolRoute|abc"`), Entry("Replicated", `"ReplicatedRoute|abc"`))
