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

// proxyData returns the fields of the data file that describe pools and routes. The script knows the whole table
// as config. An id is a position in a list, and counts from 1 as Lua does.
//
//	pools         the servers of each used pool, by the pool's name
//	nodes         the routes and pools to build, with children before their parents
//	entries       for each entry of "routes", or for the one "route", the node ids by key prefix
//	default       the id of the entry for keys with no routing prefix
//	tops          the ids of the nodes that entries refer to
//
// A configuration with "routes" also has these:
//
//	aliases       the routing prefixes, with the default one first
//	entry_of      the id of each routing prefix's entry
//	keeps_prefix  the set of ids of the top nodes that get keys with their routing prefix
func proxyData(config route.Config) luaTable {
	nodes := newNodeList()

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

		// A route that reaches no pool keeps the prefix, so that it answers with the key that the client gave.
		if _, strips := routingPrefixUse(top); !strips {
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
	if config.Prefixed {
		data["keeps_prefix"] = luaList(keepsPrefix)
		addAliases(data, config)
	}
	return data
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
		host := cmp.Or(addresses[server.Host], server.Host)
		port := server.Port
		if server.TLS() {
			local := tunnel.LocalAddress(server.Address())
			host = local.Addr().String()
			port = local.Port()
		}

		fields := luaTable{
			"label": luaString(backendLabel(server)),
			"host":  luaString(host),
			"port":  luaString(strconv.Itoa(int(port))),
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

// routingPrefixUse reports whether any pool below a route keeps the routing prefix, and whether any strips it.
func routingPrefixUse(top *route.Handle) (keeps, strips bool) {
	for _, handle := range route.Reachable(top) {
		if handle.Pool == nil {
			continue
		}
		if handle.Pool.KeepRoutingPrefix {
			keeps = true
		} else {
			strips = true
		}
	}
	return keeps, strips
}

// nodeList builds the field nodes. Its methods return the id of the node that they add. Equal nodes become one, so
// that a key with a wildcard prefix reaches a pool once, however many aliases lead to it.
type nodeList struct {
	encoded     []luaValue
	idsByText   map[luaValue]luaValue
	idsByHandle map[*route.Handle]luaValue
}

func newNodeList() *nodeList {
	return &nodeList{idsByText: map[luaValue]luaValue{}, idsByHandle: map[*route.Handle]luaValue{}}
}

func (l *nodeList) add(node luaTable) luaValue {
	text := node.encode()
	id, exists := l.idsByText[text]
	if !exists {
		l.encoded = append(l.encoded, text)
		id = luaInteger(len(l.encoded))
		l.idsByText[text] = id
	}
	return id
}

// addEntry adds the nodes of a top route, and returns its element of the field entries.
func (l *nodeList) addEntry(top *route.Handle) luaValue {
	if top.Type != route.PrefixSelectorRoute {
		return luaTable{"policies": luaList(nil), "default": l.addHandle(top)}.encode()
	}

	// The script takes the first policy that matches, so the longest prefix comes first.
	prefixes := slices.SortedFunc(maps.Keys(top.Policies), func(a, b string) int {
		return cmp.Or(len(b)-len(a), cmp.Compare(a, b))
	})
	var policies []luaValue
	for _, prefix := range prefixes {
		policy := luaTable{"prefix": luaString(prefix), "node": l.addHandle(top.Policies[prefix])}
		policies = append(policies, policy.encode())
	}

	entry := luaTable{"policies": luaList(policies)}
	if top.Default != nil {
		entry["default"] = l.addHandle(top.Default)
	}
	return entry.encode()
}

// addHandle adds a handle and everything below it.
func (l *nodeList) addHandle(handle *route.Handle) luaValue {
	if id, exists := l.idsByHandle[handle]; exists {
		return id
	}

	var id luaValue
	switch {
	case handle.Type == route.PoolRoute:
		id = l.addPool(handle.Pool, handle.Salt)
	case handle.Type == route.Destination:
		id = l.addServer(handle.Pool, handle.Position)
	case handle.Type == route.HashRoute && isWholePool(handle.Children):
		// In mcrouter, "HashRoute|Pool|a" places keys as "PoolRoute|a" does, so it has to here too.
		id = l.addPool(handle.Children[0].Pool, handle.Salt)
	default:
		id = l.addRoute(handle)
	}
	l.idsByHandle[handle] = id
	return id
}

// addPool adds a node that hashes keys over a whole pool.
func (l *nodeList) addPool(pool *route.Pool, salt string) luaValue {
	node := luaTable{"type": luaString("Pool"), "name": luaString(pool.Name)}
	if salt != "" {
		node["salt"] = luaString(salt)
	}
	return l.add(node)
}

// addServer adds a node for the server at an index of a pool.
func (l *nodeList) addServer(pool *route.Pool, index int) luaValue {
	return l.add(luaTable{
		"type":     luaString("Pool"),
		"name":     luaString(pool.Name),
		"position": luaInteger(index + 1),
	})
}

// addRoute adds a node that the script builds with the function of that type in ROUTES.
func (l *nodeList) addRoute(handle *route.Handle) luaValue {
	var children []luaValue
	for _, child := range handle.AllChildren() {
		children = append(children, l.addHandle(child))
	}

	node := luaTable{"type": luaString(string(handle.Type))}
	if handle.Exptime != nil {
		node["exptime"] = luaInteger(*handle.Exptime)
	}
	if handle.CapOnly {
		node["cap"] = luaTrue
	}
	if handle.ReturnBest {
		node["best"] = luaTrue
	}

	switch handle.Type {
	case route.ErrorRoute:
		node["message"] = luaString(cmp.Or(handle.Message, "ErrorRoute"))

	case route.HashRoute, route.LatestRoute:
		node["salt"] = luaString(handle.Salt)
		node["count"] = luaInteger(handle.FailoverCount)

	case route.OperationSelectorRoute:
		// AllChildren lists the policies by operation, and then the default.
		positions := luaTable{}
		for i, operation := range slices.Sorted(maps.Keys(handle.Policies)) {
			positions[operation] = luaInteger(i + 1)
		}
		if handle.Default == nil {
			noRoute := &route.Handle{Type: route.ErrorRoute, Message: "no route for this command"}
			children = append(children, l.addHandle(noRoute))
		}
		node["policies"] = positions.encode()
		node["default"] = luaInteger(len(children))

	case route.ReplicatedRoute:
		for index := range handle.Pool.Servers {
			children = append(children, l.addServer(handle.Pool, index))
		}
		node["mark"] = luaString(memcached.MarkPrefix)

	default:
		// The other types need only their children.
	}

	node["children"] = luaList(children)
	return l.add(node)
}

// isWholePool reports whether handles are all the servers of one pool, in order. There must be at least one.
func isWholePool(handles []*route.Handle) bool {
	pool := handles[0].Pool
	for i, handle := range handles {
		if handle.Type != route.Destination || handle.Pool != pool || handle.Position != i {
			return false
		}
	}
	return len(handles) == len(pool.Servers)
}
