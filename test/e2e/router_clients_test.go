package e2e

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// clientResults is what the programs in images/memcached-clients print when all is well.
const clientResults = `set: true
get: one
multi-get: 20
cas: true
outdated cas: false
delete: true
deleted: true
noreply: quiet
left: 19
health: true
`

var _ = DescribeTableSubtree("A router", Ordered, harness.Slow, harness.Needs(memcached, mcrouter), describeClients,
	Entry("as it is by default", v1alpha1.RouterSettings{}),
	Entry("that refuses the binary protocol", v1alpha1.RouterSettings{RefuseBinaryProtocol: true}),
)

func describeClients(settings v1alpha1.RouterSettings) {
	var box harness.Sandbox
	run := func(command ...string) string {
		GinkgoHelper()
		return box.Kubectl(append(append([]string{"exec", "clients", "--"}, command...), cartsRouter)...)
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		cache := box.Cache("carts")
		cache.Spec.Router.RouterSettings = settings
		harness.CreateReady(cache)
		box.RunImage("clients", harness.Image("memcached-clients:dev"))
	})

	It("serves the clients pymemcache, pylibmc and PHP's memcached", func() {
		Expect(run("python3", "/opt/clients/check.py", "pymemcache")).To(Equal(clientResults))
		Expect(run("python3", "/opt/clients/check.py", "pylibmc")).To(Equal(clientResults))
		Expect(run("php", "/opt/clients/check.php")).To(Equal(clientResults))

		if settings.RefuseBinaryProtocol {
			// That is libmemcached's name for a status that it does not know. Without a reply, it would report a timeout.
			Expect(run("python3", "/opt/clients/check.py", "pylibmc-binary")).To(ContainSubstring("unknown read failure"))
		}
	})

	// This library cannot send noreply.
	It("serves the client gomemcache", func() {
		client := memcache.New("127.0.0.1:11211")
		client.Timeout = 20 * time.Second
		client.DialContext = func(context.Context, string, string) (net.Conn, error) { return box.Dial(cartsEndpoint) }
		DeferCleanup(client.Close)
		Expect(client.Ping()).To(Succeed())

		var keys []string
		for number := range 20 {
			keys = append(keys, fmt.Sprint("go-", number))
			Expect(client.Set(&memcache.Item{Key: keys[number], Value: []byte("one")})).To(Succeed())
		}
		Expect(client.GetMulti(append([]string{"absent"}, keys...))).To(HaveLen(20))

		item, err := client.Get(keys[0])
		Expect(err).NotTo(HaveOccurred())
		Expect(item.Value).To(BeEquivalentTo("one"))
		Expect(client.CompareAndSwap(item)).To(Succeed())
		Expect(client.CompareAndSwap(item)).To(MatchError(memcache.ErrCASConflict))

		Expect(client.Delete(keys[0])).To(Succeed())
		Expect(client.Get(keys[0])).Error().To(MatchError(memcache.ErrCacheMiss))
	})
}
