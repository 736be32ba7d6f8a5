package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const (
	scriptFile = "proxy.lua"
	dataFile   = "routes.lua"
)

var _ = Describe("A running proxy", func() {
	keys := numberedKeys(100)

	var (
		f   fixture
		dir string
		// router stays connected through every reload.
		router client
		// config and rendered are what was published last.
		config   route.Config
		rendered engine.Rendered
	)

	writeFile := func(name, text string) {
		kittest.WriteFiles(dir, map[string]string{name: text})
	}
	publish := func(next route.Config) {
		GinkgoHelper()
		var err error
		config = next
		rendered, err = proxy.Render(config)
		Expect(err).NotTo(HaveOccurred())

		// The kubelet replaces both files at once. Here the data comes last, because it triggers the reload.
		writeFile(scriptFile, rendered.Files[scriptFile])
		writeFile(dataFile, rendered.Files[dataFile])
	}
	// dataWithDigest returns the published data file with another digest, which makes the proxy try to reload.
	dataWithDigest := func(digest string) string {
		return strings.Replace(rendered.Files[dataFile], rendered.Digest, digest, 1)
	}
	observe := func() (engine.Report, error) {
		return proxy.Observe(ctx, memcached.Server{Address: router.address}, config.Servers())
	}
	beReport := func(digest string, downServers ...string) OmegaMatcher {
		return And(HaveField("Digest", digest), HaveField("Down", downServers), HaveField("Version", Not(BeEmpty())))
	}
	waitUntilLoaded := func(downServers ...string) {
		GinkgoHelper()
		Eventually(observe).Should(beReport(rendered.Digest, downServers...))
	}

	BeforeEach(func() {
		f = newFixture()
		dir = GinkgoT().TempDir()
		publish(parseRoute("PoolRoute|a", f.a.relayAddress, f.b.relayAddress))

		args := proxy.Process(dir).Args
		args = append(args, "-t", "1")
		router = connect(startMemcached(args...).Address)
		waitUntilLoaded()
	})

	It("loads another release's script and back, without moving a key or dropping a connection", func() {
		router.setAll(keys)
		router.set("/a/b/path", "x")
		serverConnections := f.a.stat("total_connections")
		expectNothingLost := func() {
			GinkgoHelper()
			Expect(router.countHits(keys)).To(Equal(len(keys)))
			Expect(router.get("/a/b/path")).To(Equal("x"))
			Expect(f.a.stat("total_connections")).To(Equal(serverConnections))
		}

		// Only the other script adds the suffix, so the digest shows that the script was replaced too.
		const digestInReply = `.. config.digest ..`
		otherScript := strings.Replace(rendered.Files[scriptFile], digestInReply, digestInReply+` "-script" ..`, 1)
		writeFile(scriptFile, otherScript)
		writeFile(dataFile, dataWithDigest("other"))
		Eventually(observe).Should(beReport("other-script"))
		expectNothingLost()

		publish(config)
		waitUntilLoaded()
		expectNothingLost()
	})

	It("loads the data that belongs to its script, if the files are replaced in the middle of a reload", func() {
		// Another release's data lacks a field. It arrives once the proxy has read the script, after the trial.
		foreignData := strings.Replace(dataWithDigest("foreign"), `"handles"`, `"other"`, 1)
		writeFile("foreign", foreignData)
		swap := fmt.Sprintf("\nif _ENV == _G then os.rename(%q, %q) os.remove(%q) end",
			filepath.Join(dir, "foreign"), filepath.Join(dir, dataFile), filepath.Join(dir, scriptFile))
		writeFile(scriptFile, rendered.Files[scriptFile]+swap)
		writeFile(dataFile, dataWithDigest("next"))

		Eventually(observe).Should(beReport("next"))
		Expect(os.ReadFile(filepath.Join(dir, dataFile))).To(BeEquivalentTo(foreignData))
		router.setAll(keys)
	})

	It("loads new pools and routes, and keeps the keys of the servers that stay in their position", func() {
		router.setAll(keys)
		keysOnA := f.a.countHits(keys)
		Expect(keysOnA).To(BeNumerically("~", 50, 20))

		publish(parseRoute("PoolRoute|a", f.a.relayAddress, f.c.relayAddress))
		waitUntilLoaded()
		Expect(router.countHits(keys)).To(Equal(keysOnA))

		publish(parseRoute("MissFailoverRoute|Pool|a", f.a.relayAddress, f.b.relayAddress))
		waitUntilLoaded()
		Expect(router.countHits(keys)).To(Equal(len(keys)))

		By("loading a route that has no pool")
		publish(parseRoute("NullRoute", f.a.relayAddress))
		waitUntilLoaded()
		Expect(router.countHits(keys)).To(BeZero())
	})

	It("reports a dead server, and uses it again when it is back", func() {
		f.b.disconnect()
		waitUntilLoaded(f.b.relayAddress)

		f.b.reconnect()
		waitUntilLoaded()
		router.setAll(keys)
	})

	DescribeTable("keeps its configuration when a file is damaged, and loads the next good one",
		func(damage func(data string)) {
			damage(dataWithDigest("other"))
			// The proxy looks at the files every second.
			Consistently(observe, "2200ms", "100ms").Should(HaveField("Digest", rendered.Digest))
			router.setAll(keys)

			publish(parseRoute("PoolRoute|a", f.c.relayAddress))
			waitUntilLoaded()
		},
		Entry("truncated data", func(data string) {
			writeFile(dataFile, data[:len(data)/2])
		}),
		Entry("missing data", func(string) {
			Expect(os.RemoveAll(filepath.Join(dir, dataFile))).To(Succeed())
		}),
		Entry("an empty pool", func(string) {
			writeFile(dataFile, `return {digest="x", nodes={{type="Pool", name="a"}}, pools={a={}}}`)
		}),
		Entry("a server with no port", func(data string) {
			writeFile(dataFile, strings.ReplaceAll(data, `"port"`, `"p"`))
		}),
		Entry("a broken script", func(data string) {
			writeFile(scriptFile, "not Lua")
			writeFile(dataFile, data)
		}),
	)

	It("takes any bytes in a pool's name as text, and accepts a server that is listed twice", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		name := []byte(`"]] os.exit() --\` + "\n\x001")
		for range 500 {
			name = append(name, byte(random.IntN(256)))
		}
		next := parseRoute("PoolRoute|a", f.c.relayAddress, f.c.relayAddress)
		next.Pools["a"].Name = string(name)

		publish(next)
		waitUntilLoaded()
		router.setAll(keys)
		Expect(f.values("key0")).To(Equal(",,x"))
	})
})
