package controller

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// submit sends an Mcrouter to the API server. specFields are in YAML's flow style, without the braces.
func submit(name, specFields string) error {
	return cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("Mcrouter"), namespace, name, "{"+specFields+"}")
}

var _ = Describe("The Mcrouter CRD", func() {
	const pools = "pools: {a: {servers: ['192.0.2.1:11211', '[2001:db8::1]:65535:ascii:plain', 'a-0.a:1']}}"

	DescribeTable("accepts",
		func(specFields string) {
			Expect(submit("a", specFields)).To(Succeed())
		},
		Entry("the predecessor's fields", pools+", route: PoolRoute|a, nodeSelector: {a: b}, tolerations: [{key: a}]"),
		Entry("a message that looks like a pool", "pools: {}, route: ErrorRoute|Pool|b"),
		Entry("a route that needs no pool", "route: NullRoute"),
		Entry("a pool that names a cache", "pools: {a: {memcached: carts}}, route: PoolRoute|a, tls: {secretName: a.b}"),
		Entry("a configuration", `config: '{"route": "NullRoute"}', routePrefix: /a/b/`),
	)

	DescribeTable("refuses, and names the field",
		func(specFields, want string) {
			Expect(submit("a", specFields)).To(MatchError(ContainSubstring(want)))
		},
		Entry("an unknown pool", pools+", route: PoolRoute|b", "spec.route"),
		Entry("an unknown pool in a nested route",
			pools+", route: AllSyncRoute|Pool|b", "names a pool that is not in spec.pools"),
		Entry("an object as the route", pools+", route: {type: NullRoute}", "spec.route"),
		Entry("no route", pools, "spec.route"),
		Entry("a route with no pools", "route: PoolRoute|a", "names a pool that is not in spec.pools"),
		Entry("a route and a configuration",
			"route: NullRoute, config: '{}'", "exactly one of spec.route and spec.config"),
		Entry("pools and a configuration", pools+", config: '{}'", "spec.pools"),
		Entry("a configuration that is too long", "config: "+strings.Repeat("a", route.MaxBytes+1), "spec.config"),
		Entry("a pool with no fields", "pools: {a: {}}, route: PoolRoute|a", "exactly one of servers and memcached"),
		Entry("a pool with servers and a cache",
			"pools: {a: {memcached: b, servers: ['h:1']}}, route: PoolRoute|a", "spec.pools[a]"),
		Entry("a malformed prefix", "route: NullRoute, routePrefix: /a/", "spec.routePrefix"),
		Entry("TLS on mcrouter", "route: NullRoute, engine: mcrouter, tls: {secretName: a}", "spec.tls"),
		Entry("an empty pool", "pools: {a: {servers: []}}, route: PoolRoute|a", "spec.pools.a.servers"),
		Entry("no port", "pools: {a: {servers: [host]}}, route: PoolRoute|a", "spec.pools.a.servers[0]"),
		Entry("a port out of range", "pools: {a: {servers: ['h:65536']}}, route: PoolRoute|a", "spec.pools.a.servers[0]"),
		Entry("a quote in a host", `pools: {a: {servers: ["h':1"]}}, route: PoolRoute|a`, "spec.pools.a.servers[0]"),
		Entry("a quote in a pool's name", `pools: {"it's": {servers: ['h:1']}}, route: NullRoute`, "spec.pools"),
		Entry("no replicas", pools+", route: PoolRoute|a, replicas: 0", "spec.replicas"),
	)

	It("accepts only a name that can be part of a Service's name", func() {
		const specFields = pools + ", route: AllSyncRoute|Pool|a"

		Expect(submit(strings.Repeat("a", 54), specFields)).To(Succeed())
		Expect(submit(strings.Repeat("a", 55), specFields)).To(
			MatchError(ContainSubstring("metadata.name must have at most 54")))
		Expect(submit("a.b", specFields)).To(MatchError(ContainSubstring("metadata.name must not contain a dot")))
	})
})
