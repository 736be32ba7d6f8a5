package controller

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("The Mcrouter CRD", func() {
	const pools = "pools: {a: {servers: ['192.0.2.1:11211', '[2001:db8::1]:65535:ascii:plain', 'a-0.a:1']}}"
	submit := func(name, spec string) error {
		return cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("Mcrouter"), namespace, name, "{"+spec+"}")
	}

	DescribeTable("accepts", func(name, spec string) { Expect(submit(name, spec)).To(Succeed()) },
		Entry("the predecessor's fields", "a", pools+", route: PoolRoute|a, nodeSelector: {a: b}, tolerations: [{key: a}]"),
		Entry("the longest name", strings.Repeat("a", 54), pools+", route: AllSyncRoute|Pool|a"),
		Entry("a message that looks like a pool", "a", "pools: {}, route: ErrorRoute|Pool|b"),
	)

	DescribeTable("refuses, naming the field",
		func(name, spec, field string) { Expect(submit(name, spec)).To(MatchError(ContainSubstring(field))) },
		Entry("an unknown pool", "a", pools+", route: PoolRoute|b", "spec.route"),
		Entry("an unknown pool further in", "a", pools+", route: AllSyncRoute|Pool|b", "names a pool that is not in spec.pools"),
		Entry("an object as route", "a", pools+", route: {type: NullRoute}", "spec.route"),
		Entry("no route", "a", pools, "spec.route"),
		Entry("an empty pool", "a", "pools: {a: {servers: []}}, route: PoolRoute|a", "spec.pools.a.servers"),
		Entry("no port", "a", "pools: {a: {servers: [host]}}, route: PoolRoute|a", "spec.pools.a.servers[0]"),
		Entry("a port out of range", "a", "pools: {a: {servers: ['h:65536']}}, route: PoolRoute|a", "spec.pools.a.servers[0]"),
		Entry("a quote in a host", "a", `pools: {a: {servers: ["h':1"]}}, route: PoolRoute|a`, "spec.pools.a.servers[0]"),
		Entry("a quote in a pool's name", "a", `pools: {"it's": {servers: ['h:1']}}, route: NullRoute`, "spec.pools"),
		Entry("no replicas", "a", pools+", route: PoolRoute|a, replicas: 0", "spec.replicas"),
		Entry("a long name", strings.Repeat("a", 55), pools+", route: PoolRoute|a", "metadata.name must have at most 54"),
		Entry("a dotted name", "a.b", pools+", route: PoolRoute|a", "metadata.name must not contain a dot"),
	)
})
