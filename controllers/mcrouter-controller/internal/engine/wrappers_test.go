package engine_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

var _ = Describe("The route", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	DescribeTable("MigrateRoute",
		func(hoursSinceStart float64, afterSet, afterDelete string) {
			start := time.Now().Add(-time.Duration(hoursSinceStart * float64(time.Hour))).Unix()
			router := f.startRoute(
				fmt.Sprintf(`{"type": "MigrateRoute", "from": "Pool|a", "to": "Pool|b", "start_time": %d}`, start))
			f.a.set("k", "o")
			f.b.set("k", "o")

			Expect(router.set("k", "n")).To(Equal("STORED"))
			Expect(f.values("k")).To(Equal(afterSet))
			Expect(router.send("delete k")).To(Equal("DELETED"))
			Expect(f.values("k")).To(Equal(afterDelete))
		},
		Entry("uses only the old route before its start", -0.5, "n,o,", ",o,"),
		Entry("deletes from both in the first interval", 0.5, "n,o,", ",,"),
		Entry("uses only the new route after the second", 2.5, "o,n,", "o,,"),
	)

	It("HostIdRoute sends all requests of a router to one child", func() {
		keys := numberedKeys(20)
		f.startRoute(`"HostIdRoute|Pool|abc"`).setAll(keys)
		Expect([]int{f.a.countHits(keys), f.b.countHits(keys), f.c.countHits(keys)}).To(ConsistOf(20, 0, 0))
	})

	DescribeTable("ModifyKeyRoute stores under another key, and answers with the client's",
		func(fields, key, stored string) {
			router := f.startRoute(`{"type": "ModifyKeyRoute", "target": "PoolRoute|keeping", ` + fields + `}`)
			Expect(router.set(key, "1")).To(Equal("STORED"))
			Expect(f.c.get(stored)).To(Equal("1"))

			Expect(router.send("incr "+key+" 1", "get none "+key+" none", "mg "+key+" k v")).
				To(Equal(fmt.Sprintf("2 / VALUE %s 0 1 / 2 / END / VA 1 k%[1]s / 2", key)))
			f.c.set(stored, "text")
			Expect(router.send("incr " + key + " 1")).To(ContainSubstring("non-numeric"))
		},
		Entry(nil, `"ensure_key_prefix": "app:"`, "k", "app:k"),
		Entry(nil, `"ensure_key_prefix": "app:", "set_key_suffix": ":2"`, "app:k", "app:k:2"),
		Entry(nil, `"ensure_key_prefix": "ab", "modify_inplace": true`, "xyz", "abz"),
		Entry(nil, `"ensure_key_prefix": "new:", "replace_key_prefix": "old:"`, "old:k", "new:k"),
		Entry(nil, `"set_routing_prefix": "/a/b/", "ensure_key_prefix": "p"`, "/c/d/k", "/a/b/pk"),
		Entry(nil, `"set_routing_prefix": ""`, "/c/d/k", "k"),
	)

	It("ModifyKeyRoute refuses a key that it would make too long, and harms no other request", func() {
		router := f.startRoute(`{"type": "ModifyKeyRoute", "target": "PoolRoute|a", "ensure_key_prefix": "app:"}`)
		long := strings.Repeat("k", 250)
		Expect(router.send("get "+long, "incr "+long+" 1", "get k")).
			To(MatchRegexp(`^(CLIENT_ERROR [^/]* too long[^/]* / ){2}END$`))
	})

	It("removes a routing prefix for only those of its pools that do not keep it", func() {
		router := f.startConfig(`"routes": {"/././": ` + routeOver("AllSyncRoute", "a", "keeping") + `}`)
		Expect(router.set("/././k", "1")).To(Equal("STORED"))
		Expect(router.send("incr /././k 1", "get /././k")).To(Equal("2 / VALUE /././k 0 1 / 2 / END"))
		Expect(f.values("k")).To(Equal("2,,"))
		Expect(f.values("/././k")).To(Equal(",,2"))
	})

	It("with shadows copies the requests of some positions and keys, whatever becomes of the copies", func() {
		shadow := newBackend()
		router := f.startRoute(`{"type": "PoolRoute", "pool": "abc", "shadows": [
			{"target": {"type": "PoolRoute", "pool": {"name": "s", "servers": ["` + shadow.address + `"]}},
			 "index_range": [1, 3], "key_fraction_range": [0, 0.5]},
			{"target": "PoolRoute|dead", "index_range": [0, 3], "key_fraction_range": [0, 1]}]}`)
		keys := numberedKeys(200)
		router.setAll(keys)

		var shadowed []string
		for _, key := range keys {
			if keyhash.Ch3(key, 3) > 0 && keyhash.Fingerprint(key) < 1<<31 {
				shadowed = append(shadowed, key)
			}
		}
		Eventually(shadow.countHits).WithArguments(shadowed).Should(Equal(len(shadowed)))
		Expect(shadow.countHits(keys)).To(Equal(len(shadowed)))
		Expect(router.countHits(keys)).To(Equal(len(keys)))
	})

	It("ShadowRoute answers without waiting for a shadow of listed keys", func() {
		router := f.startRoute(`{"type": "ShadowRoute", "children": "Pool|a",
			"shadows": [{"target": "Pool|b", "keys_to_shadow": ["hot"]}]}`)
		resume := f.b.pause()
		router.setAll([]string{"cold", "hot"})

		resume()
		Eventually(f.values).WithArguments("hot").Should(Equal("x,x,"))
		Expect(f.values("cold")).To(Equal("x,,"))
	})

	It("LatencyInjectionRoute delays a request", func() {
		router := f.startRoute(`{"type": "LatencyInjectionRoute", "child": "Pool|a",
			"before_latency_ms": 100, "after_latency_ms": 100}`)
		start := time.Now()
		Expect(router.set("k", "x")).To(Equal("STORED"))
		Expect(time.Since(start)).To(BeNumerically(">", 180*time.Millisecond))
	})

	DescribeTable("without servers or children answers as mcrouter's does",
		func(routeJSON, want string) {
			Expect(f.startRoute(routeJSON).set("k", "x")).To(Equal(want))
		},
		Entry(nil, `{"type": "PoolRoute", "pool": {"name": "e", "servers": []}}`, "SERVER_ERROR the pool has no servers"),
		Entry(nil, `{"type": "PoolRoute", "pool": {"name": "e", "servers": [], "error_on_empty": false}}`, "NOT_STORED"),
		Entry(nil, `{"type": "AllSyncRoute", "children": {"type": "Pool", "name": "e", "servers": []}}`, "NOT_STORED"),
		Entry(nil, `{"type": "PoolRoute", "pool": {"name": "e", "servers": [{"type": "ErrorRoute", "response": "gone"}]}}`,
			"SERVER_ERROR gone"),
		Entry(nil, `"DevNullRoute"`, "NOT_STORED"),
	)
})

var _ = Describe("Failover", func() {
	var f fixture
	BeforeEach(func() { f = newFixture() })

	failover := func(first, fields string) string {
		return `{"type": "FailoverRoute", "children": [` + first + `, "ErrorRoute|second"], ` + fields + `}`
	}
	const failedOver = "SERVER_ERROR second"
	tooLarge := strings.Repeat("x", 5<<20)

	DescribeTable("follows failover_errors",
		func(first, errors, value string, wantFailover bool) {
			reply := f.startRoute(failover(first, `"failover_errors": `+errors)).set("k", value)
			Expect(reply).To(HavePrefix("SERVER_ERROR"))
			hasFailedOver := reply == failedOver
			Expect(hasFailedOver).To(Equal(wantFailover), reply)
		},
		Entry("for a dead server", `"Pool|dead"`, `["tko", "connect_error"]`, "x", true),
		Entry("for a dead server that is not listed", `"Pool|dead"`, `["remote_error"]`, "x", false),
		Entry("for a server's error", `"Pool|a"`, `["remote_error"]`, tooLarge, true),
		Entry("for a server's error that is not listed", `"Pool|a"`, `["timeout"]`, tooLarge, false),
		Entry("for an ErrorRoute", `{"type": "ErrorRoute", "result": "mc_res_busy"}`, `["busy"]`, "x", true),
		Entry("for an ErrorRoute that is not listed", `"ErrorRoute"`, `["busy"]`, "x", false),
		Entry("for updates", `"Pool|dead"`, `{"updates": []}`, "x", false),
		Entry("for updates when only gets are listed", `"Pool|dead"`, `{"gets": []}`, "x", true),
	)

	It("lets only a burst, and then a share, of the requests fail over", func() {
		router := f.startRoute(failover(`"ErrorRoute"`, `"failover_limit": {"rate": 0.25, "burst": 10}`))
		replies := ""
		for range 100 {
			replies += router.get("k")
		}
		Expect(strings.Count(replies, failedOver)).To(BeNumerically("~", 10+25, 1))
	})

	It("counts a timeout against the limit, but not a server that is down", func() {
		const limit = `"failover_limit": {"rate": 0, "burst": 1}`
		slow := fmt.Sprintf(`{"type": "PoolRoute", "pool": {"name": "slow", "servers": [%q], "server_timeout": 40}}`,
			f.a.relayAddress)
		router := f.startRoute(failover(slow, limit))
		f.a.pause()
		Expect(router.get("k")).To(ContainSubstring(failedOver))
		Expect(router.get("k")).To(ContainSubstring("backend failure"))

		router = f.startRoute(failover(`"Pool|dead"`, limit))
		Eventually(router.get).WithArguments("k").MustPassRepeatedly(5).Should(ContainSubstring(failedOver))
	})

	It("does not count a server that is down as a try", func() {
		router := f.startRoute(`{"type": "FailoverRoute", "children": ["Pool|dead", "ErrorRoute|second", "Pool|a"],
			"failover_policy": {"type": "InOrderPolicy", "max_tries": 1}}`)
		Eventually(router.set).WithArguments("k", "x").Should(Equal(failedOver))
	})

	It("tries the child with the fewest failures second", func() {
		router := f.startRoute(`{"type": "FailoverRoute", "children": ["Pool|dead", "ErrorRoute|second", "Pool|a"],
			"failover_policy": {"type": "LeastFailuresPolicy", "max_tries": 2}}`)
		Expect(router.set("k", "x")).To(Equal(failedOver))
		Expect(router.set("k", "x")).To(Equal("STORED"))
	})

	It("of a LoadBalancerRoute reaches the one child that works", func() {
		router := f.startRoute(`{"type": "LoadBalancerRoute", "failover_count": 3,
			"children": ["Pool|dead", "Pool|a", "ErrorRoute"]}`)
		router.setAll(numberedKeys(30))
		Expect(f.a.countHits(numberedKeys(30))).To(Equal(30))
	})
})

var _ = Describe("A big value", func() {
	var (
		f      fixture
		router client
	)
	value := strings.Repeat("0123456789", 350)
	BeforeEach(func() {
		f = newFixture()
		spec := v1alpha1.McrouterSpec{Config: f.configWith(`"route": "PoolRoute|a"`)}
		spec.BigValueSplitThreshold = 1024
		router = startRouterWith(engine.For(v1alpha1.EngineMemcachedProxy, &spec), spec)
	})

	// suffixOf returns the suffix of the pieces of a key.
	suffixOf := func(key string) string {
		return strings.Split(f.a.get(key), "-")[2]
	}

	It("is stored in mcrouter's format, and read back whole with its flags", func() {
		Expect(router.send("set k 5 100 3500", value)).To(Equal("STORED"))

		Expect(f.a.send("get k")).To(MatchRegexp(`^VALUE k 32773 \d+ / 1-4-\d+ / END$`))
		Expect(f.a.get("k:3:" + suffixOf("k"))).To(Equal(value[3072:]))
		Expect(f.a.ttl("k:0:" + suffixOf("k"))).To(beTTLOf(100))

		Expect(router.send("get none k k")).To(Equal("VALUE k 5 3500 / " + value + " / VALUE k 5 3500 / " + value + " / END"))
		Expect(router.send("mg k s v O1", "mg k f v")).To(Equal("VA 3500 s3500 O1 / " + value + " / VA 3500 f5 / " + value))
		Expect(router.send("mg k s", "mg k f s", "mg none s")).To(Equal("HD s3500 / HD f5 s3500 / EN"))
	})

	It("is read as mcrouter wrote it", func() {
		f.a.send("set k:0:77 0 0 2", "ab", "set k:1:77 0 0 1", "c", "set k 32768 0 6", "1-2-77")
		Expect(router.send("get k")).To(Equal("VALUE k 0 3 / abc / END"))
	})

	It("follows add, cas, ms and delete", func() {
		Expect(router.send("ms k 3500 F2", value, "add k 0 0 3500", value)).To(Equal("HD / NOT_STORED"))
		token := router.casToken("k")
		Expect(router.send("cas k 0 0 2000 "+token, value[:2000], "cas k 0 0 3500 "+token, value)).
			To(Equal("STORED / EXISTS"))
		Expect(router.get("k")).To(Equal(value[:2000]))
		Expect(router.send("delete k", "get k")).To(Equal("DELETED / END"))
	})

	It("is a miss once a piece is gone, or its index has been appended to", func() {
		router.set("evicted", value)
		f.a.send("delete evicted:2:" + suffixOf("evicted"))
		router.set("appended", value)
		router.send("append appended 0 0 1", "x")

		Expect(router.send("get evicted appended", "mg evicted v")).To(Equal("END / EN"))
	})

	It("is refused if it has too many pieces, or their keys would be too long", func() {
		Expect(router.set("k", strings.Repeat("x", 32*1024))).To(Equal("STORED"))
		Expect(router.set("k", strings.Repeat("x", 32*1024+1))).To(Equal("SERVER_ERROR object too large for cache"))
		Expect(router.get("k")).To(BeEmpty(), "the value that was to be replaced")
		Expect(router.set(strings.Repeat("k", 250), value)).To(ContainSubstring("at most 227 bytes"))
	})
})
