package engine

import (
	"slices"
	"strings"
	"unicode"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

// The limits that only the proxy has.
const (
	// maxExpandedHandles counts a route once for each path to it, because the proxy holds that many copies for
	// every request in flight.
	maxExpandedHandles = 2048
	// maxServers keeps the files within the size of a ConfigMap.
	maxServers = 4096
	// maxFileBytes is what all files can have together. It leaves room in a ConfigMap for their names.
	maxFileBytes = 1_040_000
	// serversPerHandle is how many servers of a hashed pool take as much memory as one route.
	serversPerHandle = 8
	// maxPieces is into how many items a BigValueRoute can split a value. Each needs its own copy of the routes below.
	maxPieces = 32
	// maxReplicas is small because each member of a ReplicatedRoute holds marks for every other.
	maxReplicas = 5
	// maxMessageBytes is the length of an ErrorRoute's text.
	maxMessageBytes = 200
)

// validate returns a route.ErrorList of what the proxy cannot serve, or nil.
func (p proxy) validate(config route.Config) error {
	var errs route.ErrorList
	if !config.Prefixed && config.Prefix != route.DefaultPrefix {
		errs = append(errs, route.Error{
			Path:    "spec.routePrefix",
			Message: `engine memcached-proxy knows prefixes only under "routes"; use that, or leave this out`,
		})
	}

	// The tree can be huge at this point, and each of these walks all of it.
	pools := config.UsedPools()
	handles := config.Handles()
	errs = p.appendPoolErrors(errs, config, pools)
	errs = appendHandleErrors(errs, config, pools, handles)

	features := mcrouterOnlyFeatures(config, pools, handles)
	if countExpandedHandles(config) > maxExpandedHandles {
		errs = append(errs, config.Errorf(
			"with every name written out there are over %d routes, which is the limit of engine memcached-proxy",
			maxExpandedHandles,
		))
	} else {
		// This walks the tree once for each route, so it is done only for a tree within the limit.
		features = append(features, mixedPrefixFeatures(config, handles)...)
	}

	errs = append(errs, unsupportedErrors(features,
		"engine memcached-proxy cannot honour %s; do without, or use engine mcrouter")...)
	return errs.Err()
}

func (p proxy) appendPoolErrors(errs route.ErrorList, config route.Config, pools []*route.Pool) route.ErrorList {
	serverCount := 0
	for _, pool := range pools {
		serverCount += len(pool.Servers)

		if pool.Mirror != nil && !config.CanMirror(pool) && len(errs) < route.MaxErrors {
			errs = append(errs, pool.Mirror.Errorf("the keys of pool %.128q are moving; until they have, "+
				"use only a plain PoolRoute on it", pool.Name))
		}

		firstTLS := slices.IndexFunc(pool.Servers, route.Server.TLS)
		if firstTLS >= 0 && p.tls == nil && len(errs) < route.MaxErrors {
			server := pool.Servers[firstTLS]
			errs = append(errs, server.Errorf("an ssl server needs spec.tls, whose ca.crt verifies it"))
		}
	}

	if serverCount > maxServers {
		errs = append(errs, config.Errorf(
			"the routes use %d servers, and engine memcached-proxy takes at most %d", serverCount, maxServers))
	}
	return errs
}

func appendHandleErrors(
	errs route.ErrorList, config route.Config, pools []*route.Pool, handles []*route.Handle,
) route.ErrorList {
	// The data file repeats a pool's name for each of its servers, and for each route to it.
	poolNameBytes := 0
	for _, pool := range pools {
		poolNameBytes += len(pool.Name) * len(pool.Servers)
	}
	for _, handle := range handles {
		if handle.Type == route.PoolRoute {
			poolNameBytes += len(handle.Pool.Name)
		}
		if len(errs) < route.MaxErrors {
			errs = append(errs, validateHandle(handle)...)
		}
	}

	if poolNameBytes > maxFileBytes {
		errs = append(errs, config.Errorf(
			"the pools' names do not fit in a ConfigMap once for each server and route; shorten them"))
	}
	return errs
}

func validateHandle(handle *route.Handle) route.ErrorList {
	if len(handle.Shadows) > 0 && handle.Type == route.PoolRoute {
		// The script cannot tell which server the proxy's own salted hashing picks.
		if hash := handle.Pool.Resolve(handle.Hash); hash.Function == route.PoolJump && hash.Salt != "" {
			return route.ErrorList{handle.Errorf("shadows of a pool with a salt need hashing Mcrouter")}
		}
	}

	if len(handle.Message) > maxMessageBytes || strings.ContainsFunc(handle.Message, unicode.IsControl) {
		return route.ErrorList{handle.Errorf("an error's text must be one line of at most %d bytes", maxMessageBytes)}
	}

	if handle.Type == route.ReplicatedRoute {
		replicas := len(handle.Pool.Servers)
		if replicas < 2 || replicas > maxReplicas {
			return route.ErrorList{handle.Errorf(
				"ReplicatedRoute needs 2 to %d servers, and pool %.128q has %d", maxReplicas, handle.Pool.Name, replicas,
			)}
		}
	}
	return nil
}

// mcrouterOnlyFeatures returns what only mcrouter supports, at the top of config and in those pools and handles.
func mcrouterOnlyFeatures(config route.Config, pools []*route.Pool, handles []*route.Handle) []route.Feature {
	features := slices.Clone(config.McrouterOnly)
	for _, pool := range pools {
		features = append(features, pool.McrouterOnly...)
	}
	for _, handle := range handles {
		features = append(features, handle.McrouterOnly...)
	}
	return features
}

// mixedPrefixFeatures returns the routes below which the script has no place to remove the routing prefix for some
// pools only.
func mixedPrefixFeatures(config route.Config, handles []*route.Handle) []route.Feature {
	var features []route.Feature
	for _, handle := range handles {
		shadowsOwnServers := config.Prefixed && len(handle.Shadows) > 0 && handle.Pool != nil &&
			!handle.Pool.KeepRoutingPrefix
		setsOnlyPrefix := !config.Prefixed && handle.KeyChange != nil && handle.KeyChange.RoutingPrefix != nil
		if !shadowsOwnServers && !setsOnlyPrefix {
			continue
		}

		if keeps, strips := route.RoutingPrefixUse(handle); keeps && strips {
			features = append(features, route.Feature{
				Location: handle.Location,
				Name:     "this route to pools that differ in keep_routing_prefix",
			})
		}
	}
	return features
}

// countExpandedHandles returns how many handles the script makes for each request in flight. The result is exact
// only up to maxExpandedHandles.
func countExpandedHandles(config route.Config) int {
	counts := map[*route.Handle]int{}
	for _, handle := range config.Handles() {
		// The cap prevents an overflow.
		counts[handle] = min(countHandlesBelow(handle, counts), maxExpandedHandles+1)
	}

	total := 0
	for _, entry := range config.Routes {
		total += counts[entry.Route]
	}
	return total
}

// countHandlesBelow returns how many handles the script makes for a route, given the counts of its children. The
// factors are how often each route in lua/ lists a child among its targets.
func countHandlesBelow(handle *route.Handle, counts map[*route.Handle]int) int {
	count := 1
	for _, child := range handle.AllChildren() {
		count += counts[child]
	}

	switch handle.Type {
	case route.ModifyExptimeRoute:
		return 2 * count
	case route.WarmUpRoute, route.L1L2CacheRoute:
		return 3 * count
	case route.ReplicatedRoute:
		replicas := len(handle.Pool.Servers)
		return 2 * replicas * replicas
	case route.BigValueRoute:
		return (maxPieces + 1) * count
	case route.PoolRoute:
		isNative := handle.Pool.Resolve(handle.Hash).Function == route.PoolJump && len(handle.Shadows) == 0
		if isNative {
			return count
		}
		return count + len(handle.Pool.Servers)/serversPerHandle
	default:
		return count
	}
}
