package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
)

// proxyData returns the fields of the data file that describe pools and routes. The script knows the whole table
// as config. An id is a position in a list, and counts from 1 as Lua does.
//
//	pools         the servers of each used pool, by the pool's name
//	nodes         the routes and pools to build, with children before their parents
//	entries       for each entry of "routes", or for the one "route", the node ids by key prefix
//	default       the id of the entry for keys with no routing prefix
//	tops          the ids of the nodes that entries refer to
//	mirrors       true if a pool has a mirror
//
// A configuration with "routes" also has these:
//
//	aliases       the routing prefixes, with the default one first
//	entry_of      the id of each routing prefix's entry
//	keeps_prefix  the set of ids of the top nodes that get keys with their routing prefix
func proxyData(config route.Config) luaTable {
	nodes := newNodeList(config)

	var entries []luaValue
	for _, entry := range config.Routes {
		entries = append(entries, nodes.addEntry(entry.Route))
	}

	var topIDs []luaValue
	var keepsPrefix []luaValue
	for _, top := range topHandles(config) {
		id := nodes.addHandle(top)
		if slices.Contains(topIDs, id) {
			continue
		}
		topIDs = append(topIDs, id)

		if acceptsRoutingPrefix(top) {
			keepsPrefix = append(keepsPrefix, luaField(id, luaTrue))
		}
	}

	pools := luaTable{}
	for _, pool := range config.UsedPools() {
		pools[pool.Name] = encodeServers(pool, config.Addresses)
	}

	data := luaTable{
		"pools":   pools.encode(),
		"nodes":   luaList(nodes.encoded),
		"entries": luaList(entries),
		"default": luaInteger(1),
		"tops":    luaList(topIDs),
	}
	if hasMirror(config) {
		data["mirrors"] = luaTrue
	}
	if config.Prefixed {
		data["keeps_prefix"] = luaList(keepsPrefix)
		addAliases(data, config)
	}
	return data
}

func hasMirror(config route.Config) bool {
	return slices.ContainsFunc(config.UsedPools(), func(pool *route.Pool) bool { return pool.Mirror != nil })
}

// addAliases sets the fields that lead from a routing prefix to its entry.
func addAliases(data luaTable, config route.Config) {
	entryIDs := luaTable{}
	for i, entry := range config.Routes {
		for _, alias := range entry.Aliases {
			entryIDs[alias] = luaInteger(i + 1)
		}
	}

	// When a wildcard matches several aliases, the client gets the reply of the first. That has to be the default.
	aliases := []luaValue{luaString(config.Prefix)}
	for _, alias := range slices.Sorted(maps.Keys(entryIDs)) {
		if alias != config.Prefix {
			aliases = append(aliases, luaString(alias))
		}
	}

	data["aliases"] = luaList(aliases)
	data["entry_of"] = entryIDs.encode()
	data["default"] = entryIDs[config.Prefix]
}

// encodeServers returns a pool's servers, each with the address that the proxy dials.
func encodeServers(pool *route.Pool, addresses map[string]string) luaValue {
	var servers []luaValue
	for _, server := range pool.Servers {
		host, port := dialAddress(server, addresses)
		fields := luaTable{
			"label": luaString(backendLabel(server)),
			"host":  luaString(host),
			"port":  luaString(port),
		}
		if pool.ServerTimeout > 0 {
			fields["read_ms"] = luaInteger(pool.ServerTimeout.Milliseconds())
		}
		if pool.ConnectTimeout > 0 {
			fields["connect_ms"] = luaInteger(pool.ConnectTimeout.Milliseconds())
		}
		servers = append(servers, fields.encode())
	}
	return luaList(servers)
}

// dialAddress returns where a router pod reaches a server without TLS. For one with TLS, that is its tunnel.
func dialAddress(server route.Server, addresses map[string]string) (host, port string) {
	if server.TLS() {
		local := tunnel.LocalAddress(server.Address())
		return local.Addr().String(), strconv.Itoa(int(local.Port()))
	}
	return cmp.Or(addresses[server.Host], server.Host), strconv.Itoa(int(server.Port))
}

// withBigValues returns a configuration whose top routes split the values above a threshold, as mcrouter's option does.
func withBigValues(config route.Config, threshold int) route.Config {
	wrappers := map[*route.Handle]*route.Handle{}
	wrap := func(top *route.Handle) *route.Handle {
		if top != nil && wrappers[top] == nil {
			wrappers[top] = &route.Handle{
				Location: top.Location,
				Type:     route.BigValueRoute,
				Children: []*route.Handle{top},
				BigValue: &route.BigValue{Threshold: threshold, HidesFlag: true},
			}
		}
		return wrappers[top]
	}

	config.Routes = slices.Clone(config.Routes)
	for i, entry := range config.Routes {
		if entry.Route.Type != route.PrefixSelectorRoute {
			config.Routes[i].Route = wrap(entry.Route)
			continue
		}

		selector := *entry.Route
		selector.Default = wrap(selector.Default)
		selector.Policies = map[string]*route.Handle{}
		for prefix, policy := range entry.Route.Policies {
			selector.Policies[prefix] = wrap(policy)
		}
		config.Routes[i].Route = &selector
	}
	return config
}

// topHandles returns the routes at which a request can start. The script does the work of a PrefixSelectorRoute
// itself, so its children take its place.
func topHandles(config route.Config) []*route.Handle {
	var handles []*route.Handle
	for _, entry := range config.Routes {
		if entry.Route.Type == route.PrefixSelectorRoute {
			handles = append(handles, entry.Route.AllChildren()...)
		} else {
			handles = append(handles, entry.Route)
		}
	}
	return handles
}
