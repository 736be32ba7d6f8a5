package route_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// parseWithPool parses a spec that has a route and one pool.
func parseWithPool(shorthand, poolName string, pool v1alpha1.Pool) (route.Config, error) {
	spec := &v1alpha1.McrouterSpec{Route: shorthand, Pools: map[string]v1alpha1.Pool{poolName: pool}}
	return route.Parse(spec, route.Sources{Cache: fakeCache})
}

// parseRoute parses a spec that has a route, and servers as pool a.
func parseRoute(shorthand string, servers ...string) (route.Config, error) {
	return parseWithPool(shorthand, "a", v1alpha1.Pool{Servers: servers})
}

var _ = Describe("spec.route", func() {
	DescribeTable("is parsed",
		func(shorthand, want string) {
			Expect(treeOf(parseRoute(shorthand, "h:1", "h:2"))).To(Equal(want))
		},
		Entry(nil, "NullRoute", "Null()"),
		Entry(nil, "ErrorRoute", "Error()"),
		Entry(nil, "ErrorRoute|closed|now", "Error(closed|now)"),
		Entry(nil, "PoolRoute|a", "Pool(a)"),
		Entry(nil, "AllSyncRoute|Pool|a", "AllSync(a.0 a.1)"),
		Entry(nil, "AllSyncRoute|PoolRoute|a", "AllSync(Pool(a))"),
		Entry(nil, "FailoverRoute|HashRoute|Pool|a", "Failover(Hash(a.0 a.1))"),
		Entry(nil, "OperationSelectorRoute|PoolRoute|a", "Pool(a)"),
		Entry(nil, "HostIdRoute|Pool|a", "HostId(a.0 a.1)"),
	)

	DescribeTable("is refused",
		func(shorthand, want string) {
			Expect(parseRoute(shorthand, "h:1", "h:2")).Error().To(matchErrorAt("spec.route: ", want))
		},
		Entry(nil, "", "a route type is missing"),
		Entry(nil, "AllSyncRoute||a", "a route type is missing"),
		Entry(nil, "default", `"default" is not a route type`),
		Entry(nil, "a", `did you mean "PoolRoute|a"?`),
		Entry(nil, "poolroute|a", `did you mean "PoolRoute"?`),
		Entry(nil, "PoolRoute |a", `did you mean "PoolRoute"?`),
		Entry(nil, "AllSync|Pool|a", `did you mean "AllSyncRoute"?`),
		Entry(nil, "PoolRoute|", "PoolRoute needs a pool"),
		Entry(nil, "AllSyncRoute", "AllSyncRoute needs children"),
		Entry(nil, "NullRoute|a", "takes no argument"),
		Entry(nil, "RandomRoute|WarmUpRoute|a", "WarmUpRoute needs named fields"),
		Entry(nil, "AllSyncRoute|Pool|b", `pool "b" is not in spec.pools`),
		Entry(nil, "Pool|a", `did you mean "PoolRoute|a"?`),
	)
})

var _ = Describe("spec.pools", func() {
	DescribeTable("accepts a server",
		func(text, host string, port int) {
			config, err := parseRoute("AllSyncRoute|Pool|a", text)
			Expect(err).NotTo(HaveOccurred())
			Expect(config.Servers()).To(HaveLen(1))

			server := config.Servers()[0]
			Expect(server.Host).To(Equal(host))
			Expect(server.Port).To(BeEquivalentTo(port))
			Expect(server.String()).To(Equal(text))
		},
		Entry(nil, "cache-0.cache:11211", "cache-0.cache", 11211),
		Entry(nil, "cache.example.:1", "cache.example.", 1),
		Entry(nil, "192.0.2.1:65535:ascii", "192.0.2.1", 65535),
		Entry(nil, "[2001:db8::1]:11211:caret:ssl", "2001:db8::1", 11211),
	)

	DescribeTable("refuses a server, and gives its path",
		func(text, want string) {
			Expect(parseRoute("PoolRoute|a", "fine:1", text)).Error().To(matchErrorAt("spec.pools[a].servers[1]", want))
		},
		Entry(nil, "host", "is not host:port"),
		Entry(nil, "host:11211\n", "is not host:port"),
		Entry(nil, "::1:11211", "is not host:port"),
		Entry(nil, "host:1:binary", "is not host:port"),
		Entry(nil, "host:0", "port outside"),
		Entry(nil, "host:65536", "port outside"),
		Entry(nil, ":1", "host name"),
		Entry(nil, `ho"st:1`, "host name"),
		Entry(nil, "a..b:1", "host name"),
		Entry("a name that is too long for the proxy", strings.Repeat("a.", 127)+"a:1", "host name"),
		Entry(nil, "[1.2.3.4]:1", "IPv6"),
	)

	It("refuses an empty pool", func() {
		Expect(parseRoute("NullRoute")).Error().To(MatchError(ContainSubstring("spec.pools[a].servers: is empty")))
	})

	It("refuses a quote in a pool's name", func() {
		_, err := parseWithPool("PoolRoute|it's", "it's", v1alpha1.Pool{Servers: []string{"h:1"}})
		Expect(err).To(MatchError(ContainSubstring(`the name "it's"`)))
	})

	It("takes the servers and the mode of a Memcached that a pool names", func() {
		parseWithCache := func(shorthand, cacheName string) (route.Config, error) {
			return parseWithPool(shorthand, "a", v1alpha1.Pool{Memcached: cacheName})
		}

		Expect(treeOf(parseWithCache("AllSyncRoute|Pool|a", "carts"))).To(Equal("AllSync(a.0 a.1)"))
		Expect(treeOf(parseWithCache("PoolRoute|a", "replicated"))).To(Equal("Replicated(a)"))
		Expect(parseWithCache("AllSyncRoute|Pool|a", "replicated")).Error().To(
			MatchError(ContainSubstring("cannot be used one by one")))
		Expect(parseWithCache("PoolRoute|a", "missing")).Error().To(MatchError(errNoCache))
	})
})
