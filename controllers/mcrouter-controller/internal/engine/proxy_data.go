package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// graph numbers the nodes that the script builds, children first. Equal nodes become
// one, so a key that fans out reaches a pool once however many aliases name it.
type graph struct {
	nodes []lua
	ids   map[lua]lua
	built map[*route.Handle]lua
}

// proxyData returns the data file's fields, but for its digest.
func proxyData(config route.Config) fields {
	g := &graph{ids: map[lua]lua{}, built: map[*route.Handle]lua{}}
	var entries, starts []lua
	entryOf, first := fields{}, luaNumber(1)
	for i, entry := range config.Routes {
		entries = append(entries, g.entry(entry.Route))
		for _, alias := range entry.Aliases {
			entryOf[alias] = luaNumber(i + 1)
		}
	}
	var keeping []lua
	for _, top := range tops(config) {
		if id := g.node(top); !slices.Contains(starts, id) {
			starts = append(starts, id)
			// A route to no pool answers with the key that it was given.
			if _, strips := prefixHandling(top); config.Prefixed && !strips {
				keeping = append(keeping, "["+id+"]=true")
			}
		}
	}

	data := fields{"nodes": luaList(g.nodes...), "entries": luaList(entries...), "tops": luaList(starts...), "default": first}
	if config.Prefixed {
		// The default alias comes first, so that its route answers a key that fans out.
		aliases := []lua{luaString(config.Prefix)}
		for _, alias := range slices.Sorted(maps.Keys(entryOf)) {
			if alias != config.Prefix {
				aliases = append(aliases, luaString(alias))
			}
		}
		data["aliases"], data["entry_of"], data["default"] = luaList(aliases...), entryOf.lua(), entryOf[config.Prefix]
		data["keeps_prefix"] = luaList(keeping...)
	}

	// The first release's script reloads only if it can build pools[route.pool].
	pools, named := fields{}, ""
	for _, pool := range config.UsedPools() {
		pools[pool.Name], named = poolData(pool, config.Addresses), pool.Name
	}
	data["pools"], data["route"] = pools.lua(), fields{"pool": luaString(named)}.lua()
	return data
}

func poolData(pool *route.Pool, addresses map[string]string) lua {
	var servers []lua
	for _, server := range pool.Servers {
		host, port := cmp.Or(addresses[server.Host], server.Host), server.Port
		if server.TLS() {
			entrance := tunnel.Entrance(server.Address())
			host, port = entrance.Addr().String(), entrance.Port()
		}
		servers = append(servers, fields{
			"label": luaString(label(server)), "host": luaString(host), "port": luaString(strconv.Itoa(int(port))),
			"read_ms":    luaIf(pool.ServerTimeout > 0, luaNumber(pool.ServerTimeout.Milliseconds())),
			"connect_ms": luaIf(pool.ConnectTimeout > 0, luaNumber(pool.ConnectTimeout.Milliseconds())),
		}.lua())
	}
	return luaList(servers...)
}

// entry describes a top route as key prefixes, longest first, and a default.
func (g *graph) entry(top *route.Handle) lua {
	if top.Type != route.PrefixSelectorRoute {
		return fields{"policies": luaList(), "default": g.node(top)}.lua()
	}
	var policies []lua
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, prefix := range slices.SortedFunc(maps.Keys(top.Policies), longestFirst) {
		policies = append(policies, fields{"prefix": luaString(prefix), "node": g.node(top.Policies[prefix])}.lua())
	}
	entry := fields{"policies": luaList(policies...)}
	if top.Default != nil {
		entry["default"] = g.node(top.Default)
	}
	return entry.lua()
}

func (g *graph) add(node fields) lua {
	text := node.lua()
	if g.ids[text] == "" {
		g.nodes = append(g.nodes, text)
		g.ids[text] = luaNumber(len(g.nodes))
	}
	return g.ids[text]
}

// pool adds a whole pool, or with a position from 1 that server alone.
func (g *graph) pool(pool *route.Pool, position int, salt string) lua {
	return g.add(fields{
		"type": luaString("Pool"), "name": luaString(pool.Name),
		"position": luaIf(position > 0, luaNumber(position)), "salt": luaIf(salt != "", luaString(salt)),
	})
}

func (g *graph) node(handle *route.Handle) lua {
	if g.built[handle] == "" {
		g.built[handle] = g.describe(handle)
	}
	return g.built[handle]
}

func (g *graph) describe(handle *route.Handle) lua {
	switch {
	case handle.Type == route.PoolRoute:
		return g.pool(handle.Pool, 0, handle.Salt)
	case handle.Type == route.Destination:
		return g.pool(handle.Pool, handle.Position+1, "")
	case handle.Type == route.HashRoute && isWholePool(handle.Children):
		// The two place keys alike in mcrouter, so they must here.
		return g.pool(handle.Children[0].Pool, 0, handle.Salt)
	}

	var children []lua
	for _, child := range handle.Below() {
		children = append(children, g.node(child))
	}
	node := fields{"type": luaString(string(handle.Type)), "cap": luaIf(handle.CapOnly, "true"), "best": luaIf(handle.ReturnBest, "true")}
	if handle.Exptime != nil {
		node["exptime"] = luaNumber(*handle.Exptime)
	}
	switch handle.Type {
	case route.ErrorRoute:
		node["message"] = luaString(cmp.Or(handle.Message, "ErrorRoute"))
	case route.HashRoute, route.LatestRoute:
		node["salt"], node["count"] = luaString(handle.Salt), luaNumber(handle.Count)
	case route.OperationSelectorRoute:
		policies := fields{}
		for i, operation := range slices.Sorted(maps.Keys(handle.Policies)) {
			policies[operation] = luaNumber(i + 1)
		}
		if handle.Default == nil {
			children = append(children, g.node(&route.Handle{Type: route.ErrorRoute, Message: "no route for this command"}))
		}
		node["policies"], node["default"] = policies.lua(), luaNumber(len(children))
	case route.ReplicatedRoute:
		for i := range handle.Pool.Servers {
			children = append(children, g.pool(handle.Pool, i+1, ""))
		}
		node["mark"] = luaString(memcached.MarkPrefix)
	default:
	}
	node["children"] = luaList(children...)
	return g.add(node)
}

func isWholePool(handles []*route.Handle) bool {
	for i, handle := range handles {
		if handle.Type != route.Destination || handle.Pool != handles[0].Pool || handle.Position != i {
			return false
		}
	}
	return len(handles) == len(handles[0].Pool.Servers)
}
