package engine_test

import (
	"bufio"
	"cmp"
	"crypto/md5"
	"fmt"
	"io"
	"net"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// startFakeMcrouter answers one request on each connection from replies, and returns its address. The replies follow
// mcrouter's source code, because there is no package of the real program to test against.
func startFakeMcrouter(replies map[string]string) string {
	listener := listenOnLoopback()
	go acceptAll(listener, func(conn net.Conn) {
		defer conn.Close()
		request := bufio.NewScanner(conn)
		for request.Scan() {
			_, _ = io.WriteString(conn, replies[request.Text()])
		}
	})
	return listener.Addr().String()
}

// haveConfigJSON matches an engine.Rendered by its config.json.
func haveConfigJSON(want string) OmegaMatcher {
	return HaveField("Files", HaveKeyWithValue("config.json", MatchJSON(want)))
}

var _ = Describe("Engine mcrouter", func() {
	DescribeTable("passes a configuration on as plain JSON, with the servers of a Memcached listed",
		func(fields, wantFields string) {
			config := parseConfig(`{"pools": {"a": {"memcached": "carts", /* why */ "qos": 1,}}, ` + fields + "} // end")
			want := `{"pools": {"a": {"servers": ["zero:1", "one:1"], "qos": 1}}, ` + cmp.Or(wantFields, fields) + "}"
			Expect(mcrouter.Render(config)).To(haveConfigJSON(want))
			Expect(config.Servers()).To(HaveLen(2))
		},
		Entry("with unknown fields", `"route": {"type": "PoolRoute", "pool": "a", "rates": {"sets_rate": 1.5}}`, ""),
		Entry("with its macros expanded",
			`"macros": {"m": {"type": "macroDef", "params": ["p"], "result": "PoolRoute|%p%"}}, "route": "@m(a)"`,
			`"route": "PoolRoute|a"`),
		Entry("with nothing that mcrouter would expand again",
			`"route": "PoolRoute|a", "note": {"type": "merge", "params": ["\\@", "import(", "\\%x\\%)"]}`,
			`"route": "PoolRoute|a", "note": "\\@import(\\%x\\%)"`),
	)

	DescribeTable("refuses what only the proxy supports",
		func(spec v1alpha1.McrouterSpec, want string) {
			program := engine.For(v1alpha1.EngineMcrouter, &spec)
			Expect(program.Render(parseSpec(spec))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("a Replicated cache",
			v1alpha1.McrouterSpec{Route: "PoolRoute|a", Pools: map[string]v1alpha1.Pool{"a": {Memcached: "replicated"}}},
			"mode Replicated"),
		Entry("TLS",
			v1alpha1.McrouterSpec{Route: "NullRoute", TLS: &v1alpha1.CacheTLS{}},
			"spec.tls: needs engine memcached-proxy"),
		Entry("a name that is used before its definition",
			v1alpha1.McrouterSpec{Config: `{"route": "a", "named_handles": [
			{"name": "a", "type": "AllSyncRoute", "children": "b"}, {"name": "b", "type": "NullRoute"}]}`},
			"line 2, column 54"),
	)

	It("renders spec.pools and spec.route, with the digest that mcrouter computes for the file", func() {
		rendered, err := mcrouter.Render(parseRoute("AllSyncRoute|Pool|a", "b:1", "[::1]:2:ascii:ssl"))
		Expect(err).NotTo(HaveOccurred())

		Expect(rendered.Files).To(HaveLen(1))
		Expect(rendered).To(haveConfigJSON(
			`{"pools": {"a": {"servers": ["b:1", "[::1]:2:ascii:ssl"]}}, "route": "AllSyncRoute|Pool|a"}`))
		sum := md5.Sum([]byte(rendered.Files["config.json"]))
		Expect(rendered.Digest).To(Equal(fmt.Sprintf("%x", sum)))
	})

	It("keeps the quotes in an error's message as text", func() {
		config := parseRoute(`ErrorRoute|it's "closed"`, "h:1")
		Expect(mcrouter.Render(config)).To(haveConfigJSON(
			`{"pools": {"a": {"servers": ["h:1"]}}, "route": "ErrorRoute|it's \"closed\""}`))
	})

	DescribeTable("refuses a message that its preprocessor or the protocol would act on",
		func(message string) {
			config := parseRoute("ErrorRoute|"+message, "h:1")
			Expect(mcrouter.Render(config)).Error().To(MatchError(ContainSubstring("would not take")))
		},
		Entry("a macro call", "@import(file)"),
		Entry("a macro parameter", "%name%"),
		Entry("an escape", `a\b`),
		Entry("a line break", "a\r\nEND"),
	)

	It("reports its digest, and the servers to which it has stopped sending requests", func() {
		address := startFakeMcrouter(map[string]string{
			"get __mcrouter__.config_md5_digest": "VALUE __mcrouter__.config_md5_digest 0 4\r\nabcd\r\nEND\r\n",
			"stats suspect_servers": "STAT a:1 status:down num_failures:1\r\n" +
				"STAT b:11 status:tko num_failures:3\r\nEND\r\n",
		})
		servers := parseRoute("PoolRoute|a", "a:1", "b:1", "b:11").Servers()

		report, err := mcrouter.Observe(ctx, memcached.Server{Address: address}, servers)
		Expect(err).NotTo(HaveOccurred())
		Expect(report).To(Equal(engine.Report{Digest: "abcd", Down: []string{"b:11"}}))
	})
})
