package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// doubling is a route that is small as written, and has 2^levels leaves.
func doubling(levels int) string {
	names := `"0": "NullRoute"`
	for level := range levels {
		names += fmt.Sprintf(`, "%d": {"type": "AllSyncRoute", "children": ["%d", "%[2]d"]}`, level+1, level)
	}
	return fmt.Sprintf(`"%d", "named_handles": {%s}`, levels, names)
}

var _ = Describe("Engine memcached-proxy", func() {
	DescribeTable("refuses with its place what it cannot honour, which mcrouter takes",
		func(pool, written, want string) {
			config := parseSpec(v1alpha1.McrouterSpec{Config: "{\n\"pools\": {\"a\": {" + pool + "}},\n\"route\": " + written + "}"})
			Expect(proxy.Render(config)).Error().To(MatchError(MatchRegexp(want)))
			Expect(mcrouter.Render(config)).Error().NotTo(HaveOccurred())
		},
		Entry(nil, `"servers": []`, `"AllSyncRoute|Pool|a"`, `line 2, column 28: pools\[a\].servers: .* an empty pool`),
		Entry(nil, `"servers": ["h:1"], "protocol": "caret"`, `"PoolRoute|a"`, `line 2.*protocol: .* the caret protocol`),
		Entry(nil, `"servers": ["h:1", "h:1:caret"]`, `"PoolRoute|a"`, `line 2.*servers\[1\]: .* the caret protocol`),
		Entry(nil, `"servers": ["h:1:ascii:ssl"]`, `"PoolRoute|a"`, `line 2.*needs spec.tls`),
		Entry(nil, `"servers": ["h:1"], "qos": {}`, `"PoolRoute|a"`, `line 2.*qos: .* this field`),
		Entry(nil, `"servers": [{"type": "NullRoute"}]`, `"PoolRoute|a"`, `line 2.* a route in place of a server`),
		Entry(nil, `"servers": ["h:1"]`, `"@sync(a)"`, `line 3.*route: .* macros`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "PoolRoute", "pool": "a", "hash": {"hash_func": "WeightedCh3", "weights": [1]}}`, `line 3.* weighted hashing[^\n]*$`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "PoolRoute", "pool": "a", "hash": "Crc32"}`, `line 3.*route.hash: .* Crc32`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "PoolRoute", "pool": "a", "shadows": []}`, `line 3.*route.shadows: .* this field`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "FailoverRoute", "children": "Pool|a", "failover_errors": []}`, `line 3.*route.failover_errors`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "AllSyncRoute", "children": []}`, `line 3.* no children`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "MigrateRoute", "from": "Pool|a", "to": "Pool|a", "start_time": 1}`, `line 3.*route.type: .* MigrateRoute`),
		Entry(nil, `"servers": ["h:1"]`, `"AllSyncRoute|HostIdRoute|Pool|a"`, `line 3.* HostIdRoute`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "OperationSelectorRoute", "operation_policies": {"lease-get": "Pool|a"}}`, `line 3.* the command lease-get`),
		Entry(nil, `"servers": ["h:1"]`, `{"type": "L1L2CacheRoute", "l1": "Pool|a", "l2": "Pool|a", "upgradingL1Exptime": 1, "ncacheUpdatePeriod": 1}`, `negative caching`),
		Entry(nil, `"servers": ["h:1"]`, `"ErrorRoute|a\r\nEND"`, `line 3.* one line`),
		Entry("a route that is huge once written out", `"servers": ["h:1"]`, doubling(30), `over 2048 routes`),
	)

	DescribeTable("refuses",
		func(config, want string) {
			Expect(proxy.Render(parseSpec(v1alpha1.McrouterSpec{Config: config}))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("routes with none for plain keys", `{"routes": {"/a/b/": "NullRoute"}}`, "set spec.routePrefix to one such as /a/b/"),
		Entry("one replica", `{"pools": {"a": {"servers": ["h:1"]}}, "route": "ReplicatedRoute|a"}`, "needs 2 to 5 servers"),
		Entry("pools that disagree on a prefix", `{"pools": {"a": {"servers": ["h:1"]}, "b": {"servers": ["h:2"], "keep_routing_prefix": true}},
			"routes": {"/././": {"type": "AllSyncRoute", "children": ["Pool|a", "Pool|b"]}}}`, "differ in keep_routing_prefix"),
	)

	It("refuses a routing prefix that it would ignore", func() {
		Expect(proxy.Render(parseSpec(v1alpha1.McrouterSpec{Route: "NullRoute", RoutePrefix: "/a/b/"}))).Error().To(MatchError(ContainSubstring("spec.routePrefix")))
	})

	It("does not mind what no request can reach", func() {
		Expect(proxy.Render(parseSpec(v1alpha1.McrouterSpec{
			Config: `{"pools": {"a": {"servers": [], "protocol": "caret"}}, "named_handles": {"n": "HostIdRoute|Pool|a"}, "route": "NullRoute"}`,
		}))).To(HaveField("Caveat", ""))
	})

	Context("as a real process", func() {
		var (
			dir    string
			r      rig
			held   client
			config route.Config
			digest string
		)
		publish := func(next route.Config) {
			rendered, err := proxy.Render(next)
			Expect(err).NotTo(HaveOccurred())
			// The script first: the kubelet swaps both at once, and this cannot.
			for _, name := range []string{"proxy.lua", "routes.lua"} {
				kittest.WriteFiles(dir, map[string]string{name: rendered.Files[name]})
			}
			config, digest = next, rendered.Digest
		}
		publishFirstRelease := func(servers ...string) {
			script, err := os.ReadFile("testdata/first-release.lua")
			Expect(err).NotTo(HaveOccurred())
			config, digest = parse("PoolRoute|a", servers...), "first"
			data := `return {digest = "first", route = {type = "PoolRoute", pool = "a"}, pools = {["a"] = {`
			for _, server := range servers {
				host, port, _ := net.SplitHostPort(server)
				data += fmt.Sprintf("{label = %q, host = %q, port = %q},", server, host, port)
			}
			kittest.WriteFiles(dir, map[string][]byte{"proxy.lua": script})
			kittest.WriteFiles(dir, map[string]string{"routes.lua": data + "}}}"})
		}
		observe := func() (engine.Report, error) {
			return proxy.Observe(ctx, memcached.Server{Address: held.address}, config.Servers())
		}
		awaitLoaded := func(down ...string) {
			GinkgoHelper()
			Eventually(observe).Should(Equal(engine.Report{Digest: digest, Down: down}))
		}
		run := func() {
			held = connect(start(append(proxy.Process(dir).Args, "-t", "1")...).Address)
			awaitLoaded()
		}
		fill := func() {
			GinkgoHelper()
			for _, key := range keys(100) {
				Expect(held.set(key, "x")).To(Equal("STORED"))
			}
		}
		hits := func() int { return strings.Count(held.say("get "+strings.Join(keys(100), " ")), "VALUE") }

		BeforeEach(func() { dir, r = GinkgoT().TempDir(), newRig() })

		It("reloads from the first release's files and back, moving no key and dropping no client", func() {
			publishFirstRelease(r.a.link, r.b.link, r.c.link)
			run()
			fill()
			held.set("/a/b/path", "x")
			for _, step := range []func(){
				func() { publish(parse("PoolRoute|a", r.a.link, r.b.link, r.c.link)) },
				func() { publishFirstRelease(r.a.link, r.b.link, r.c.link) },
				func() { publish(parse("PoolRoute|a", r.a.link, r.b.link, r.c.link)) },
			} {
				step()
				awaitLoaded()
				Expect(hits()).To(Equal(100))
				Expect(held.value("/a/b/path")).To(Equal("x"))
			}

			By("also to a route that has no pool")
			publish(parse("NullRoute", r.a.link))
			awaitLoaded()
			Expect(hits()).To(BeZero())
		})

		Context("that runs", func() {
			BeforeEach(func() {
				publish(parse("PoolRoute|a", r.a.link, r.b.link))
				run()
			})

			It("loads new pools and routes without dropping a client, and leaves other positions alone", func() {
				fill()
				first := strings.Count(r.a.say("get "+strings.Join(keys(100), " ")), "VALUE")
				publish(parse("PoolRoute|a", r.a.link, r.c.link))
				awaitLoaded()
				Expect(hits()).To(And(Equal(first), BeNumerically("~", 50, 20)))
				publish(parse("MissFailoverRoute|Pool|a", r.a.link, r.b.link))
				awaitLoaded()
				Expect(hits()).To(Equal(100))
			})

			It("reports a dead server, and uses it again when it is back", func() {
				r.b.cut(true)
				awaitLoaded(r.b.link)
				r.b.cut(false)
				awaitLoaded()
				fill()
			})

			DescribeTable("outlives a damaged file, and loads the next good one",
				func(damage func(routes string) map[string]string) {
					routes, err := os.ReadFile(filepath.Join(dir, "routes.lua"))
					Expect(err).NotTo(HaveOccurred())
					for _, name := range []string{"proxy.lua", "routes.lua"} {
						if text, damaged := damage(strings.Replace(string(routes), digest, "other", 1))[name]; damaged {
							kittest.WriteFiles(dir, map[string]string{name: text})
						}
					}
					Consistently(observe, "2200ms", "100ms").Should(HaveField("Digest", digest))
					fill()

					publish(parse("PoolRoute|a", r.c.link))
					awaitLoaded()
				},
				Entry("cut short", func(routes string) map[string]string { return map[string]string{"routes.lua": routes[:len(routes)/2]} }),
				Entry("missing", func(string) map[string]string {
					Expect(os.RemoveAll(filepath.Join(dir, "routes.lua"))).To(Succeed())
					return nil
				}),
				Entry("with an empty pool", func(string) map[string]string {
					return map[string]string{"routes.lua": `return {digest="x", nodes={{type="Pool", name="a"}}, pools={a={}}}`}
				}),
				Entry("with a server that has no port", func(routes string) map[string]string {
					return map[string]string{"routes.lua": strings.ReplaceAll(routes, `"port"`, `"p"`)}
				}),
				Entry("with a broken script", func(routes string) map[string]string {
					return map[string]string{"proxy.lua": "not Lua", "routes.lua": routes}
				}),
			)

			It("takes any bytes in a name as text, and a server listed twice", func() {
				random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
				name := []byte(`"]] os.exit() --\` + "\n\x001")
				for range 500 {
					name = append(name, byte(random.IntN(256)))
				}
				next := parse("PoolRoute|a", r.c.link, r.c.link)
				next.Pools["a"].Name = string(name)
				publish(next)
				awaitLoaded()
				fill()
				Expect(r.values("key0")).To(Equal(",,x"))
			})
		})
	})
})
