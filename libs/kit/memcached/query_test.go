package memcached_test

import (
	"context"
	"net"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var _ = Describe("Query", func() {
	It("reads each form of reply from a real server", func(ctx context.Context) {
		server := kittest.StartMemcached(kittest.FreeAddress())
		query := func(command string) ([]string, error) {
			return memcached.Query(ctx, server.Address, command)
		}

		By("reading a single line")
		Expect(query("version")).To(ConsistOf(HavePrefix("VERSION 1.")))

		By("reading a miss")
		Expect(query("get a")).To(BeEmpty())

		By("reading a value, even one that looks like an error")
		Expect(query("set a 0 0 5\r\nERROR")).To(ConsistOf("STORED"))
		Expect(query("get a")).To(HaveExactElements("VALUE a 0 5", "ERROR"))

		By("reading statistics")
		Expect(query("stats")).To(ContainElement("STAT curr_items 1"))

		By("returning an error from the server as an error")
		Expect(query("nonsense")).Error().To(MatchError(ContainSubstring(`"ERROR"`)))
	})

	It("sends several commands over one connection", func(ctx context.Context) {
		// With one thread, every earlier connection is counted before ours is served.
		server := memcached.Server{Address: kittest.StartMemcached(kittest.FreeAddress(), "-t", "1").Address}
		isConnectionCount := func(line string) bool { return strings.HasPrefix(line, "STAT total_connections ") }

		replies, err := server.QueryAll(ctx, "stats", "get a", "version", "stats")
		Expect(err).NotTo(HaveOccurred())
		Expect(replies).To(HaveLen(4))
		Expect(replies[1]).To(BeEmpty())
		Expect(replies[2]).To(ConsistOf(HavePrefix("VERSION 1.")))
		connectionCount := replies[0][slices.IndexFunc(replies[0], isConnectionCount)]
		Expect(replies[3]).To(ContainElement(connectionCount))

		Expect(server.QueryAll(ctx, "version", "nonsense")).Error().To(MatchError(ContainSubstring(`"ERROR"`)))
	})

	It("gives up on a server that never answers", func(ctx context.Context) {
		var config net.ListenConfig
		listener, err := config.Listen(ctx, "tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)

		_, err = memcached.Query(ctx, listener.Addr().String(), "version")
		Expect(err).To(MatchError(os.ErrDeadlineExceeded))
	})
})
