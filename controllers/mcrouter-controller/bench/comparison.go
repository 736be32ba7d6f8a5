package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// routelibConfig takes the addresses of the two backends, and the route.
const routelibConfig = `pools{
    all = {backends = {%[1]q, %[2]q}},
    first = {backends = {%[1]q}},
    second = {backends = {%[2]q}},
}
routes{default = %[3]s}
`

// comparison is one of our routes and its nearest equivalent in routelib. Both can use the pool "all", which has
// two servers. routelib also has the pools "first" and "second", with one each.
type comparison struct {
	ours     string
	routelib string
}

// results holds the measurements of one proxy, by round.
type results struct {
	requestsPerSecond []float64
	// cpuMicroseconds is the proxy's CPU time for each request.
	cpuMicroseconds []float64
}

// measure starts a proxy for each route, and measures the two in turn.
func (c comparison) measure(ctx context.Context, backends []string, rounds int) (ours, routelib results, err error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return results{}, results{}, fmt.Errorf("making a directory for the configurations: %w", err)
	}
	defer os.RemoveAll(dir)

	ourProxy, err := c.startOurProxy(ctx, dir, backends)
	if err != nil {
		return results{}, results{}, err
	}
	defer ourProxy.stop()

	routelibProxy, err := c.startRoutelibProxy(ctx, dir, backends)
	if err != nil {
		return results{}, results{}, err
	}
	defer routelibProxy.stop()

	measured, err := measureInTurns(ctx, rounds, ourProxy, routelibProxy)
	if err != nil {
		return results{}, results{}, err
	}
	return measured[ourProxy], measured[routelibProxy], nil
}

// measureInTurns measures each proxy once in every round. The turns are short and their order alternates, so that
// other load on the machine affects the proxies alike.
func measureInTurns(ctx context.Context, rounds int, proxies ...*server) (map[*server]results, error) {
	measured := map[*server]results{}
	for round := range rounds + 1 {
		for _, proxy := range proxies {
			requestsPerSecond, cpuMicroseconds, err := proxy.measure(ctx)
			if err != nil {
				return nil, err
			}
			if round == 0 {
				// This round only warms up.
				continue
			}

			result := measured[proxy]
			result.requestsPerSecond = append(result.requestsPerSecond, requestsPerSecond)
			result.cpuMicroseconds = append(result.cpuMicroseconds, cpuMicroseconds)
			measured[proxy] = result
		}
		slices.Reverse(proxies)
	}
	return measured, nil
}

func (c comparison) startOurProxy(ctx context.Context, dir string, backends []string) (*server, error) {
	spec := &v1alpha1.McrouterSpec{Route: c.ours, Pools: map[string]v1alpha1.Pool{"all": {Servers: backends}}}
	config, err := route.Parse(spec, route.Sources{})
	if err != nil {
		return nil, err
	}
	proxy := engine.For(v1alpha1.EngineMemcachedProxy, spec)
	rendered, err := proxy.Render(config)
	if err != nil {
		return nil, err
	}

	for name, text := range rendered.Files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, fmt.Errorf("writing our configuration: %w", err)
		}
	}
	return startServer(ctx, proxy.Process(dir).Args...)
}

func (c comparison) startRoutelibProxy(ctx context.Context, dir string, backends []string) (*server, error) {
	file := filepath.Join(dir, "routelib.lua")
	text := fmt.Sprintf(routelibConfig, backends[0], backends[1], c.routelib)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return nil, fmt.Errorf("writing routelib's configuration: %w", err)
	}
	return startServer(ctx, "-c", "8192", "-o", "proxy_config=routelib,proxy_arg="+file)
}
