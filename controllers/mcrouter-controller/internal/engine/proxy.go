package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const (
	// TunnelsFile lists the servers that the proxy reaches through the tunnel.
	TunnelsFile = "tunnels.json"
	// AdminAddress is where a proxy with TLS takes memcached's own commands, which it would refuse from clients.
	AdminAddress = "127.0.0.1:11213"

	proxyProgram    = "memcached"
	proxyScriptFile = "proxy.lua"
	proxyDataFile   = "routes.lua"
	// maxLabel keeps a server's label whole in the output of `stats proxybe`.
	maxLabel = 100
)

// proxy is the proxy built into memcached.
type proxy struct {
	tls *v1alpha1.CacheTLS
	// memory is its container's limit, in bytes.
	memory int64
}

func (p proxy) Render(config route.Config) (Rendered, error) {
	if err := cmp.Or(checkForProxy(config, p.tls != nil), config.CheckPrefix()); err != nil {
		return Rendered{}, err
	}
	data := proxyData(config)
	data["memory"] = luaNumber(p.memory)
	data["handles"] = luaNumber(expandedRoutes(config))
	// The digest covers the script, so that a new one is loaded too.
	digest := shortHash(proxyScript + string(data.lua()))
	data["digest"] = luaString(digest)
	rendered := Rendered{
		Digest: digest,
		Files:  map[string]string{proxyScriptFile: proxyScript, proxyDataFile: "return " + string(data.lua()) + "\n"},
		Caveat: caveat(config),
	}
	if p.tls == nil {
		return rendered, nil
	}

	tunnels := tunnel.Table{}
	for _, pool := range config.UsedPools() {
		for _, server := range pool.Servers {
			if !server.TLS() {
				continue
			}
			entrance := tunnel.Entrance(server.Address()).String()
			if other := tunnels[entrance]; other != "" && other != server.Address() {
				return Rendered{}, route.Faults{server.Fault("hashes to the same tunnel as %s; write one of them another way", other)}
			}
			tunnels[entrance] = server.Address()
		}
	}
	text, err := json.Marshal(tunnels)
	if err != nil {
		return Rendered{}, fmt.Errorf("encoding the tunnels: %w", err)
	}
	rendered.Files[TunnelsFile] = string(text)
	text, err = json.Marshal(config.Addresses)
	if err != nil {
		return Rendered{}, fmt.Errorf("encoding the servers' addresses: %w", err)
	}
	rendered.Files[tunnel.HostsFile] = string(text)
	return rendered, nil
}

func (p proxy) Process(dir string) Process {
	args := []string{
		"-c", "8192",
		"-o", "proxy_config=" + path.Join(dir, proxyScriptFile) + ",proxy_arg=" + path.Join(dir, proxyDataFile),
	}
	if p.tls.ForClients() {
		args = append(append(args, memcached.TLSArgs()...), "-l", "notls:proto[ascii]:"+AdminAddress)
	}
	if p.tls.Mutual() {
		args = append(args, memcached.MutualTLSArgs()...)
	}
	return Process{Program: proxyProgram, Args: args, User: memcached.User}
}

func (p proxy) Exporter(image string, settings common.Exporter) corev1.Container {
	if p.tls.ForClients() {
		return memcached.ExporterBehindTLS(image, settings)
	}
	return memcached.Exporter(image, settings)
}

func (proxy) Observe(ctx context.Context, router memcached.Server, servers []route.Server) (Report, error) {
	proof, err := router.Query(ctx, "me __flotilla__.digest")
	if err != nil {
		return Report{}, err
	}
	stats, err := router.Query(ctx, "stats proxybe")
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
