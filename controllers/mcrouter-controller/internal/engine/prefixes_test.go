package engine_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("A routing prefix", func() {
	const routes = `"routes": [
		{
			"aliases": ["/east/one/", "/east/fallback/"],
			"route": {"type": "PrefixSelectorRoute", "policies": {"x": "NullRoute"}, "wildcard": "PoolRoute|b"}
		},
		{"aliases": ["/west/one/"], "route": "PoolRoute|a"},
		{"aliases": ["/west/twin/"], "route": "PoolRoute|a"},
		{"aliases": ["/far/keep/"], "route": "PoolRoute|keeping"},
		{"aliases": ["/west/dead/"], "route": "PoolRoute|dead"}
	]`

	var (
		f      fixture
		router client
	)
	BeforeEach(func() {
		f = newFixture()
		router = startRouter(v1alpha1.McrouterSpec{RoutePrefix: "/west/one/", Config: f.configWith(routes)})
	})

	It("selects a route, and is removed from the key unless the pool keeps it", func() {
		for _, example := range []struct{ prefix, key, placement string }{
			{prefix: "", key: "1", placement: "x,,"},
			{prefix: "/west/twin/", key: "2", placement: "x,,"},
			{prefix: "/east/one/", key: "3", placement: ",x,"},
			{prefix: "/east/other/", key: "4", placement: ",x,"},
			{prefix: "/east/one/", key: "x", placement: ",,"},
		} {
			router.set(example.prefix+example.key, "x")
			Expect(f.values(example.key)).To(Equal(example.placement), example.prefix+example.key)
		}
		router.set("/far/keep/5", "x")
		Expect(f.values("/far/keep/5")).To(Equal(",,x"))

		Expect(router.get("/west/dead/k")).To(Equal(backendFailure))
		for _, key := range []string{"/north/one/k", "/north/*/k", "/east/one/"} {
			Expect(router.get(key)).To(HavePrefix("SERVER_ERROR no route"))
		}

		By("putting the prefix back in the reply, if memcached is recent enough")
		keyInReply := "3"
		if router.isExactVersion() {
			keyInReply = "/east/one/3"
		}
		want := fmt.Sprintf("VALUE %s 0 1 / x / VALUE /far/keep/5 0 1 / x / END / VA 1 k%[1]s / x", keyInReply)
		Expect(router.send("gat 0 /east/one/3 /east/one/none /far/keep/5", "mg /east/one/3 k v")).To(Equal(want))
	})

	It("with a wildcard reaches each matching route once, and the default route answers", func() {
		Expect(router.set("/*/*/k", "1")).To(Equal("STORED"))
		Eventually(f.values).WithArguments("k").Should(Equal("1,1,"))
		Eventually(f.c.get).WithArguments("/*/*/k").Should(Equal("1"))

		Expect(router.send(
			"incr /west/*/k 1",
			"incr /*/o*e/k 10",
			"incr /e*/*t/k 100",
		)).To(Equal("2 / 12 / SERVER_ERROR no route for this routing prefix and key"))
		Eventually(f.values).WithArguments("k").Should(Equal("12,11,"))
	})
})
