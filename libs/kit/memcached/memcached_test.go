package memcached_test

import (
	"context"
	"net"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var _ = Describe("Query", func() {
	It("reads each shape of reply from a real server", func(ctx context.Context) {
		address := kittest.StartMemcached(kittest.FreeAddress()).Address
		Expect(memcached.Query(ctx, address, "version")).To(ConsistOf(HavePrefix("VERSION 1.")))
		Expect(memcached.Query(ctx, address, "get a")).To(BeEmpty())
		Expect(memcached.Query(ctx, address, "set a 0 0 5\r\nERROR")).To(ConsistOf("STORED"))
		Expect(memcached.Query(ctx, address, "get a")).To(HaveExactElements("VALUE a 0 5", "ERROR"))
		Expect(memcached.Query(ctx, address, "stats")).To(ContainElement("STAT curr_items 1"))
		Expect(memcached.Query(ctx, address, "nonsense")).Error().To(MatchError(ContainSubstring(`"ERROR"`)))
	})

	It("gives up on a server that never answers", func(ctx context.Context) {
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		Expect(memcached.Query(ctx, listener.Addr().String(), "version")).Error().To(MatchError(os.ErrDeadlineExceeded))
	})
})
