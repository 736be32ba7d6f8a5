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
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	mcrouterConfigFile   = "config.json"
	mcrouterScratchDir   = "/var/mcrouter"
	mcrouterUser         = 999
	mcrouterExporterPort = 9442
)

// mcrouter is the engine that runs mcrouter itself.
type mcrouter struct {
	routePrefix string
	// wantsTLS is true if the spec has tls, which this engine refuses.
	wantsTLS bool
	settings v1alpha1.RouterSettings
}

// mcrouterConfig is the configuration file for spec.pools and spec.route.
type mcrouterConfig struct {
	Pools map[string]mcrouterPool `json:"pools"`
	Route string                  `json:"route"`
}

type mcrouterPool struct {
	Servers []string `json:"servers"`
}

func (m mcrouter) Render(config route.Config) (Rendered, error) {
	if err := m.validate(config); err != nil {
		return Rendered{}, err
	}
	if err := config.CheckDefaultPrefix(); err != nil {
		return Rendered{}, err
	}
	text, err := mcrouterJSON(config)
	if err != nil {
		return Rendered{}, err
	}

	// mcrouter identifies its configuration by the MD5 of the file.
	digest := md5.Sum([]byte(text))
	files := map[string]string{mcrouterConfigFile: text}
	if err := checkFileSizes(config, files); err != nil {
		return Rendered{}, err
	}
	return Rendered{Files: files, Digest: hex.EncodeToString(digest[:])}, nil
}

// validate returns a route.ErrorList of what mcrouter cannot serve, or nil.
func (m mcrouter) validate(config route.Config) error {
	errs := unsupportedErrors(config.ProxyOnly,
		"engine mcrouter cannot honour %s; do without, or use engine memcached-proxy")

	if m.wantsTLS {
		errs = append(errs, route.Error{Path: "spec.tls", Message: "needs engine memcached-proxy; set spec.engine"})
	}

	// In a valid spec.route, only the message of an ErrorRoute can have such a character.
	if index := strings.IndexFunc(config.Shorthand, isSpecialToMcrouter); index >= 0 {
		message := fmt.Sprintf("mcrouter would not take %q as text; remove it", config.Shorthand[index])
		errs = append(errs, route.Error{Path: "spec.route", Message: message})
	}
	return errs.Err()
}

// isSpecialToMcrouter reports whether mcrouter's preprocessor would act on a character, or whether it is a control
// character, which could end a reply.
func isSpecialToMcrouter(character rune) bool {
	return character < ' ' || strings.ContainsRune(`@%\`, character)
}

// mcrouterJSON returns the text of the configuration file.
func mcrouterJSON(config route.Config) (string, error) {
	// spec.config is passed on whole, because mcrouter knows fields that the tree leaves out.
	if document := config.Document(); document != "" {
		return document, nil
	}

	file := mcrouterConfig{Pools: map[string]mcrouterPool{}, Route: config.Shorthand}
	for name, pool := range config.Pools {
		var servers []string
		for _, server := range pool.Servers {
			servers = append(servers, server.String())
		}
		file.Pools[name] = mcrouterPool{Servers: servers}
	}

	encoded, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return "", fmt.Errorf("encoding the configuration: %w", err)
	}
	return string(encoded) + "\n", nil
}

func (m mcrouter) Process(dir string) Process {
	args := []string{
		"-p", strconv.Itoa(memcached.Port),
		"--config=file:" + path.Join(dir, mcrouterConfigFile),
		"--reconfiguration-delay-ms=100",
		// By default, a server that comes back stays unused for ten seconds or more.
		"--probe-timeout-initial=500",
		"--probe-timeout-max=3000",
		// With the log, a failed delete is reported as NOT_FOUND, and nothing here would replay it.
		"--asynclog-disable",
		"--stats-root=" + path.Join(mcrouterScratchDir, "stats"),
		"--debug-fifo-root=",
		// mcrouter would serve a dumped copy in place of a file that fails to load.
		"--config-dump-root=",
	}
	if m.routePrefix != "" {
		args = append(args, "--route-prefix="+m.routePrefix)
	}
	if m.settings.AllowFlushAll {
		args = append(args, "--enable-flush-cmd")
	}
	if threshold := m.settings.BigValueSplitThreshold; threshold > 0 {
		args = append(args, fmt.Sprint("--big-value-split-threshold=", threshold), "--big-value-hide-reply-flag")
	}
	return Process{Program: "mcrouter", Args: args, User: mcrouterUser, ScratchDir: mcrouterScratchDir}
}

func (mcrouter) Exporter(image string, settings common.Exporter) corev1.Container {
	port := workload.Port(memcached.MetricsPort, mcrouterExporterPort)
	addressFlag := fmt.Sprintf("-mcrouter.address=127.0.0.1:%d", memcached.Port)
	return workload.Exporter(memcached.ExporterName, image, port, settings, addressFlag, "-mcrouter.timeout=3s")
}

func (mcrouter) Observe(ctx context.Context, router memcached.Server, servers []route.Server) (Report, error) {
	replies, err := router.QueryAll(ctx, "get __mcrouter__.config_md5_digest", "stats suspect_servers")
	if err != nil {
		return Report{}, fmt.Errorf("asking for the digest and the failed servers: %w", err)
	}
	digestReply := replies[0]
	stats := replies[1]

	var report Report
	// A hit is a VALUE line and the value.
	if len(digestReply) == 2 {
		report.Digest = digestReply[1]
	}
	// "tko" is mcrouter's state for a server to which it has stopped sending requests.
	report.Down = serversInStats(stats, servers, func(server route.Server) string {
		return server.Address() + " status:tko"
	})
	return report, nil
}
