package engine_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// layout is the first backends of a fixture, and a hashing.
type layout struct {
	servers int
	hashing v1alpha1.Hashing
}

// specFor returns a router that serves one layout, and mirrors another unless that has no servers.
func (f *fixture) specFor(served, mirrored layout) v1alpha1.McrouterSpec {
	addresses := []string{f.a.relayAddress, f.b.relayAddress, f.c.relayAddress}
	pool := v1alpha1.Pool{Servers: addresses[:served.servers]}
	if mirrored.servers > 0 {
		pool.Mirror = &v1alpha1.PoolMirror{Servers: addresses[:mirrored.servers], Hashing: mirrored.hashing}
	}

	spec := v1alpha1.McrouterSpec{Route: "PoolRoute|a", Pools: map[string]v1alpha1.Pool{"a": pool}}
	spec.Hashing = served.hashing
	return spec
}

var _ = Describe("A pool with a mirror", func() {
	two := layout{servers: 2, hashing: v1alpha1.HashingMcrouter}
	three := layout{servers: 3, hashing: v1alpha1.HashingMcrouter}
	threeByJump := layout{servers: 3, hashing: v1alpha1.HashingJump}

	var f fixture
	// moving is a key that goes to the third server when there is one.
	var moving string
	BeforeEach(func() {
		f = newFixture()
		for _, key := range numberedKeys(20) {
			if keyhash.Ch3(key, 3) == 2 {
				moving = key
			}
		}
	})

	DescribeTable("stores a key where the plain pool does, and leaves no older copy in the other layout",
		func(served, mirrored layout) {
			router := startRouter(f.specFor(served, mirrored))
			plain := startRouter(f.specFor(served, layout{}))
			other := startRouter(f.specFor(mirrored, layout{}))

			for _, key := range append(keysOfEveryLength(), "|#|rest") {
				Expect(other.set(key, "old")).To(Equal("STORED"))
				Expect(router.set(key, "new")).To(Equal("STORED"))
				Expect(plain.get(key)).To(Equal("new"), "%q", key)
				Expect(other.get(key)).To(BeElementOf("new", ""), "%q", key)
			}
		},
		Entry("while it grows", two, three),
		Entry("while it shrinks", three, two),
		Entry("while it leaves Jump", threeByJump, three),
		Entry("just after it has left Jump", three, threeByJump),
	)

	It("answers every command as memcached does", func() {
		expectRepliesOfMemcached(startRouter(f.specFor(two, three)))
	})

	DescribeTable("deletes the copy after whatever can change the item",
		func(wantCopy string, lines ...string) {
			router := startRouter(f.specFor(two, three))
			router.set(moving, "1")
			f.c.set(moving, "1")

			lines[0] = fmt.Sprintf(lines[0], moving)
			Expect(router.send(lines...)).NotTo(ContainSubstring("ERROR"))
			Expect(f.c.get(moving)).To(Equal(wantCopy))
		},
		Entry(nil, "", "delete %s noreply"),
		Entry(nil, "", "incr %s 1"),
		Entry(nil, "", "touch %s 5"),
		Entry(nil, "", "gat 5 %s"),
		Entry(nil, "", "md %s I q"),
		Entry(nil, "", "append %s 0 0 1", "2"),
		Entry(nil, "1", "get %s"),
		Entry(nil, "1", "add %s 0 0 1", "2"),
	)

	It("deletes a copy whose original is gone", func() {
		f.c.set(moving, "x")
		Expect(startRouter(f.specFor(two, three)).send("delete " + moving)).To(Equal("NOT_FOUND"))
		Expect(f.c.get(moving)).To(BeEmpty())
	})

	It("refuses a write whose copy it cannot delete, and serves neither the new value nor the old", func() {
		router := startRouter(f.specFor(two, three))
		router.set(moving, "old")
		f.c.disconnect()
		Expect(router.set(moving, "new")).To(ContainSubstring("SERVER_ERROR the key is moving"))
		Expect(router.get(moving)).To(BeEmpty())
	})

	It("refuses a write whose value was still arriving long after the mirror began", func() {
		dir := GinkgoT().TempDir()
		render := func(spec v1alpha1.McrouterSpec) string {
			rendered, err := proxy.Render(parseSpec(spec))
			Expect(err).NotTo(HaveOccurred())
			kittest.WriteFiles(dir, rendered.Files)
			return rendered.Digest
		}
		render(f.specFor(two, layout{}))
		address := startMemcached(append(proxy.Process(dir).Args, "-t", "1")...).Address
		slow := connect(address)
		slow.write("set " + moving + " 0 0 1\r\n")

		digest := render(f.specFor(two, three))
		Eventually(connect(address).send).WithArguments("me __flotilla__.digest").Should(Equal("ME " + digest))
		time.Sleep(1100 * time.Millisecond)
		Expect(slow.send("x")).To(HavePrefix("SERVER_ERROR keys began to move"))
		Expect(slow.set(moving, "x")).To(Equal("STORED"))
	})

	It("is refused under a route that places keys in its own way", func() {
		spec := f.specFor(two, three)
		spec.Route = "AllSyncRoute|Pool|a"
		Expect(proxy.Render(parseSpec(spec))).Error().To(MatchError(ContainSubstring("use only a plain PoolRoute")))
	})
})
