package engine_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var (
	ctx      = context.Background()
	proxy    = engine.For(v1alpha1.EngineMemcachedProxy, &v1alpha1.McrouterSpec{})
	mcrouter = engine.For(v1alpha1.EngineMcrouter, &v1alpha1.McrouterSpec{})
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "engine")
}

var _ = BeforeSuite(func() {
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
})

// fakeCache resolves any name to a Memcached with two shards. The one named "replicated" is in that mode.
func fakeCache(name string) (route.Cache, error) {
	return route.Cache{Servers: []string{"zero:1", "one:1"}, Replicated: name == "replicated"}, nil
}

func parseSpec(spec v1alpha1.McrouterSpec) route.Config {
	GinkgoHelper()
	config, err := route.Parse(&spec, route.Sources{Cache: fakeCache})
	Expect(err).NotTo(HaveOccurred())
	return config
}

// parseConfig parses the text of spec.config.
func parseConfig(text string) route.Config {
	GinkgoHelper()
	return parseSpec(v1alpha1.McrouterSpec{Config: text})
}

// parseRoute parses spec.route, with servers as pool a.
func parseRoute(shorthand string, servers ...string) route.Config {
	GinkgoHelper()
	pools := map[string]v1alpha1.Pool{"a": {Servers: servers}}
	return parseSpec(v1alpha1.McrouterSpec{Route: shorthand, Pools: pools})
}
