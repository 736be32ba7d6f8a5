package route

import (
	"cmp"
	"regexp"
	"strconv"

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
}

// Resolver finds a Memcached by name.
type Resolver func(name string) (Cache, error)

// parser builds a Config. It continues after an error, so that several are reported at once. A method that fails
// records the error, and returns nil or a zero value.
type parser struct {
	config Config
	errors ErrorList

	resolve Resolver
	// resolveErr is the first error of resolve.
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

// Parse validates what a spec routes. Its error is an ErrorList, or else the first error of resolve.
//
// It repeats some of the CRD's rules, because those do not apply to spec.config, or to a resource that was stored
// under the predecessor's CRD.
func Parse(spec *v1alpha1.McrouterSpec, resolve Resolver) (Config, error) {
	prefix := cmp.Or(spec.RoutePrefix, DefaultPrefix)
	if !routingPrefixPattern.MatchString(prefix) {
		return Config{}, ErrorList{{Path: "spec.routePrefix", Message: "must look like /region/cluster/"}}
	}
	if spec.Config != "" && (spec.Route != "" || len(spec.Pools) > 0) {
		message := "takes the place of spec.pools and spec.route; remove those"
		return Config{}, ErrorList{{Path: "spec.config", Message: message}}
	}

	p := &parser{
		config:      Config{Prefix: prefix, Pools: map[string]*Pool{}, Follows: map[string]Cache{}},
		resolve:     resolve,
		definitions: map[string]*node{},
		parsedNames: map[string][]*Handle{},
	}
	if spec.Config == "" {
		p.config.Shorthand = spec.Route
		p.parseRoot(p.nodesFromSpec(spec))
	} else {
		doc, err := readDocument(spec.Config)
		if err != nil {
			return Config{}, err
		}
		p.parseDocument(doc)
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
	root := &node{kind: kindObject, key: "spec"}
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

func (p *parser) parseDocument(doc *document) {
	if !p.expectKind(doc.root, kindObject) {
		return
	}

	if doc.firstMacro == nil {
		p.parseRoot(doc.root)
	} else {
		p.config.Location = doc.root.location()
		p.config.McrouterOnly = []Feature{featureAt(doc.firstMacro, "macros")}
		p.parsePoolsBesideMacros(doc.root)
	}

	// This comes last, because parsing fills in the servers of each Memcached.
	p.config.Document = doc.plainJSON()
}

// parsePoolsBesideMacros reads the servers of a configuration whose routes only mcrouter can expand.
func (p *parser) parsePoolsBesideMacros(root *node) {
	pools := root.member("pools")
	if pools == nil || pools.kind != kindObject {
		return
	}

	for _, pool := range pools.items {
		errorsBefore := len(p.errors)
		p.parsePool(pool.key, pool)
		// What looks like a mistake can be a macro. Only a pool that names a Memcached has to be understood.
		if !pool.has("memcached") {
			p.errors = p.errors[:errorsBefore]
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
		} else if !member.used && len(p.config.Warnings) < MaxErrors {
			warning := member.location().Errorf("means nothing to either engine")
			p.config.Warnings = append(p.config.Warnings, warning)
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
