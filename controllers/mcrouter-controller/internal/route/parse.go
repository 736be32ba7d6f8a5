package route

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var (
	// poolNamePattern excludes the characters that have a meaning in mcrouter's shorthand or preprocessor.
	poolNamePattern      = regexp.MustCompile(`^[A-Za-z0-9_.:/-]{1,128}$`)
	routingPrefixPattern = regexp.MustCompile(`^/[^/*\s]+/[^/*\s]+/$`)
)

// Cache is what a pool needs to know about the Memcached that it names.
type Cache struct {
	// Servers are written as in a pool.
	Servers    []string
	Replicated bool
	Hashing    v1alpha1.Hashing
	// Mirror is nil unless the cache's keys are moving.
	Mirror *v1alpha1.PoolMirror
}

// Sources finds what a configuration names.
type Sources struct {
	// Cache finds a Memcached.
	Cache func(name string) (Cache, error)
	// Import returns the text of a file for @import, and whether it exists. It can be nil.
	Import func(name string) (text string, found bool, err error)
}

// parser builds a Config. It continues after an error, so that several are reported at once. A method that fails
// records the error, and returns nil or a zero value.
type parser struct {
	config Config
	errors ErrorList

	sources Sources
	// resolveErr is the first error of sources.Cache.
	resolveErr error

	// definitions holds the definition of each named handle.
	definitions map[string]*node
	// parsedNames holds the result of each definition that has been parsed.
	parsedNames map[string][]*Handle
	// namesInProgress holds the names whose definitions are being parsed, outermost first.
	namesInProgress []string
	// namesAreOrdered is true if named_handles is a list. mcrouter then knows a name only after its definition.
	namesAreOrdered bool

	// references measures the size of the tree so far. See reserve.
	references int
}

// Parse validates what a spec routes. Its error is an ErrorList, or else the first error of sources.Cache.
//
// It repeats some of the CRD's rules, because those do not apply to spec.config, or to a resource that was stored
// under the predecessor's CRD.
func Parse(spec *v1alpha1.McrouterSpec, sources Sources) (Config, error) {
	prefix := cmp.Or(spec.RoutePrefix, DefaultPrefix)
	if !routingPrefixPattern.MatchString(prefix) {
		return Config{}, ErrorList{{Path: "spec.routePrefix", Message: "must look like /region/cluster/"}}
	}
	if spec.Config != "" && (spec.Route != "" || len(spec.Pools) > 0) {
		message := "takes the place of spec.pools and spec.route; remove those"
		return Config{}, ErrorList{{Path: "spec.config", Message: message}}
	}

	p := &parser{
		config: Config{
			Prefix:  prefix,
			Hashing: cmp.Or(spec.Hashing, v1alpha1.HashingMcrouter),
			Pools:   map[string]*Pool{},
			Follows: map[string]Cache{},
		},
		sources:     sources,
		definitions: map[string]*node{},
		parsedNames: map[string][]*Handle{},
	}
	if spec.Config == "" {
		p.config.Shorthand = spec.Route
		p.parseRoot(p.nodesFromSpec(spec))
		p.addMirrors(spec)
	} else {
		root, err := readDocument(spec, prefix, sources)
		if err != nil {
			return Config{}, err
		}
		if p.expectKind(root, kindObject) {
			p.parseRoot(root)
		}
	}

	if p.resolveErr != nil {
		return Config{}, p.resolveErr
	}
	if err := p.errors.Err(); err != nil {
		return Config{}, err
	}
	return p.config, nil
}

// nodesFromSpec turns spec.pools and spec.route into the JSON values of the same configuration.
func (p *parser) nodesFromSpec(spec *v1alpha1.McrouterSpec) *node {
	root := &node{kind: kindObject, key: "spec", position: &jsonm.Position{}}
	root.add("route", kindString, spec.Route)
	pools := root.add("pools", kindObject, "")

	for _, name := range sortedKeys(spec.Pools) {
		if !poolNamePattern.MatchString(name) {
			p.errorf(pools, "the name %q must have 1 to 128 letters, digits and the characters _ . : / -", name)
		}
		p.fillPoolFromSpec(pools.add(name, kindObject, ""), spec.Pools[name])
	}
	return root
}

func (p *parser) fillPoolFromSpec(pool *node, spec v1alpha1.Pool) {
	if spec.Memcached != "" {
		pool.add("memcached", kindString, spec.Memcached)
		if len(spec.Servers) == 0 {
			return
		}
	}

	servers := pool.add("servers", kindList, "")
	for i, server := range spec.Servers {
		servers.add(strconv.Itoa(i), kindString, server)
	}
	if len(spec.Servers) == 0 {
		p.errorf(servers, "is empty; list a server, or remove the pool")
	}
}

// addMirrors gives the pools of spec.pools their mirrors. spec.config has no such field.
func (p *parser) addMirrors(spec *v1alpha1.McrouterSpec) {
	for _, name := range sortedKeys(spec.Pools) {
		if mirror := spec.Pools[name].Mirror; mirror != nil {
			pool := p.config.Pools[name]
			p.addMirror(pool, pool.node.add("mirror", kindObject, ""), mirror)
		}
	}
}

func (p *parser) parseRoot(root *node) {
	p.config.Location = root.location()

	if pools := p.optionalField(root, "pools", kindObject); pools != nil {
		for _, pool := range pools.items {
			p.parsePool(pool.key, pool)
		}
	}
	if namedHandles := root.member("named_handles"); namedHandles != nil {
		p.parseNamedHandles(namedHandles)
	}

	route := root.member("route")
	routes := root.member("routes")
	switch {
	case route != nil && routes != nil:
		p.errorf(routes, `cannot be given beside "route"`)
	case route != nil:
		p.config.Routes = []Entry{{Route: p.parseTopHandle(route)}}
	case routes != nil:
		p.parseRoutes(routes)
	default:
		p.errorf(root, `the configuration needs "route" or "routes"`)
	}

	for _, member := range root.items {
		if member.key == "routing_options" {
			p.config.McrouterOnly = append(p.config.McrouterOnly, featureAt(member, "routing_options"))
		} else if !member.used {
			p.warnf(member, "means nothing to either engine")
		}
	}
}

// parseRoutes reads "routes": a map from an alias to its route, or a list of objects with both.
func (p *parser) parseRoutes(routes *node) {
	p.config.Prefixed = true
	if len(routes.items) == 0 {
		p.errorf(routes, "must be a list or an object with at least one route")
	}

	seenAliases := map[string]bool{}
	for _, item := range routes.items {
		if routes.kind == kindList {
			p.parseRoutesElement(item, seenAliases)
			continue
		}
		p.checkAlias(item, item.key, seenAliases)
		entry := Entry{Aliases: []string{item.key}, Route: p.parseTopHandle(item)}
		p.config.Routes = append(p.config.Routes, entry)
	}
}

func (p *parser) parseRoutesElement(element *node, seenAliases map[string]bool) {
	if !p.expectKind(element, kindObject) {
		return
	}
	aliases := p.requiredField(element, "aliases")
	route := p.requiredField(element, "route")
	if aliases == nil || route == nil || !p.expectKind(aliases, kindList) {
		return
	}
	if len(aliases.items) == 0 {
		p.errorf(aliases, "is empty, so no key could take this route")
	}

	entry := Entry{Route: p.parseTopHandle(route)}
	for _, alias := range aliases.items {
		if p.expectKind(alias, kindString) {
			p.checkAlias(alias, alias.text, seenAliases)
			entry.Aliases = append(entry.Aliases, alias.text)
		}
	}
	p.config.Routes = append(p.config.Routes, entry)
	p.config.McrouterOnly = append(p.config.McrouterOnly, element.unknownFields()...)
}

// checkAlias validates a routing prefix, and adds it to seen.
func (p *parser) checkAlias(at *node, alias string, seen map[string]bool) {
	if !routingPrefixPattern.MatchString(alias) {
		p.errorf(at, "the alias %.128q must look like /region/cluster/", alias)
	} else if seen[alias] {
		p.errorf(at, "the alias %s is given twice", alias)
	}
	seen[alias] = true
}
