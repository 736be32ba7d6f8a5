// Package engine holds what differs between the programs that can route: their
// configuration, their command line, and how to ask them what they loaded.
package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// ConfigDir is where a router pod mounts its configuration.
const ConfigDir = "/data"

// Engine is a program that routes memcached requests.
type Engine interface {
	// Render returns the files that serve config, or says what it cannot serve.
	Render(config route.Config) (Rendered, error)
	// Process says how to run the engine on files in dir.
	Process(dir string) Process
	// Exporter returns its metrics sidecar.
	Exporter(image string, settings common.Exporter) corev1.Container
	// Observe asks a router what it loaded, and which of servers it has given up on.
	Observe(ctx context.Context, router memcached.Server, servers []route.Server) (Report, error)
}

// Rendered is a configuration on disk.
type Rendered struct {
	Files map[string]string
	// Digest is what a router reports once it serves these files.
	Digest string
	// Caveat says what a proxy that is not Exact does differently, if anything.
	Caveat string
}

// Process is how an engine runs.
type Process struct {
	Program string
	Args    []string
	User    int64
	// ScratchDir is a folder that it needs to write to, if any.
	ScratchDir string
}

// Report is one router's account of itself.
type Report struct {
	Digest string
	// Down holds addresses of servers, in the pool's order.
	Down []string
}

// For returns the engine of that name, set up as spec asks.
func For(name v1alpha1.Engine, spec *v1alpha1.McrouterSpec) Engine {
	if name == v1alpha1.EngineMcrouter {
		return mcrouter{prefix: spec.RoutePrefix, tls: spec.TLS != nil}
	}
	resources := workload.Resources(DefaultResources(), spec.Resources)
	return proxy{tls: spec.TLS, memory: resources.Limits.Memory().Value()}
}

// DefaultResources are those of a router's container, unless the spec has others.
func DefaultResources() corev1.ResourceRequirements {
	return workload.DefaultResources("50m", "64Mi", "256Mi")
}

// Of tells which engine a container runs, whoever made it.
func Of(container corev1.Container) v1alpha1.Engine {
	if slices.Equal(container.Command, []string{proxyProgram}) {
		return v1alpha1.EngineMemcachedProxy
	}
	return v1alpha1.EngineMcrouter
}

// Files returns the entries of a ConfigMap that some engine reads.
func Files(data map[string]string) map[string]string {
	files := maps.Clone(data)
	maps.DeleteFunc(files, func(name, _ string) bool {
		return !slices.Contains([]string{proxyScriptFile, proxyDataFile, TunnelsFile, tunnel.HostsFile, mcrouterFile}, name)
	})
	return files
}

// down returns the addresses of the servers whose key starts one of the STAT lines.
func down(stats []string, servers []route.Server, key func(route.Server) string) []string {
	var addresses []string
	for _, server := range servers {
		prefix := "STAT " + key(server) + " "
		if slices.ContainsFunc(stats, func(line string) bool { return strings.HasPrefix(line, prefix) }) {
			addresses = append(addresses, server.Address())
		}
	}
	return addresses
}
