package engine

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const (
	proxyProgram    = "memcached"
	proxyScriptFile = "proxy.lua"
	proxyDataFile   = "routes.lua"
	// maxLabel keeps a server's label whole in the output of `stats proxybe`.
	maxLabel = 100
)

//go:embed proxy.lua
var proxyScript string

// proxy is the proxy built into memcached.
type proxy struct{}

func (proxy) Render(config route.Config) (Rendered, error) {
	if config.Route.Type != route.PoolRoute {
		return Rendered{}, fmt.Errorf("spec.route: engine memcached-proxy cannot serve %s; use PoolRoute, or set spec.engine to mcrouter", config.Route.Type)
	}
	pool := config.Route.Pool

	var data strings.Builder
	fmt.Fprintf(&data, "  route = { type = %s, pool = %s },\n", luaString(string(config.Route.Type)), luaString(pool))
	fmt.Fprintf(&data, "  pools = {\n    [%s] = {\n", luaString(pool))
	for i, server := range config.Servers() {
		if server.Protocol == "caret" || server.Security == "ssl" {
			return Rendered{}, fmt.Errorf("spec.pools[%s].servers[%d]: engine memcached-proxy speaks only ascii:plain, and cannot reach %s", pool, i, server)
		}
		fmt.Fprintf(&data, "      { label = %s, host = %s, port = \"%d\" },\n", luaString(label(server)), luaString(server.Host), server.Port)
	}
	data.WriteString("    },\n  },\n")

	// The digest covers the script, so that a new one is loaded too.
	digest := shortHash(proxyScript + data.String())
	return Rendered{
		Digest: digest,
		Files: map[string]string{
			proxyScriptFile: proxyScript,
			proxyDataFile:   fmt.Sprintf("return {\n  digest = %s,\n%s}\n", luaString(digest), &data),
		},
	}, nil
}

func (proxy) Process(dir string) Process {
	return Process{
		Program: proxyProgram,
		Args: []string{
			"-c", "8192",
			"-o", "proxy_config=" + path.Join(dir, proxyScriptFile) + ",proxy_arg=" + path.Join(dir, proxyDataFile),
		},
		User: memcached.User,
	}
}

func (proxy) Exporter(image string, settings common.Exporter) corev1.Container {
	return memcached.Exporter(image, settings)
}

func (proxy) Observe(ctx context.Context, address string, servers []route.Server) (Report, error) {
	proof, err := memcached.Query(ctx, address, "me __flotilla__.digest")
	if err != nil {
		return Report{}, err
	}
	stats, err := memcached.Query(ctx, address, "stats proxybe")
	return Report{
		Digest: strings.TrimPrefix(strings.Join(proof, ""), "ME "),
		Down:   down(stats, servers, func(server route.Server) string { return "bad_" + label(server) }),
	}, err
}

func label(server route.Server) string {
	if address := server.Address(); len(address) <= maxLabel {
		return address
	}
	return shortHash(server.Address())
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// luaString quotes any bytes as a Lua string.
func luaString(text string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03d`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}
