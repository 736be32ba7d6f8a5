package engine_test

import (
	"bufio"
	"crypto/md5"
	"fmt"
	"io"
	"net"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// mcrouterDouble answers admin requests as mcrouter's source says it does. There
// is no package of the real one to test against.
func mcrouterDouble(replies map[string]string) string {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if request := bufio.NewScanner(conn); request.Scan() {
				_, _ = io.WriteString(conn, replies[request.Text()])
			}
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

var _ = Describe("Engine mcrouter", func() {
	mcrouter := engine.For(v1alpha1.EngineMcrouter)

	It("renders pools and route alone, with the digest that mcrouter takes of the file", func() {
		rendered, err := mcrouter.Render(parse("AllSyncRoute|Pool|a", "b:1", "[::1]:2:ascii:ssl"))
		Expect(err).NotTo(HaveOccurred())
		Expect(rendered.Files).To(And(HaveLen(1), HaveKeyWithValue("config.json",
			MatchJSON(`{"pools": {"a": {"servers": ["b:1", "[::1]:2:ascii:ssl"]}}, "route": "AllSyncRoute|Pool|a"}`))))
		Expect(rendered.Digest).To(Equal(fmt.Sprintf("%x", md5.Sum([]byte(rendered.Files["config.json"])))))
	})

	It("keeps quotes in a message as text", func() {
		Expect(mcrouter.Render(parse(`ErrorRoute|it's "closed"`, "h:1"))).To(HaveField("Files", HaveKeyWithValue("config.json",
			MatchJSON(`{"pools": {"a": {"servers": ["h:1"]}}, "route": "ErrorRoute|it's \"closed\""}`))))
	})

	DescribeTable("refuses what its preprocessor or protocol would act on",
		func(message string) {
			Expect(mcrouter.Render(parse("ErrorRoute|"+message, "h:1"))).Error().To(MatchError(ContainSubstring("would not take")))
		},
		Entry(nil, "@import(file)"), Entry(nil, "%name%"), Entry(nil, `a\b`), Entry(nil, "a\r\nEND"),
	)

	It("reads the digest and the knocked-out servers", func() {
		address := mcrouterDouble(map[string]string{
			"get __mcrouter__.config_md5_digest": "VALUE __mcrouter__.config_md5_digest 0 4\r\nabcd\r\nEND\r\n",
			"stats suspect_servers":              "STAT a:1 status:down num_failures:1\r\nSTAT b:11 status:tko num_failures:3\r\nEND\r\n",
		})
		Expect(mcrouter.Observe(ctx, address, parse("PoolRoute|a", "a:1", "b:1", "b:11").Servers())).To(
			Equal(engine.Report{Digest: "abcd", Down: []string{"b:11"}}))
	})
})
