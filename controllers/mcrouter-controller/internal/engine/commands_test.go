package engine_test

import (
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// everyCommand is a sequence of requests that any route to healthy servers answers as one memcached does.
var everyCommand = [][]string{
	// Classic commands.
	{"get k"},
	{"set k 5 0 1", "1"},
	{"get k"},
	{"add k 0 0 1", "2"},
	{"add n 0 0 1", "2"},
	{"replace k 7 0 1", "3"},
	{"replace none 0 0 1", "3"},
	{"append k 0 0 1", "4"},
	{"prepend k 0 0 1", "5"},
	{"incr k 6"},
	{"decr k 1"},
	{"incr none 1"},
	{"touch k 50"},
	{"touch none 50"},
	{"get none k none n none"},
	{"gat 50 none k n"},
	{"gets none"},
	{"gats 50 none"},
	{"cas k 0 0 1 999999", "x"},
	{"cas none 0 0 1 1", "x"},

	// noreply.
	{"set q 0 0 1 noreply", "1"},
	{"incr q 1 noreply"},
	{"touch q 50 noreply"},
	{"get q"},
	{"delete q noreply"},
	{"delete q"},
	{"delete n"},

	// Meta commands.
	{"ms m 1 F3 T50", "7"},
	{"mg m v f k O9"},
	{"mg none v"},
	{"mg none v q"},
	{"mg m v q"},
	{"ms m 1 ME", "8"},
	{"ms m 1 q MA", "0"},
	{"ma m v"},
	{"ma m MD q"},
	{"ma fresh N50 J4 v"},
	{"ma fresh N50 J4 v"},
	{"mg m T50 v"},
	{"md m q"},
	{"md m"},

	// Lines that end in a bare line feed.
	{"set lf 0 0 1\nx"},
	{"delete lf noreply\nget lf"},

	// An empty value and a large one.
	{"set empty 0 0 0", ""},
	{"get empty"},
	{"set big 0 0 2000000", strings.Repeat("x", 2000000)},
	{"get big"},
}

// expectRepliesOfMemcached sends everyCommand to a router and to a plain server, and compares their replies.
func expectRepliesOfMemcached(router client) {
	GinkgoHelper()
	plain := newBackend()
	for _, lines := range everyCommand {
		Expect(router.send(lines...)).To(Equal(plain.send(lines...)), "%.40q", lines)
	}
}

var _ = Describe("A client of the proxy", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("gets the same reply to every command as from memcached",
		func(routeJSON string) {
			router := f.startRoute(routeJSON)
			expectRepliesOfMemcached(router)

			Expect(router.cas("k", router.casToken("k"), "z")).To(Equal("STORED"))
			Expect(router.get("k")).To(Equal("z"))
		},
		Entry("PoolRoute", shardedRoute),
		Entry("HashRoute", routeOver("HashRoute", "a", "b")),
		Entry("AllSyncRoute", `"AllSyncRoute|Pool|abc"`),
		Entry("AllFastestRoute", routeOver("AllFastestRoute", "dead", "a")),
		Entry("AllInitialRoute", `"AllInitialRoute|Pool|abc"`),
		Entry("AllMajorityRoute", `"AllMajorityRoute|Pool|abc"`),
		Entry("FailoverRoute", routeOver("FailoverRoute", "dead", "a")),
		Entry("MissFailoverRoute", `"MissFailoverRoute|Pool|abc"`),
		Entry("LatestRoute", routeOver("LatestRoute", "dead", "a")),
		Entry("RandomRoute", `"RandomRoute|Pool|a"`),
		Entry("ReplicatedRoute", replicatedRoute),
		Entry("FailoverWithExptimeRoute", `{"type": "FailoverWithExptimeRoute",
			"normal": "PoolRoute|dead", "failover": "PoolRoute|a", "failover_exptime": 40}`),
		Entry("OperationSelectorRoute", `{"type": "OperationSelectorRoute",
			"default_policy": "AllSyncRoute|Pool|abc", "operation_policies": {"get": "PoolRoute|b"}}`),
		Entry("PrefixSelectorRoute", `{"type": "PrefixSelectorRoute",
			"policies": {"k": "PoolRoute|a"}, "wildcard": "PoolRoute|b"}`),
		Entry("WarmUpRoute", `{"type": "WarmUpRoute", "cold": "PoolRoute|a", "warm": "PoolRoute|b"}`),
		Entry("L1L2CacheRoute", `{"type": "L1L2CacheRoute",
			"l1": "PoolRoute|a", "l2": "PoolRoute|b", "upgradingL1Exptime": 0}`),
		Entry("ModifyKeyRoute", `{"type": "ModifyKeyRoute", "target": "PoolRoute|abc", "ensure_key_prefix": "app:"}`),
		Entry("BigValueRoute", `{"type": "BigValueRoute", "target": "PoolRoute|abc",
			"split_threshold": 300000, "batch_size": 0, "hide_reply_flag": true}`),
		Entry("shadows", `{"type": "PoolRoute", "pool": "a", "shadows": [{"index_range": [0, 1],
			"key_fraction_range": [0, 1], "target": `+routeOver("FailoverRoute", "dead", "b")+`}]}`),
		Entry("nested routes", `{"type": "MissFailoverRoute",
			"children": [`+routeOver("FailoverRoute", "dead", "a")+`, "NullRoute"]}`),
	)

	DescribeTable("can be pymemcache",
		func(routeJSON string) {
			router := f.startRoute(routeJSON)
			python := kittest.Tool("pymemcache/bin/python")

			output, err := exec.CommandContext(ctx, python, "testdata/client.py", router.address).CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
			Expect(f.values("greeting")).To(ContainSubstring("hello"))
		},
		Entry("PoolRoute", shardedRoute),
		Entry("ReplicatedRoute", replicatedRoute),
		Entry("FailoverRoute", routeOver("FailoverRoute", "dead", "a")),
	)
})
