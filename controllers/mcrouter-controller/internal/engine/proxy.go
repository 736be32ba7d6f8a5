package engine

import (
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
	// TunnelsFile lists the servers that the proxy reaches through the tunnel sidecar.
	TunnelsFile = "tunnels.json"
	// AdminAddress is where a proxy with TLS accepts memcached's own commands, which it refuses from clients.
	AdminAddress = "127.0.0.1:11213"

	proxyProgram    = "memcached"
	proxyScriptFile = "proxy.lua"
	proxyDataFile   = "routes.lua"

	// maxLabelLength keeps a server's label from being cut in the reply to "stats proxybe".
	maxLabelLength = 100
)

// proxy is the engine that runs the proxy built into memcached.
type proxy struct {
	// tls is nil for a router without TLS.
	tls *v1alpha1.CacheTLS
	// memoryLimit is the limit of its container, in bytes.
	memoryLimit int64
}

func (p proxy) Render(config route.Config) (Rendered, error) {
	if err := p.validate(config); err != nil {
		return Rendered{}, err
	}
	if err := config.CheckDefaultPrefix(); err != nil {
		return Rendered{}, err
	}

	data := proxyData(config)
	data["memory"] = luaInteger(p.memoryLimit)
	data["handles"] = luaInteger(countExpandedHandles(config))
	// A router reloads when the digest changes. It covers the script too, so that a new release's script is loaded.
	digest := shortHash(proxyScript + string(data.encode()))
	data["digest"] = luaString(digest)

	files := map[string]string{
		proxyScriptFile: proxyScript,
		proxyDataFile:   "return " + string(data.encode()) + "\n",
	}
	if p.tls != nil {
		if err := addTunnelFiles(files, config); err != nil {
			return Rendered{}, err
		}
	}
	return Rendered{Files: files, Digest: digest, OldProxyCaveat: oldProxyCaveat(config)}, nil
}

// addTunnelFiles adds the files that the tunnel sidecar reads.
func addTunnelFiles(files map[string]string, config route.Config) error {
	table, err := tunnelTable(config)
	if err != nil {
		return err
	}
	tableJSON, err := json.Marshal(table)
	if err != nil {
		return fmt.Errorf("encoding the tunnels: %w", err)
	}
	hostsJSON, err := json.Marshal(config.Addresses)
	if err != nil {
		return fmt.Errorf("encoding the servers' addresses: %w", err)
	}

	files[TunnelsFile] = string(tableJSON)
	files[tunnel.HostsFile] = string(hostsJSON)
	return nil
}

// tunnelTable returns a tunnel for each used server that is reached with TLS.
func tunnelTable(config route.Config) (tunnel.Table, error) {
	table := tunnel.Table{}
	for _, pool := range config.UsedPools() {
		for _, server := range pool.Servers {
			if !server.TLS() {
				continue
			}

			local := tunnel.LocalAddress(server.Address()).String()
			other, taken := table[local]
			if taken && other != server.Address() {
				collision := server.Errorf("hashes to the same tunnel as %s; write one of them another way", other)
				return nil, route.ErrorList{collision}
			}
			table[local] = server.Address()
		}
	}
	return table, nil
}

func (p proxy) Process(dir string) Process {
	args := []string{
		"-c", "8192",
		"-o", "proxy_config=" + path.Join(dir, proxyScriptFile) + ",proxy_arg=" + path.Join(dir, proxyDataFile),
	}
	if p.tls.ForClients() {
		args = append(args, memcached.TLSArgs()...)
		args = append(args, "-l", "notls:proto[ascii]:"+AdminAddress)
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
	// The script answers this itself: see DIGEST_KEY in lua/.
	reply, err := router.Query(ctx, "me __flotilla__.digest")
	if err != nil {
		return Report{}, fmt.Errorf("asking for the digest: %w", err)
	}
	digest := strings.TrimPrefix(strings.Join(reply, ""), "ME ")

	stats, err := router.Query(ctx, "stats proxybe")
	if err != nil {
		return Report{}, fmt.Errorf("asking for the failed servers: %w", err)
	}
	down := serversInStats(stats, servers, func(server route.Server) string {
		return "bad_" + backendLabel(server)
	})
	return Report{Digest: digest, Down: down}, nil
}

// backendLabel returns the name under which the proxy knows a server.
func backendLabel(server route.Server) string {
	address := server.Address()
	if len(address) > maxLabelLength {
		return shortHash(address)
	}
	return address
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
