package route

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var cacheNamePattern = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

// parsePool reads the definition of a pool. A pool with errors is still recorded, so that the routes to it do not
// report it as missing.
func (p *parser) parsePool(name string, definition *node) *Pool {
	pool := &Pool{Name: name, Location: definition.location(), Hashing: p.config.Hashing}
	p.config.Pools[name] = pool
	if !p.expectKind(definition, kindObject) {
		return pool
	}

	pool.ServerTimeout = p.optionalMilliseconds(definition, "server_timeout")
	pool.ConnectTimeout = p.optionalMilliseconds(definition, "connect_timeout")
	pool.KeepRoutingPrefix = p.optionalBool(definition, "keep_routing_prefix", false)
	pool.MissesWhenEmpty = !p.optionalBool(definition, "error_on_empty", true)
	pool.weights = definition.member("weights")
	pool.tags = definition.member("tags")
	p.parsePortOverride(pool, definition)
	p.parsePoolServers(pool, definition)
	p.parsePoolProtocol(pool, definition)

	// These only describe a pool, unless mcrouter is run with flags that the controller never gives it.
	for _, key := range []string{"name", "region", "cluster", "pool_locality"} {
		p.optionalString(definition, key)
	}
	for _, key := range []string{"hostnames", "failure_domains"} {
		p.optionalField(definition, key, kindList)
	}

	// When one object is both a route and its pool, the route reports the unknown fields.
	isAlsoRoute := definition.has("type") && definition.key != "pool" && definition.parent.key != "pools"
	if !isAlsoRoute {
		pool.McrouterOnly = append(pool.McrouterOnly, definition.unknownFields()...)
	}
	return pool
}

func (p *parser) parsePoolServers(pool *Pool, definition *node) {
	servers := definition.member("servers")
	cacheName := p.optionalField(definition, "memcached", kindString)

	switch {
	case servers != nil && cacheName != nil:
		p.errorf(cacheName, "cannot be given beside servers")
	case cacheName != nil:
		p.followCache(pool, cacheName)
	case definition.has("inherit"):
		pool.needsMcrouter(definition.member("inherit"), "a pool that inherits")
	case servers == nil:
		p.errorf(definition, `needs "servers", or the name of a Memcached in "memcached"`)
	default:
		p.parseServerList(pool, servers)
	}
}

func (p *parser) parseServerList(pool *Pool, servers *node) {
	if !p.expectKind(servers, kindList) {
		return
	}
	if len(servers.items) > MaxFanOut {
		p.errorf(servers, "has %d servers, and the limit is %d", len(servers.items), MaxFanOut)
		return
	}

	for _, server := range servers.items {
		if server.kind == kindObject {
			pool.members = servers.items
		} else if p.expectKind(server, kindString) {
			p.addServer(pool, server, server.text)
		}
	}
}

func (p *parser) addServer(pool *Pool, at *node, text string) {
	lacksPort := !strings.Contains(text, ":") || strings.HasSuffix(text, "]")
	if lacksPort && pool.portOverride != 0 {
		text = fmt.Sprint(text, ":", pool.portOverride)
	}

	server, err := parseServer(text)
	if err != nil {
		p.errorf(at, "%.300q %v", text, err)
		return
	}

	server.Location = at.location()
	server.Port = cmp.Or(pool.portOverride, server.Port)
	if server.Protocol != "" && server.Protocol != "ascii" {
		pool.needsMcrouter(at, "the "+server.Protocol+" protocol")
	}
	pool.Servers = append(pool.Servers, server)
}

func (p *parser) parsePoolProtocol(pool *Pool, definition *node) {
	field := p.optionalField(definition, "protocol", kindString)
	if field == nil {
		return
	}

	protocol := strings.ToLower(field.text)
	switch protocol {
	case "ascii":
	case "caret", "thrift", "umbrella":
		pool.needsMcrouter(field, "the "+protocol+" protocol")
	default:
		p.errorf(field, "%.64q is not a protocol; use ascii", field.text)
	}
}

func (p *parser) parsePortOverride(pool *Pool, definition *node) {
	port := p.intOr(definition, "port_override", 1, 0)
	if port > math.MaxUint16 {
		p.errorf(definition.member("port_override"), "must be a port from 1 to 65535")
	}
	pool.portOverride = uint16(port)
}

// optionalMilliseconds returns a timeout, or 0 if it is not given.
func (p *parser) optionalMilliseconds(object *node, key string) time.Duration {
	milliseconds := p.optionalInt(object, key, 1)
	if milliseconds == nil {
		return 0
	}
	return time.Duration(*milliseconds) * time.Millisecond
}

// followCache gives a pool the servers of the Memcached in its field "memcached".
func (p *parser) followCache(pool *Pool, field *node) {
	name := field.text
	cache, resolved := p.config.Follows[name]
	switch {
	case !cacheNamePattern.MatchString(name):
		p.errorf(field, "%.100q is not the name of a Memcached", name)
	case resolved:
		// Any number of pools can name the same cache, and each gets its own copy of the servers.
		if !p.reserve(field, len(cache.Servers)*referencesPerNode) {
			return
		}
	case len(p.config.Follows) == maxFollowedCaches:
		p.errorf(field, "pools can name at most %d Memcached resources", maxFollowedCaches)
	case p.resolveErr == nil:
		cache, p.resolveErr = p.sources.Cache(name)
		p.config.Follows[name] = cache
	}

	for _, server := range cache.Servers {
		p.addServer(pool, field, server)
	}
	pool.Follows = name
	pool.Replicated = cache.Replicated
	if pool.Replicated {
		p.config.ProxyOnly = append(p.config.ProxyOnly, featureAt(field, "a Memcached in mode Replicated"))
	}
	pool.Hashing = cmp.Or(cache.Hashing, pool.Hashing)
	if cache.Mirror != nil {
		p.addMirror(pool, field, cache.Mirror)
	}

	// mcrouter does not know the field "memcached".
	field.replacement = &node{kind: kindList, key: "servers"}
	for _, server := range pool.Servers {
		field.replacement.add("", kindString, server.String())
	}
}

func (p *parser) addMirror(pool *Pool, at *node, mirror *v1alpha1.PoolMirror) {
	if len(mirror.Servers) == 0 {
		p.errorf(at, "lists no servers")
	}
	if !p.reserve(at, len(mirror.Servers)*referencesPerNode) {
		return
	}

	pool.Mirror = &Pool{
		Location: at.location(),
		// No pool of spec.pools can have a bar in its name, and no route could refer to one in spec.config.
		Name:              pool.Name + "|mirror",
		Hashing:           mirror.Hashing,
		KeepRoutingPrefix: pool.KeepRoutingPrefix,
		ServerTimeout:     pool.ServerTimeout,
		ConnectTimeout:    pool.ConnectTimeout,
	}
	for _, server := range mirror.Servers {
		p.addServer(pool.Mirror, at, server)
	}
	p.config.ProxyOnly = append(p.config.ProxyOnly, featureAt(at, "a pool whose keys are moving"))
}

// parsePoolReference returns the pool that a route names, or defines in place. It returns nil after an error.
func (p *parser) parsePoolReference(n *node) *Pool {
	if n.kind == kindString {
		return p.findPool(n, n.text)
	}
	if !p.expectKind(n, kindObject) {
		return nil
	}
	name := p.requiredString(n, "name")
	if name == nil {
		return nil
	}

	isDefinition := n.has("servers") || n.has("memcached") || n.has("inherit")
	if !isDefinition {
		return p.findPool(name, name.text)
	}
	if p.config.Pools[name.text] != nil {
		p.errorf(name, "pool %.128q is already defined; refer to it by name", name.text)
		return nil
	}
	return p.parsePool(name.text, n)
}

// findPool returns the pool of that name, or nil after an error.
func (p *parser) findPool(at *node, name string) *Pool {
	pool := p.config.Pools[name]
	if pool == nil {
		// The root is "spec" for spec.pools, and has no name in spec.config.
		poolsPath := strings.TrimPrefix(p.config.node.key+".pools", ".")
		p.errorf(at, "pool %.128q is not in %s", name, poolsPath)
	}
	return pool
}

// needsMcrouter records a feature of the pool that only mcrouter supports.
func (p *Pool) needsMcrouter(at *node, feature string) {
	p.McrouterOnly = append(p.McrouterOnly, featureAt(at, feature))
}

// RoutingPrefixUse reports whether any pool below a route keeps the routing prefix, and whether any strips it.
func RoutingPrefixUse(top *Handle) (keeps, strips bool) {
	for _, handle := range Reachable(top) {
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
