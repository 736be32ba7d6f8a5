package engine_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// doublingRoute returns a route, and the named handles that give it 2^levels leaves in a short text.
func doublingRoute(levels int) string {
	namedHandles := `"0": "NullRoute"`
	for level := range levels {
		namedHandles += fmt.Sprintf(`, "%d": {"type": "AllSyncRoute", "children": ["%d", "%[2]d"]}`, level+1, level)
	}
	return fmt.Sprintf(`"%d", "named_handles": {%s}`, levels, namedHandles)
}

// expectOnlyMcrouterRenders checks a configuration that has pool a on line 2, and its route on line 3.
func expectOnlyMcrouterRenders(poolFields, routeJSON, errorPattern string) {
	GinkgoHelper()
	config := parseConfig(fmt.Sprintf("{\n\"pools\": {\"a\": {%s}},\n\"route\": %s}", poolFields, routeJSON))
	Expect(proxy.Render(config)).Error().To(MatchError(MatchRegexp(errorPattern)))
	Expect(mcrouter.Render(config)).Error().NotTo(HaveOccurred())
}

var _ = Describe("Engine memcached-proxy", func() {
	DescribeTable("refuses a pool that only mcrouter supports, and gives its position",
		func(poolFields, errorPattern string) {
			expectOnlyMcrouterRenders(poolFields, `"PoolRoute|a"`, errorPattern)
		},
		Entry(nil, `"servers": ["h:1"], "protocol": "caret"`, `line 2.*protocol: .* the caret protocol`),
		Entry(nil, `"servers": ["h:1", "h:1:caret"]`, `line 2.*servers\[1\]: .* the caret protocol`),
		Entry(nil, `"servers": ["h:1:ascii:ssl"]`, `line 2.*needs spec.tls`),
		Entry(nil, `"servers": ["h:1"], "qos": {}`, `line 2.*qos: .* this field`),
	)

	DescribeTable("refuses a route that only mcrouter supports, and gives its position",
		func(routeJSON, errorPattern string) {
			expectOnlyMcrouterRenders(`"servers": ["h:1"]`, routeJSON, errorPattern)
		},
		Entry("another hash function",
			`{"type": "PoolRoute", "pool": "a", "hash": "WeightedCh4"}`,
			`line 3.*route.hash: .* WeightedCh4`),
		Entry("an unknown field of a PoolRoute",
			`{"type": "PoolRoute", "pool": "a", "shard_splits": {}}`,
			`line 3.*route.shard_splits: .* this field`),
		Entry("another failover policy",
			`{"type": "FailoverRoute", "children": "Pool|a", "failover_policy": {"type": "RendezvousPolicy"}}`,
			`line 3.*route.failover_policy`),
		Entry("another type as an object",
			`{"type": "RateLimitRoute", "target": "Pool|a"}`,
			`line 3.*route.type: .* RateLimitRoute`),
		Entry("another type in the shorthand",
			`"AllSyncRoute|LoggingRoute|Pool|a"`,
			`line 3.* LoggingRoute`),
		Entry("a policy for leases",
			`{"type": "OperationSelectorRoute", "operation_policies": {"lease-get": "Pool|a"}}`,
			`line 3.* the command lease-get`),
		Entry("negative caching",
			`{"type": "L1L2CacheRoute", "l1": "Pool|a", "l2": "Pool|a", "upgradingL1Exptime": 1, "ncacheUpdatePeriod": 1}`,
			`negative caching`),
		Entry("an error with a line break",
			`"ErrorRoute|a\r\nEND"`,
			`line 3.* one line`),
		Entry("a route that is huge once it is expanded",
			doublingRoute(30),
			`over 2048 routes`),
	)

	DescribeTable("refuses",
		func(config, want string) {
			Expect(proxy.Render(parseConfig(config))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("routes with none for keys that have no prefix",
			`{"routes": {"/a/b/": "NullRoute"}}`,
			"set spec.routePrefix to one such as /a/b/"),
		Entry("a single replica",
			`{"pools": {"a": {"servers": ["h:1"]}}, "route": "ReplicatedRoute|a"}`,
			"needs 2 to 5 servers"),
		Entry("a shadow that keeps the prefix which its pool does not",
			`{"pools": {"a": {"servers": ["h:1"]}, "b": {"servers": ["h:2"], "keep_routing_prefix": true}},
			"routes": {"/././": {"type": "PoolRoute", "pool": "a", "shadows": [{"target": "Pool|b"}]}}}`,
			"differ in keep_routing_prefix"),
	)

	It("refuses a routing prefix that it would ignore", func() {
		config := parseSpec(v1alpha1.McrouterSpec{Route: "NullRoute", RoutePrefix: "/a/b/"})
		Expect(proxy.Render(config)).Error().To(MatchError(ContainSubstring("spec.routePrefix")))
	})

	It("accepts unsupported pools and routes that no request can reach", func() {
		config := parseConfig(`{
			"pools": {"a": {"servers": [], "protocol": "caret"}},
			"named_handles": {"n": "LoggingRoute|Pool|a"},
			"route": "NullRoute"
		}`)
		Expect(proxy.Render(config)).To(HaveField("OldProxyCaveat", ""))
	})
})
