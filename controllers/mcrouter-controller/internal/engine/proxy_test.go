package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var ctx = context.Background()

func parse(text string, servers ...string) route.Config {
	GinkgoHelper()
	config, err := route.Parse(&v1alpha1.McrouterSpec{Route: text, Pools: map[string]v1alpha1.Pool{"a": {Servers: servers}}})
	Expect(err).NotTo(HaveOccurred())
	return config
}

var _ = Describe("Engine memcached-proxy", func() {
	proxy := engine.For(v1alpha1.EngineMemcachedProxy)

	DescribeTable("refuses by name what it cannot serve",
		func(text, server, want string) {
			Expect(proxy.Render(parse(text, server))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, "AllSyncRoute|Pool|a", "h:1", "cannot serve AllSyncRoute"),
		Entry(nil, "NullRoute", "h:1", "cannot serve NullRoute"),
		Entry(nil, "PoolRoute|a", "h:1:caret", "cannot reach h:1:caret"),
		Entry(nil, "PoolRoute|a", "h:1:ascii:ssl", "cannot reach h:1:ascii:ssl"),
	)

	Context("as a real process", func() {
		var (
			dir, router string
			shards      []*kittest.Server
			config      route.Config
			digest      string
			// held is one client connection, which must last for the whole spec.
			held *textproto.Conn
		)
		write := func(name, text string) {
			Expect(os.WriteFile(filepath.Join(dir, "next"), []byte(text), 0o600)).To(Succeed())
			Expect(os.Rename(filepath.Join(dir, "next"), filepath.Join(dir, name))).To(Succeed())
		}
		publish := func(next route.Config) {
			rendered, err := proxy.Render(next)
			Expect(err).NotTo(HaveOccurred())
			for name, text := range rendered.Files {
				write(name, text)
			}
			config, digest = next, rendered.Digest
		}
		observe := func() (engine.Report, error) { return proxy.Observe(ctx, router, config.Servers()) }
		awaitLoaded := func(down ...string) {
			GinkgoHelper()
			Eventually(observe, "20s", "50ms").Should(Equal(engine.Report{Digest: digest, Down: down}))
		}
		set := func(key string) string {
			GinkgoHelper()
			Expect(held.PrintfLine("set %s 0 0 1\r\nx", key)).To(Succeed())
			reply, err := held.ReadLine()
			Expect(err).NotTo(HaveOccurred())
			return reply
		}
		holders := func(key string) (positions []int) {
			for i, shard := range shards {
				if value, err := memcached.Query(ctx, shard.Address, "get "+key); err == nil && len(value) > 0 {
					positions = append(positions, i)
				}
			}
			return positions
		}
		// keyOn finds a key that the current pool places on a shard.
		keyOn := func(position int) string {
			for i := 0; ; i++ {
				key := fmt.Sprintf("%s-%d", digest, i)
				Expect(set(key)).To(Equal("STORED"))
				if holders(key)[0] == position {
					return key
				}
				Expect(i).To(BeNumerically("<", 100), "no key reaches shard %d", position)
			}
		}

		BeforeEach(func() {
			dir, router, shards = GinkgoT().TempDir(), kittest.FreeAddress(), nil
			for range 3 {
				shards = append(shards, kittest.StartMemcached(kittest.FreeAddress()))
			}
			publish(parse("PoolRoute|a", shards[0].Address, shards[1].Address))
			kittest.StartMemcached(router, proxy.Process(dir).Args...)
			awaitLoaded()

			conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", router)
			Expect(err).NotTo(HaveOccurred())
			Expect(conn.SetDeadline(time.Now().Add(2 * time.Minute))).To(Succeed())
			held = textproto.NewConn(conn)
			DeferCleanup(held.Close)
		})

		It("keeps one copy of each key, spread over the pool", func() {
			counts := map[int]int{}
			for i := range 200 {
				key := fmt.Sprint("key", i)
				Expect(set(key)).To(Equal("STORED"))
				Expect(memcached.Query(ctx, router, "get "+key)).To(ContainElement("x"))
				positions := holders(key)
				Expect(positions).To(HaveLen(1))
				counts[positions[0]]++
			}
			Expect(counts).To(And(HaveLen(2), HaveEach(BeNumerically(">", 70))))
		})

		It("hashes a key only up to |#|", func() {
			key := keyOn(1)
			for i := range 20 {
				tagged := fmt.Sprint(key, "|#|", i)
				set(tagged)
				Expect(holders(tagged)).To(ConsistOf(1))
			}
		})

		It("loads a new pool without dropping a client, and leaves other positions alone", func() {
			kept := keyOn(0)
			publish(parse("PoolRoute|a", shards[0].Address, shards[2].Address))
			awaitLoaded()
			keyOn(2)
			Expect(memcached.Query(ctx, router, "get "+kept)).To(ContainElement("x"))
		})

		It("reports a dead server, fails only its keys, and uses it again when it is back", func() {
			alive, lost := keyOn(0), keyOn(1)
			shards[1].Stop()
			awaitLoaded(shards[1].Address)
			Expect(set(lost)).To(HavePrefix("SERVER_ERROR"))
			Expect(set(alive)).To(Equal("STORED"))
			Expect(holders(lost)).To(BeEmpty(), "a key must not move to another shard")

			kittest.StartMemcached(shards[1].Address)
			awaitLoaded()
			Eventually(func() string { return set(lost) }, "20s").Should(Equal("STORED"))
		})

		DescribeTable("outlives a damaged file, and loads the next good one",
			func(damage func(routes string)) {
				routes, err := os.ReadFile(filepath.Join(dir, "routes.lua"))
				Expect(err).NotTo(HaveOccurred())
				damage(strings.Replace(string(routes), digest, "other", 1))
				Consistently(observe, "2200ms", "100ms").Should(HaveField("Digest", digest))
				Expect(set("key")).To(Equal("STORED"))

				publish(parse("PoolRoute|a", shards[2].Address))
				awaitLoaded()
			},
			Entry("cut short", func(routes string) { write("routes.lua", routes[:len(routes)/2]) }),
			Entry("missing", func(string) { Expect(os.Remove(filepath.Join(dir, "routes.lua"))).To(Succeed()) }),
			Entry("with an empty pool", func(string) { write("routes.lua", `return {digest="x", route={pool="a"}, pools={a={}}}`) }),
			Entry("with a server that has no port", func(routes string) { write("routes.lua", strings.ReplaceAll(routes, "port =", "p =")) }),
			Entry("with a broken script", func(routes string) {
				write("proxy.lua", "not Lua")
				write("routes.lua", routes)
			}),
		)

		It("takes any bytes in a name as text, and a server listed twice", func() {
			random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
			name := []byte(`"]] os.exit() --\` + "\n\x001")
			for range 500 {
				name = append(name, byte(random.IntN(256)))
			}
			server := parse("PoolRoute|a", shards[2].Address).Servers()[0]
			publish(route.Config{
				Route: &route.Handle{Type: route.PoolRoute, Pool: string(name)},
				Pools: map[string][]route.Server{string(name): {server, server}},
			})
			awaitLoaded()
			keyOn(2)
		})
	})
})
