package engine_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const failure = "SERVER_ERROR backend failure"

var (
	ctx   = context.Background()
	proxy = engine.For(v1alpha1.EngineMemcachedProxy, &v1alpha1.McrouterSpec{})
)

var _ = BeforeSuite(func() {
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
})

func parseSpec(spec v1alpha1.McrouterSpec) route.Config {
	GinkgoHelper()
	config, err := route.Parse(&spec, func(name string) (route.Cache, error) {
		return route.Cache{Servers: []string{"zero:1", "one:1"}, Replicated: name == "replicated"}, nil
	})
	Expect(err).NotTo(HaveOccurred())
	return config
}

func parse(text string, servers ...string) route.Config {
	GinkgoHelper()
	return parseSpec(v1alpha1.McrouterSpec{Route: text, Pools: map[string]v1alpha1.Pool{"a": {Servers: servers}}})
}

// start runs memcached below the ephemeral ports, one of which a connection of these many
// could take before the server does.
func start(args ...string) *kittest.Server {
	GinkgoHelper()
	var address string
	Eventually(func() error {
		address = fmt.Sprint("127.0.0.1:", 12000+rand.IntN(8000))
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	}).Should(Succeed())
	server := kittest.StartMemcached(address, args...)
	DeferCleanup(server.Kill)
	return server
}

// client is one connection, which has to last for the whole spec.
type client struct {
	address string
	conn    net.Conn
	replies *bufio.Reader
}

func connect(address string) client {
	GinkgoHelper()
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	Expect(err).NotTo(HaveOccurred())
	Expect(conn.SetDeadline(time.Now().Add(2 * time.Minute))).To(Succeed())
	DeferCleanup(conn.Close)
	return client{address, conn, bufio.NewReader(conn)}
}

// say sends lines and returns all that they are answered with, joined by " / ". The
// no-op at the end shows up a reply that is missing or one too many.
func (c client) say(lines ...string) string {
	GinkgoHelper()
	Expect(io.WriteString(c.conn, strings.Join(lines, "\r\n")+"\r\nmn\r\n")).Error().NotTo(HaveOccurred())
	var replies []string
	for {
		line, err := c.replies.ReadString('\n')
		Expect(err).NotTo(HaveOccurred(), "after %.200q", replies)
		if line == "MN\r\n" {
			return strings.Join(replies, " / ")
		}
		replies = append(replies, strings.TrimRight(line, " \r\n"))
	}
}

func (c client) set(key, value string) string {
	GinkgoHelper()
	return c.say(fmt.Sprintf("set %s 0 0 %d", key, len(value)), value)
}

// value returns what a key holds, or "" after a miss, or the error.
func (c client) value(key string) string {
	GinkgoHelper()
	reply := c.say("get " + key)
	if lines := strings.Split(reply, " / "); len(lines) == 3 {
		return lines[1]
	}
	return strings.TrimPrefix(reply, "END")
}

// ttl returns the seconds that a key has left, or -1 for no end.
func (c client) ttl(key string) int {
	GinkgoHelper()
	left, err := strconv.Atoi(strings.TrimPrefix(c.say("mg "+key+" t"), "HD t"))
	Expect(err).NotTo(HaveOccurred())
	return left
}

func about(seconds int) OmegaMatcher { return BeNumerically("~", seconds-10, 11) }

// backend is a real server that the test reads directly. Routers reach it over a link
// that can be cut or held up.
type backend struct {
	client
	server *kittest.Server
	link   string

	mutex sync.Mutex
	down  bool
	open  []net.Conn
	// gate is locked while the link is held up.
	gate sync.RWMutex
}

func newBackend() *backend {
	GinkgoHelper()
	server := start("-t", "1", "-I", "4m")
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	b := &backend{client: connect(server.Address), server: server, link: listener.Addr().String()}
	DeferCleanup(listener.Close)
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			b.join(near)
		}
	}()
	return b
}

func (b *backend) join(near net.Conn) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	far, err := (&net.Dialer{}).DialContext(ctx, "tcp", b.address)
	if err != nil {
		_ = near.Close()
		return
	}
	if b.open = append(b.open, near, far); b.down {
		_ = far.Close()
	}
	pipe := func(to io.Writer, from net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = near.Close(), far.Close()
	}
	go pipe(near, far)
	go pipe(gated{far, &b.gate}, near)
}

type gated struct {
	io.Writer
	gate *sync.RWMutex
}

func (g gated) Write(data []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.Writer.Write(data)
}

// cut drops the link while the server keeps its contents, or mends it.
func (b *backend) cut(down bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.down = down; down {
		for _, conn := range b.open {
			_ = conn.Close()
		}
	}
}

// hold keeps requests from the server until release is called.
func (b *backend) hold() (release func()) {
	b.gate.Lock()
	release = sync.OnceFunc(b.gate.Unlock)
	DeferCleanup(release)
	return release
}

// rig is three backends, as pools a, b and c and together as abc, and a pool dead whose
// server does not exist.
type rig struct{ a, b, c *backend }

func newRig() rig {
	GinkgoHelper()
	return rig{newBackend(), newBackend(), newBackend()}
}

// values returns what each backend holds for a key, as in "x,,x".
func (r *rig) values(key string) string {
	GinkgoHelper()
	return r.a.value(key) + "," + r.b.value(key) + "," + r.c.value(key)
}

// config completes the fields of a configuration with the pools. Their timeouts are
// long, so that a busy machine fails no request.
func (r *rig) config(fields string) string {
	pool := func(name, more string, servers ...string) string {
		return fmt.Sprintf(`"%s": {"servers": ["%s"], "server_timeout": 60000, "connect_timeout": 60000, %s},`, name, strings.Join(servers, `", "`), more)
	}
	return `{"pools": {` + pool("a", "", r.a.link) + pool("b", "", r.b.link) + pool("c", "", r.c.link) + pool("abc", "", r.a.link, r.b.link, r.c.link) +
		pool("keeping", `"keep_routing_prefix": true`, r.c.link) + pool("dead", "", deadAddress()) + "}, " + fields + "}"
}

// deadAddress is a port that refuses connections, and that no other test can take meanwhile.
func deadAddress() string {
	GinkgoHelper()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", listener.Addr().String())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	return conn.LocalAddr().String()
}

// route starts a router with that route, and connects to it.
func (r *rig) route(written string) client {
	GinkgoHelper()
	return serve(v1alpha1.McrouterSpec{Config: r.config(`"route": ` + written)})
}

func serve(spec v1alpha1.McrouterSpec) client {
	GinkgoHelper()
	rendered, err := proxy.Render(parseSpec(spec))
	Expect(err).NotTo(HaveOccurred())
	dir := GinkgoT().TempDir()
	kittest.WriteFiles(dir, rendered.Files)
	router := connect(start(append(proxy.Process(dir).Args, "-t", "2")...).Address)
	// A request that never gives its slot back would leak memory without end.
	DeferCleanup(func() {
		Eventually(router.say).WithArguments("stats").Should(ContainSubstring("STAT proxy_req_active 0 "))
	})
	return router
}

// exact tells which side of engine.ExactProxy the memcached under test is on.
func exact(router client) bool {
	GinkgoHelper()
	version, err := engine.AskVersion(ctx, memcached.Server{Address: router.address})
	Expect(err).NotTo(HaveOccurred())
	return version.Exact()
}

func keys(count int) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprint("key", i))
	}
	return all
}
