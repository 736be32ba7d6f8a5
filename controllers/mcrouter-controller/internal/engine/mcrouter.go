package engine

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	mcrouterFile    = "config.json"
	mcrouterScratch = "/var/mcrouter"
)

// mcrouter is mcrouter itself.
type mcrouter struct{}

type mcrouterConfig struct {
	Pools map[string]mcrouterPool `json:"pools"`
	Route string                  `json:"route"`
}

type mcrouterPool struct {
	Servers []string `json:"servers"`
}

func (mcrouter) Render(config route.Config) (Rendered, error) {
	document := mcrouterConfig{Pools: map[string]mcrouterPool{}, Route: config.Route.String()}
	// Only an ErrorRoute's message can hold these. A line break would also end the reply.
	if at := strings.IndexFunc(document.Route, func(r rune) bool { return r < ' ' || strings.ContainsRune(`@%\`, r) }); at >= 0 {
		return Rendered{}, fmt.Errorf("spec.route: mcrouter would not take %q as text; remove it", document.Route[at])
	}
	for name, servers := range config.Pools {
		var pool mcrouterPool
		for _, server := range servers {
			pool.Servers = append(pool.Servers, server.String())
		}
		document.Pools[name] = pool
	}

	text, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return Rendered{}, fmt.Errorf("encoding the configuration: %w", err)
	}
	text = append(text, '\n')
	sum := md5.Sum(text) // How mcrouter identifies its configuration.
	return Rendered{Files: map[string]string{mcrouterFile: string(text)}, Digest: hex.EncodeToString(sum[:])}, nil
}

func (mcrouter) Process(dir string) Process {
	return Process{
		Program: "mcrouter",
		Args: []string{
			"-p", strconv.Itoa(memcached.Port),
			"--config=file:" + path.Join(dir, mcrouterFile),
			"--reconfiguration-delay-ms=100",
			// By default a server that is back stays unused for ten seconds or more.
			"--probe-timeout-initial=500",
			"--probe-timeout-max=3000",
			// Otherwise a failed delete is reported as NOT_FOUND and never replayed.
			"--asynclog-disable",
			"--stats-root=" + path.Join(mcrouterScratch, "stats"),
			"--debug-fifo-root=",
			// A dumped copy would be served in place of a file that fails to load.
			"--config-dump-root=",
		},
		User:       999,
		ScratchDir: mcrouterScratch,
	}
}

func (mcrouter) Exporter(image string, settings common.Exporter) corev1.Container {
	return workload.Exporter(memcached.ExporterName, image, workload.Port(memcached.MetricsPort, 9442), settings,
		fmt.Sprintf("-mcrouter.address=127.0.0.1:%d", memcached.Port), "-mcrouter.timeout=3s")
}

func (mcrouter) Observe(ctx context.Context, address string, servers []route.Server) (Report, error) {
	value, err := memcached.Query(ctx, address, "get __mcrouter__.config_md5_digest")
	if err != nil {
		return Report{}, err
	}
	var report Report
	if len(value) == 2 {
		report.Digest = value[1]
	}
	stats, err := memcached.Query(ctx, address, "stats suspect_servers")
	report.Down = down(stats, servers, func(server route.Server) string { return server.Address() + " status:tko" })
	return report, err
}
