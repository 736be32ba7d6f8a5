package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// nodeList builds the field nodes of the data file. Its methods return the id of the node that they add. Equal nodes
// become one, so that a key with a wildcard prefix reaches a pool once, however many aliases lead to it.
type nodeList struct {
	config route.Config

	encoded     []luaValue
	idsByText   map[luaValue]luaValue
	idsByHandle map[*route.Handle]luaValue
	idsByPool   map[*route.Pool][]luaValue
}

func newNodeList(config route.Config) *nodeList {
	return &nodeList{
		config:      config,
		idsByText:   map[luaValue]luaValue{},
		idsByHandle: map[*route.Handle]luaValue{},
		idsByPool:   map[*route.Pool][]luaValue{},
	}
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
	switch pool := handle.HashedPool(); {
	case pool != nil:
		id = l.addHashedPool(handle, pool)
	case handle.Type == route.Destination:
		id = l.addServer(handle.Pool, handle.Position)
	default:
		id = l.addRoute(handle)
	}
	l.idsByHandle[handle] = id
	return id
}

// addChildren adds some children of a route. If that route gets keys with their routing prefix, the children whose
// pools do not keep it are put behind a node that removes it.
func (l *nodeList) addChildren(parent *route.Handle, children ...*route.Handle) []luaValue {
	hasPrefix := l.config.Prefixed && getsRoutingPrefix(parent)

	var ids []luaValue
	for _, child := range children {
		id := l.addHandle(child)
		if hasPrefix && !acceptsRoutingPrefix(child) {
			remover := luaTable{"type": luaString(string(route.ModifyKeyRoute)), "children": luaList([]luaValue{id})}
			addKeyChange(remover, &route.KeyChange{RoutingPrefix: new("")}, true)
			id = l.add(remover)
		}
		ids = append(ids, id)
	}
	return ids
}

// addServer adds a node for the server at an index of a pool.
func (l *nodeList) addServer(pool *route.Pool, index int) luaValue {
	return l.add(luaTable{
		"type":     luaString("Pool"),
		"name":     luaString(pool.Name),
		"position": luaInteger(index + 1),
	})
}

// addServers adds a node for each server of a pool.
func (l *nodeList) addServers(pool *route.Pool) []luaValue {
	if l.idsByPool[pool] == nil {
		for index := range pool.Servers {
			l.idsByPool[pool] = append(l.idsByPool[pool], l.addServer(pool, index))
		}
	}
	return slices.Clone(l.idsByPool[pool])
}

// addHashedPool adds a node that hashes keys over all the servers of a pool.
func (l *nodeList) addHashedPool(handle *route.Handle, pool *route.Pool) luaValue {
	hash := l.config.HashOf(handle)
	node := luaTable{
		"placement": encodePlacement(hash, len(pool.Servers), pool.KeepRoutingPrefix),
		// The frontend reads a counter through this node, and not from each server.
		"is_pool": luaTrue,
	}

	switch {
	case len(pool.Servers) == 0 && pool.MissesWhenEmpty:
		return l.addRoute(&route.Handle{Type: route.NullRoute})
	case len(pool.Servers) == 0:
		return l.addRoute(&route.Handle{Type: route.ErrorRoute, Message: "the pool has no servers"})
	case pool.Mirror != nil:
		l.describeMirror(node, pool)
	case len(handle.Shadows) > 0:
		l.describeShadows(node, handle, l.addServers(pool))
	case len(pool.Servers) == 1:
		return l.addServer(pool, 0)
	case hash.Function == route.PoolJump:
		// The proxy does this hashing by itself.
		node = luaTable{"type": luaString("Pool"), "name": luaString(pool.Name)}
		if hash.Salt != "" {
			node["salt"] = luaString(hash.Salt)
		}
	default:
		node["type"] = luaString(string(route.HashRoute))
		node["children"] = luaList(l.addServers(pool))
	}
	return l.add(node)
}

// encodePlacement returns the table that new_locator in lua/ takes.
func encodePlacement(hash route.Hash, count int, skipsPrefix bool) luaValue {
	placement := luaTable{"name": luaString(string(hash.Function)), "count": luaInteger(count)}
	placement.setIf("skips_prefix", skipsPrefix)
	if hash.Salt != "" {
		placement["salt"] = luaString(hash.Salt)
	}

	var thresholds, tags []luaValue
	for _, weight := range hash.Weights {
		thresholds = append(thresholds, luaInteger(keyhash.Threshold(weight)))
	}
	for _, tag := range hash.Tags {
		tags = append(tags, luaString(tag))
	}
	if thresholds != nil {
		placement["thresholds"] = luaList(thresholds)
	}
	if tags != nil {
		placement["tags"] = luaList(tags)
	}
	return placement.encode()
}

func (l *nodeList) describeMirror(node luaTable, pool *route.Pool) {
	mirror := pool.Mirror
	var addresses []luaValue
	for _, server := range slices.Concat(pool.Servers, mirror.Servers) {
		addresses = append(addresses, luaString(server.Address()))
	}

	node["type"] = luaString("MirrorRoute")
	node["mirror"] = encodePlacement(mirror.Resolve(route.Hash{}), len(mirror.Servers), false)
	node["addresses"] = luaList(addresses)
	node["children"] = luaList(slices.Concat(l.addServers(pool), l.addServers(mirror)))
}

// describeShadows makes a node a ShadowRoute over those children.
func (l *nodeList) describeShadows(node luaTable, handle *route.Handle, children []luaValue) {
	var shadows []luaValue
	for _, shadow := range handle.Shadows {
		children = append(children, l.addChildren(handle, shadow.Target)...)
		fields := luaTable{
			"first_child": luaInteger(shadow.FirstChild + 1),
			"last_child":  luaInteger(shadow.EndChild),
			"first_hash":  luaInteger(keyhash.Threshold(shadow.FirstKeyShare)),
			"last_hash":   luaInteger(keyhash.Threshold(shadow.LastKeyShare)),
			"share":       luaNumber(shadow.RequestShare),
		}
		if len(shadow.Keys) > 0 {
			fields["keys"] = luaSet(shadow.Keys)
		}
		shadows = append(shadows, fields.encode())
	}

	node["type"] = luaString(string(route.ShadowRoute))
	node["children"] = luaList(children)
	node["shadows"] = luaList(shadows)
	node.setIf("skips_prefix", getsRoutingPrefix(handle))
}

// getsRoutingPrefix reports whether keys reach a route with their routing prefix. The script removes it as early as
// it can: above the first route whose pools all do not keep it.
func getsRoutingPrefix(handle *route.Handle) bool {
	keeps, _ := route.RoutingPrefixUse(handle)
	return keeps
}

// acceptsRoutingPrefix is also true for a route that reaches no pool, which then answers with the key that the client
// gave.
func acceptsRoutingPrefix(handle *route.Handle) bool {
	keeps, strips := route.RoutingPrefixUse(handle)
	return keeps || !strips
}

// addRoute adds a node that the script builds with the function of that type in ROUTES.
func (l *nodeList) addRoute(handle *route.Handle) luaValue {
	children := l.addChildren(handle, handle.AllChildren()...)
	node := luaTable{"type": luaString(string(handle.Type))}

	switch handle.Type {
	case route.HashRoute:
		node["placement"] = encodePlacement(l.config.HashOf(handle), len(children), getsRoutingPrefix(handle))

	case route.ShadowRoute:
		node["placement"] = encodePlacement(route.Hash{Function: route.Ch3}, 1, false)
		l.describeShadows(node, handle, l.addChildren(handle, handle.Children...))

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
		children = l.addServers(handle.Pool)
		node["mark"] = luaString(memcached.MarkPrefix)

	default:
		addOptions(node, handle)
	}

	node["children"] = luaList(children)
	return l.add(node)
}
