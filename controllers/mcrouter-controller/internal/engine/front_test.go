package engine_test

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/front"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// startFront runs a proxy with a front before it, and connects to the front.
func (f *fixture) startFront(routeJSON string, allowFlushAll bool) client {
	GinkgoHelper()
	spec := v1alpha1.McrouterSpec{Config: f.configWith(`"route": ` + routeJSON)}
	proxyAddress := startRouter(spec).address

	spec.AllowFlushAll = allowFlushAll
	spec.RefuseBinaryProtocol = true
	rendered, err := engine.For(v1alpha1.EngineMemcachedProxy, &spec).Render(parseSpec(spec))
	Expect(err).NotTo(HaveOccurred())
	dir := GinkgoT().TempDir()
	kittest.WriteFiles(dir, rendered.Files)

	server := &front.Server{
		Address:      lowFreeAddress(),
		ProxyAddress: proxyAddress,
		FlushFile:    filepath.Join(dir, engine.FlushFile),
		Log:          slog.New(slog.NewTextHandler(GinkgoWriter, nil)),
	}
	serverCtx, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	go func() {
		defer GinkgoRecover()
		Expect(server.Run(serverCtx)).To(Succeed())
	}()

	Eventually(memcached.Query).WithArguments(ctx, server.Address, "version").ShouldNot(BeEmpty())
	return connect(server.Address)
}

var _ = Describe("The front", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	It("passes every other command on", func() {
		router := f.startFront(shardedRoute, true)
		expectRepliesOfMemcached(router)

		keys := numberedKeys(2000)
		router.setAll(keys[:100])
		Expect(router.countHits(keys)).To(Equal(100))
		Expect(router.send("version", "stats")).To(MatchRegexp(`^VERSION 1\.6.* / STAT pid .* / END$`))
	})

	It("flushes every server, in its turn among pipelined requests", func() {
		router := f.startFront(shardedRoute, true)
		router.setAll(numberedKeys(30))

		Expect(router.send(
			"set before 0 0 1 noreply", "x",
			"get before",
			"flush_all",
			"get before",
			"set after 0 0 1", "x",
		)).To(Equal("VALUE before 0 1 / x / END / OK / END / STORED"))
		Expect(router.countHits(append(numberedKeys(30), "after"))).To(Equal(1))

		Expect(router.send("flush_all 0 noreply", "get after")).To(Equal("END"))
		Expect(router.send("flush_all soon")).To(HavePrefix("CLIENT_ERROR"))
	})

	It("flushes for a change of hashing only the servers whose keys that moves", func() {
		router := f.startFront(`{"type": "AllSyncRoute", "children": [
			{"type": "HashRoute", "children": ["PoolRoute|a", "PoolRoute|b"]}, "PoolRoute|c"]}`, true)
		keys := numberedKeys(30)
		router.setAll(keys)

		Expect(router.send(front.FlushRehashedCommand)).To(Equal("OK"))
		Eventually(func() int { return f.a.countHits(keys) + f.b.countHits(keys) }).Should(BeZero())
		Expect(f.c.countHits(keys)).To(Equal(30))
	})

	It("flushes nothing unless the spec allows it", func() {
		router := f.startFront(shardedRoute, false)
		router.set("k", "x")
		Expect(router.send("flush_all")).To(ContainSubstring("SERVER_ERROR flush_all is off"))
		Expect(router.get("k")).To(Equal("x"))
	})

	It("flushes nothing while a server is away, so that a stale replica stays marked", func() {
		router := f.startFront(replicatedRoute, true)
		f.a.disconnect()
		router.set("k", "x")

		Expect(router.send("flush_all")).To(HavePrefix("SERVER_ERROR nothing was flushed"))
		Expect(f.b.get(staleMark(0))).To(Equal("x"))
	})

	DescribeTable("never takes a value for flush_all",
		func(line string) {
			router := f.startFront(shardedRoute, true)
			router.set("kept", "x")

			sender := connect(router.address)
			sender.write(line + "\r\nflush_all\r\n\r\nquit\r\n")
			_, _ = io.ReadAll(sender.replies)
			Expect(router.get("kept")).To(Equal("x"))
		},
		Entry(nil, "set k 0 0 11"),
		Entry(nil, "  set  k\t 0 0 011 noreply"),
		Entry(nil, "ms k 11 T0"),
		Entry(nil, "cas k 0 0 11 1"),
		Entry(nil, "set k 0 0 +11"),
		Entry("a long line", "set k 0 0"+strings.Repeat(" ", 5000)+"11"),
	)

	It("stores nothing of a value whose client leaves halfway", func() {
		router := f.startFront(shardedRoute, true)
		sender := dial(router.address)
		Expect(io.WriteString(sender, "set k 0 0 6\r\nab")).Error().NotTo(HaveOccurred())
		Expect(sender.Close()).To(Succeed())

		Consistently(router.get).WithArguments("k").Should(BeEmpty())
	})

	It("tells a client of the binary protocol that it is not served", func() {
		router := f.startFront(shardedRoute, false)
		// This is a get of the key "k", with the opaque value "abcd".
		router.write("\x80\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01abcd\x00\x00\x00\x00\x00\x00\x00\x00k")

		reply, err := io.ReadAll(router.replies)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(reply)).To(HavePrefix("\x81\x00\x00\x00\x00\x00\x00\x83"))
		Expect(string(reply[12:16])).To(Equal("abcd"))
		Expect(string(reply[24:])).To(And(ContainSubstring("only the text protocol"), HaveLen(int(reply[11]))))
	})
})
