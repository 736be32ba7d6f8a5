package route_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("ParseShorthand", func() {
	DescribeTable("reads", func(text string, want route.Handle) { Expect(route.ParseShorthand(text)).To(Equal(&want)) },
		Entry(nil, "NullRoute", route.Handle{Type: route.NullRoute}),
		Entry(nil, "ErrorRoute", route.Handle{Type: route.ErrorRoute}),
		Entry(nil, "ErrorRoute|closed|for now", route.Handle{Type: route.ErrorRoute, Message: "closed|for now"}),
		Entry(nil, "PoolRoute|a", route.Handle{Type: route.PoolRoute, Pool: "a"}),
		Entry(nil, "AllSyncRoute|Pool|a", route.Handle{Type: "AllSyncRoute", Children: &route.Handle{Type: route.PoolList, Pool: "a"}}),
		Entry(nil, "FailoverRoute|HashRoute|PoolRoute|a", route.Handle{
			Type: "FailoverRoute", Children: &route.Handle{Type: "HashRoute", Children: &route.Handle{Type: route.PoolRoute, Pool: "a"}},
		}),
	)

	DescribeTable("refuses", func(text, want string) {
		Expect(route.ParseShorthand(text)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "", "a route type is missing"),
		Entry(nil, "AllSyncRoute||a", "a route type is missing"),
		Entry(nil, "default", `"default" is not a route type`),
		Entry(nil, "poolroute|a", `did you mean "PoolRoute"?`),
		Entry(nil, "PoolRoute |a", `did you mean "PoolRoute"?`),
		Entry(nil, "AllSync|Pool|a", `did you mean "AllSyncRoute"?`),
		Entry(nil, "PoolRoute|", "PoolRoute needs a pool"),
		Entry(nil, "AllSyncRoute", "AllSyncRoute needs children"),
		Entry(nil, "NullRoute|a", "takes no argument"),
		Entry(nil, "RandomRoute|WarmUpRoute|a", "WarmUpRoute needs named fields"),
	)

	It("prints whatever it accepts so that it reads back the same", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		words := []string{"Pool", "PoolRoute", "ErrorRoute", "NullRoute", "AllSyncRoute", "LatestRoute", "WarmUpRoute", "a", `"`, " ", ""}
		accepted := 0
		for range 5000 {
			parts := make([]string, 1+random.IntN(5))
			for i := range parts {
				parts[i] = words[random.IntN(len(words))]
			}
			text := strings.Join(parts, "|")
			if handle, err := route.ParseShorthand(text); err == nil {
				accepted++
				Expect(route.ParseShorthand(handle.String())).To(Equal(handle), text)
				Expect(text).To(HavePrefix(handle.String()))
			}
		}
		Expect(accepted).To(BeNumerically("~", 1500, 1000))
	})
})

var _ = Describe("Parse", func() {
	parse := func(text, pool string, servers ...string) (route.Config, error) {
		return route.Parse(&v1alpha1.McrouterSpec{Route: text, Pools: map[string]v1alpha1.Pool{pool: {Servers: servers}}})
	}

	DescribeTable("reads a server",
		func(text string, want route.Server) {
			config, err := parse("AllSyncRoute|Pool|a", "a", text)
			Expect(err).NotTo(HaveOccurred())
			Expect(config.Servers()).To(ConsistOf(want))
			Expect(want.String()).To(Equal(text))
		},
		Entry(nil, "cache-0.cache:11211", route.Server{Host: "cache-0.cache", Port: 11211}),
		Entry(nil, "cache.example.:1", route.Server{Host: "cache.example.", Port: 1}),
		Entry(nil, "192.0.2.1:65535:ascii", route.Server{Host: "192.0.2.1", Port: 65535, Protocol: "ascii"}),
		Entry(nil, "[2001:db8::1]:11211:caret:ssl", route.Server{Host: "2001:db8::1", Port: 11211, Protocol: "caret", Security: "ssl"}),
	)

	DescribeTable("refuses a server, naming its place",
		func(text, want string) {
			Expect(parse("PoolRoute|a", "a", "fine:1", text)).Error().To(MatchError(And(HavePrefix("spec.pools[a].servers[1]"), ContainSubstring(want))))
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
		Entry("a name too long for the proxy", strings.Repeat("a.", 127)+"a:1", "host name"),
		Entry(nil, "[1.2.3.4]:1", "IPv6"),
	)

	DescribeTable("refuses",
		func(text, pool string, servers []string, want string) {
			Expect(parse(text, pool, servers...)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("an unknown pool", "AllSyncRoute|Pool|b", "a", []string{"h:1"}, `pool "b" is not in spec.pools`),
		Entry("an empty pool", "NullRoute", "a", nil, "spec.pools[a].servers is empty"),
		Entry("a quote in a name", "PoolRoute|it's", "it's", []string{"h:1"}, `the name "it's"`),
		Entry("a list where one route is needed", "Pool|a", "a", []string{"h:1", "h:2"}, `did you mean "PoolRoute|a"?`),
	)
})
