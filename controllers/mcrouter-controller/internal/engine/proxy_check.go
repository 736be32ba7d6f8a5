package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

// The proxy's own limits.
const (
	// maxExpanded counts a route once for each way to it, because the proxy holds that
	// many copies for every request in flight.
	maxExpanded = 2048
	// maxServers keeps the files within a ConfigMap.
	maxServers = 4096
	// maxMembers bounds a ReplicatedRoute, in which every member watches every other.
	maxMembers = 5
	maxMessage = 200
	// maxNames is the size of a ConfigMap. The data file repeats a pool's name for each of its routes.
	maxNames = 1 << 20
)

// checkForProxy returns the faults of what the proxy cannot honour.
func checkForProxy(config route.Config, tls bool) error {
	var faults route.Faults
	refusals := slices.Clone(config.McrouterOnly)
	if !config.Prefixed && config.Prefix != route.DefaultPrefix {
		faults = append(faults, route.Fault{Path: "spec.routePrefix", Cause: `engine memcached-proxy knows prefixes only under "routes"; use that, or leave this out`})
	}
	servers := 0
	for _, pool := range config.UsedPools() {
		refusals, servers = append(refusals, pool.McrouterOnly...), servers+len(pool.Servers)
		if at := slices.IndexFunc(pool.Servers, route.Server.TLS); at >= 0 && !tls && len(faults) < route.MaxFaults {
			faults = append(faults, pool.Servers[at].Fault("an ssl server needs spec.tls, whose ca.crt verifies it"))
		}
	}
	if servers > maxServers {
		faults = append(faults, config.Fault("the routes use %d servers, and engine memcached-proxy takes at most %d", servers, maxServers))
	}

	names := 0
	for _, handle := range config.Handles() {
		refusals = append(refusals, handle.McrouterOnly...)
		if handle.Pool != nil {
			names += len(handle.Pool.Name)
		}
		if len(faults) >= route.MaxFaults {
			continue
		}
		if len(handle.Message) > maxMessage || strings.ContainsFunc(handle.Message, unicode.IsControl) {
			faults = append(faults, handle.Fault("an error's text must be one line of at most %d bytes", maxMessage))
		}
		if handle.Type != route.ReplicatedRoute {
			continue
		}
		if members := len(handle.Pool.Servers); members < 2 || members > maxMembers {
			faults = append(faults, handle.Fault("ReplicatedRoute needs 2 to %d servers, and pool %.128q has %d", maxMembers, handle.Pool.Name, members))
		}
	}
	if names > maxNames {
		faults = append(faults, config.Fault("the pools' names do not fit in a ConfigMap once for each route; shorten them"))
	}
	if expandedRoutes(config) > maxExpanded {
		faults = append(faults, config.Fault("with every name written out there are over %d routes, which is the limit of engine memcached-proxy", maxExpanded))
	} else if config.Prefixed {
		for _, top := range tops(config) {
			if keeps, strips := prefixHandling(top); keeps && strips {
				refusals = append(refusals, route.Refusal{Place: top.Place, What: "one route to pools that differ in keep_routing_prefix"})
			}
		}
	}
	return append(faults, refuse(refusals, "engine memcached-proxy cannot honour %s; do without, or use engine mcrouter")...).Err()
}

// refuse words the first refusals. More would not be shown.
func refuse(refusals []route.Refusal, format string) (faults route.Faults) {
	for _, refusal := range route.FirstRefusals(refusals) {
		faults = append(faults, refusal.Fault(format, refusal.What))
	}
	return faults
}

// expandedRoutes counts the handles that the script makes for each request in flight.
func expandedRoutes(config route.Config) int {
	sizes := map[*route.Handle]int{}
	for _, handle := range config.Handles() {
		sizes[handle] = min(expanded(handle, sizes), maxExpanded+1)
	}
	total := 0
	for _, entry := range config.Routes {
		total += sizes[entry.Route]
	}
	return total
}

// expanded counts the handles that the script makes for a route, given those of its children.
func expanded(handle *route.Handle, sizes map[*route.Handle]int) int {
	size := 1
	for _, child := range handle.Below() {
		size += sizes[child]
	}
	switch handle.Type {
	case route.ModifyExptimeRoute:
		return 2 * size
	case route.WarmUpRoute, route.L1L2CacheRoute:
		return 3 * size
	case route.ReplicatedRoute:
		return 2 * len(handle.Pool.Servers) * len(handle.Pool.Servers)
	default:
		return size
	}
}

// tops returns the routes that a key can start at.
func tops(config route.Config) (handles []*route.Handle) {
	for _, entry := range config.Routes {
		if entry.Route.Type == route.PrefixSelectorRoute {
			handles = append(handles, entry.Route.Below()...)
		} else {
			handles = append(handles, entry.Route)
		}
	}
	return handles
}

// prefixHandling tells what the pools below a route do with a routing prefix.
func prefixHandling(top *route.Handle) (keeps, strips bool) {
	for _, handle := range route.Reach(top) {
		if handle.Pool != nil {
			keeps, strips = keeps || handle.Pool.KeepRoutingPrefix, strips || !handle.Pool.KeepRoutingPrefix
		}
	}
	return keeps, strips
}

// caveat says what a proxy before ExactProxy does differently with config, if anything.
func caveat(config route.Config) string {
	var lapses []string
	if slices.ContainsFunc(config.Handles(), func(h *route.Handle) bool { return h.Type == route.WarmUpRoute || h.Type == route.L1L2CacheRoute }) {
		lapses = append(lapses, "copies to the cold side only items under 16 KiB, and not at every read")
	}
	if config.Prefixed && slices.ContainsFunc(config.UsedPools(), func(pool *route.Pool) bool { return !pool.KeepRoutingPrefix }) {
		lapses = append(lapses, "names a key in its reply without the routing prefix")
	}
	if len(lapses) == 0 {
		return ""
	}
	return fmt.Sprintf("memcached before %s %s", ExactProxy, strings.Join(lapses, ", and "))
}
