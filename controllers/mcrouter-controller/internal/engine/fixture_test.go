package engine_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// The routes of the two modes of a Memcached, over all three backends.
const (
	shardedRoute    = `"PoolRoute|abc"`
	replicatedRoute = `"ReplicatedRoute|abc"`
)

// fixture is three backends. The routers that it starts have these pools:
//
//	a, b, c  one backend each
//	abc      all three
//	keeping  backend c, with keep_routing_prefix
//	dead     a server that does not exist
type fixture struct {
	a, b, c *backend
}

func newFixture() fixture {
	GinkgoHelper()
	return fixture{a: newBackend(), b: newBackend(), c: newBackend()}
}

func (f *fixture) backends() []*backend {
	return []*backend{f.a, f.b, f.c}
}

// values returns what each backend holds for a key. "x,,x" means that a and c hold x, and b holds nothing.
func (f *fixture) values(key string) string {
	GinkgoHelper()
	return f.a.get(key) + "," + f.b.get(key) + "," + f.c.get(key)
}

// configWith returns a configuration with the fixture's pools, and with more top-level fields.
func (f *fixture) configWith(fields string) string {
	pools := []string{
		poolJSON("a", false, f.a.relayAddress),
		poolJSON("b", false, f.b.relayAddress),
		poolJSON("c", false, f.c.relayAddress),
		poolJSON("abc", false, f.a.relayAddress, f.b.relayAddress, f.c.relayAddress),
		poolJSON("keeping", true, f.c.relayAddress),
		poolJSON("dead", false, refusingAddress()),
	}
	return fmt.Sprintf(`{"pools": {%s}, %s}`, strings.Join(pools, ", "), fields)
}

// poolJSON returns a member of "pools". Its timeouts are long, so that a busy machine fails no request.
func poolJSON(name string, keepRoutingPrefix bool, servers ...string) string {
	return fmt.Sprintf(
		`%q: {"servers": ["%s"], "server_timeout": 60000, "connect_timeout": 60000, "keep_routing_prefix": %t}`,
		name, strings.Join(servers, `", "`), keepRoutingPrefix,
	)
}

// routeOver returns a route of that type as JSON, with a PoolRoute to each pool as its children.
func routeOver(routeType string, pools ...string) string {
	return fmt.Sprintf(`{"type": %q, "children": ["PoolRoute|%s"]}`, routeType, strings.Join(pools, `", "PoolRoute|`))
}

// startRoute starts a router whose "route" is that JSON, and connects to it.
func (f *fixture) startRoute(routeJSON string) client {
	GinkgoHelper()
	return f.startConfig(`"route": ` + routeJSON)
}

// startConfig starts a router whose configuration has those fields besides the pools, and connects to it.
func (f *fixture) startConfig(fields string) client {
	GinkgoHelper()
	return startRouter(v1alpha1.McrouterSpec{Config: f.configWith(fields)})
}

// startRouter runs the proxy for a spec, and connects to it.
func startRouter(spec v1alpha1.McrouterSpec) client {
	GinkgoHelper()
	return startRouterWith(proxy, spec)
}

// startRouterWith is startRouter for an engine that has settings of its own.
func startRouterWith(program engine.Engine, spec v1alpha1.McrouterSpec) client {
	GinkgoHelper()
	rendered, err := program.Render(parseSpec(spec))
	Expect(err).NotTo(HaveOccurred())
	dir := GinkgoT().TempDir()
	kittest.WriteFiles(dir, rendered.Files)

	args := program.Process(dir).Args
	args = append(args, "-t", "2")
	router := connect(startMemcached(args...).Address)

	// A route that left a request unfinished would leak memory.
	DeferCleanup(func() {
		Eventually(router.send).WithArguments("stats").Should(ContainSubstring("STAT proxy_req_active 0 "))
	})
	return router
}
