package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/front"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const (
	// TunnelsFile lists the servers that the proxy reaches through the tunnel sidecar.
	TunnelsFile = "tunnels.json"
	// FlushFile tells the front which servers flush_all empties.
	FlushFile = "flush.json"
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
	settings    v1alpha1.RouterSettings
}

func (p proxy) Render(config route.Config) (Rendered, error) {
	if threshold := p.settings.BigValueSplitThreshold; threshold > 0 {
		config = withBigValues(config, int(threshold))
	}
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
	// The front's file follows from the data and from one setting.
	digest := shortHash(proxyScriptHash + string(data.encode()) + strconv.FormatBool(p.settings.AllowFlushAll))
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
	if HasFront(p.settings) {
		if err := p.addFlushFile(files, config); err != nil {
			return Rendered{}, err
		}
	}
	if err := checkFileSizes(config, files); err != nil {
		return Rendered{}, err
	}
	return Rendered{Files: files, Digest: digest, OldProxyCaveat: oldProxyCaveat(config)}, nil
}

// HasFront reports whether the clients of a proxy with those settings connect to the front in its sidecar.
func HasFront(settings v1alpha1.RouterSettings) bool {
	return settings.AllowFlushAll || settings.RefuseBinaryProtocol
}

// addFlushFile adds the file that tells the front how to serve flush_all.
func (p proxy) addFlushFile(files map[string]string, config route.Config) error {
	plan := front.FlushPlan{Allowed: p.settings.AllowFlushAll, KeysAreMoving: hasMirror(config)}
	for _, server := range config.Servers() {
		plan.Servers = append(plan.Servers, net.JoinHostPort(dialAddress(server, config.Addresses)))
	}
	for pool := range config.PoolsMovedByHashing() {
		servers := pool.Servers
		if pool.Mirror != nil {
			servers = slices.Concat(servers, pool.Mirror.Servers)
		}
		for _, server := range servers {
			plan.Rehashed = append(plan.Rehashed, net.JoinHostPort(dialAddress(server, config.Addresses)))
		}
	}
	slices.Sort(plan.Rehashed)
	plan.Rehashed = slices.Compact(plan.Rehashed)

	text, err := json.Marshal(plan)
	if err != nil {
		return fmt.Errorf("encoding the servers to flush: %w", err)
	}
	files[FlushFile] = string(text)
	return nil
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
		args = append(args, p.tlsArgs()...)
		args = append(args, "-l", "notls:proto[ascii]:"+AdminAddress)
	} else if HasFront(p.settings) {
		args = append(args, "-l", memcached.PlaintextAddress)
	}
	if p.tls.Mutual() {
		args = append(args, memcached.MutualTLSArgs()...)
	}
	return Process{Program: proxyProgram, Args: args, User: memcached.User}
}

// tlsArgs keeps TLS on even if the front ends it, because the controller reads from the arguments whether a pod has it.
func (p proxy) tlsArgs() []string {
	if HasFront(p.settings) {
		return append(memcached.CertificateArgs(), "-l", "notls:"+memcached.PlaintextAddress)
	}
	return memcached.TLSArgs()
}

func (p proxy) Exporter(image string, settings common.Exporter) corev1.Container {
	if p.tls.ForClients() {
		return memcached.ExporterBehindTLS(image, settings)
	}
	return memcached.Exporter(image, settings)
}

func (proxy) Observe(ctx context.Context, router memcached.Server, servers []route.Server) (Report, error) {
	// The script answers the first itself: see DIGEST_KEY in lua/.
	replies, err := router.QueryAll(ctx, "me __flotilla__.digest", "stats proxybe", "version")
	if err != nil {
		return Report{}, fmt.Errorf("asking for the digest, the failed servers and the version: %w", err)
	}
	digest := strings.TrimPrefix(strings.Join(replies[0], ""), "ME ")
	stats := replies[1]
	version := VersionOfReply(replies[2])

	down := serversInStats(stats, servers, func(server route.Server) string {
		return "bad_" + backendLabel(server)
	})
	return Report{Digest: digest, Down: down, Version: version}, nil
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
