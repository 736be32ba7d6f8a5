// Package engine holds what differs between the two programs that can route: their files, their command lines, and
// how to ask them what they have loaded.
//
// Start with the Engine interface in this file. mcrouter.go implements it for mcrouter. proxy.go implements it for
// the proxy that is built into memcached, which gets two files: the script in lua/, which is the same for every
// router, and a data file with the pools and routes, which proxy_data.go writes.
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

// ConfigDir is where a router pod mounts its ConfigMap.
const ConfigDir = "/data"

// Engine is a program that routes memcached requests.
type Engine interface {
	// Render returns the files that serve config. Its error is a route.ErrorList if the engine cannot serve that.
	Render(config route.Config) (Rendered, error)
	// Process says how to run the engine with its files in dir.
	Process(dir string) Process
	// Exporter returns the engine's metrics sidecar.
	Exporter(image string, settings common.Exporter) corev1.Container
	// Observe asks a running router what it has loaded, and which of servers it considers down.
	Observe(ctx context.Context, router memcached.Server, servers []route.Server) (Report, error)
}

// Rendered is a configuration as an engine's files.
type Rendered struct {
	Files map[string]string
	// Digest is what a router reports once it has loaded the files.
	Digest string
	// OldProxyCaveat says what a proxy before MinExactVersion does differently with the files. It is empty if the
	// version makes no difference.
	OldProxyCaveat string
}

// Process is how an engine is run.
type Process struct {
	Program string
	Args    []string
	User    int64
	// ScratchDir is a directory that it has to be able to write to, if any.
	ScratchDir string
}

// Report is what one router says about itself.
type Report struct {
	// Digest identifies the configuration that it has loaded.
	Digest string
	// Down holds the addresses of the servers that it considers down, in the order of the pools.
	Down []string
	// Version is the release of memcached that it runs. It is empty for engine mcrouter.
	Version Version
}

// For returns the engine of that name, set up as spec asks. The default is the proxy.
func For(name v1alpha1.Engine, spec *v1alpha1.McrouterSpec) Engine {
	if name == v1alpha1.EngineMcrouter {
		return mcrouter{routePrefix: spec.RoutePrefix, wantsTLS: spec.TLS != nil, settings: spec.RouterSettings}
	}
	resources := workload.Resources(DefaultResources(), spec.Resources)
	return proxy{tls: spec.TLS, memoryLimit: resources.Limits.Memory().Value(), settings: spec.RouterSettings}
}

// Of returns the engine that a router container runs. The container can be the predecessor's, which ran mcrouter.
func Of(container corev1.Container) v1alpha1.Engine {
	if slices.Equal(container.Command, []string{proxyProgram}) {
		return v1alpha1.EngineMemcachedProxy
	}
	return v1alpha1.EngineMcrouter
}

// DefaultResources returns the resources of a router container whose spec names none.
func DefaultResources() corev1.ResourceRequirements {
	return workload.DefaultResources("50m", "64Mi", "256Mi")
}

// KnownFiles returns the entries of a ConfigMap that either engine or the tunnel reads.
func KnownFiles(data map[string]string) map[string]string {
	known := []string{proxyScriptFile, proxyDataFile, TunnelsFile, tunnel.HostsFile, FlushFile, mcrouterConfigFile}

	files := maps.Clone(data)
	maps.DeleteFunc(files, func(name, _ string) bool {
		return !slices.Contains(known, name)
	})
	return files
}

// checkFileSizes returns a route.ErrorList if files would not fit into a ConfigMap.
func checkFileSizes(config route.Config, files map[string]string) error {
	size := 0
	for _, text := range files {
		size += len(text)
	}
	if size > maxFileBytes {
		return route.ErrorList{config.Errorf(
			"the routers' files would have %d bytes, and a ConfigMap holds %d", size, maxFileBytes)}
	}
	return nil
}

// serversInStats returns the addresses of the servers that have a line in the reply to a stats command. statFor
// returns how a server's line starts.
func serversInStats(stats []string, servers []route.Server, statFor func(route.Server) string) []string {
	var addresses []string
	for _, server := range servers {
		prefix := "STAT " + statFor(server) + " "
		listed := slices.ContainsFunc(stats, func(line string) bool {
			return strings.HasPrefix(line, prefix)
		})
		if listed {
			addresses = append(addresses, server.Address())
		}
	}
	return addresses
}

// unsupportedErrors returns an error for each of the first features. format has a %s for a feature's name.
func unsupportedErrors(features []route.Feature, format string) route.ErrorList {
	var errs route.ErrorList
	for _, feature := range route.FirstFeatures(features) {
		errs = append(errs, feature.Errorf(format, feature.Name))
	}
	return errs
}
