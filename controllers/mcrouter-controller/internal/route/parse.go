package route

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var (
	// poolName leaves out what mcrouter's shorthand and preprocessor give a meaning.
	poolName      = regexp.MustCompile(`^[A-Za-z0-9_.:/-]{1,128}$`)
	routingPrefix = regexp.MustCompile(`^/[^/*\s]+/[^/*\s]+/$`)
)

// Cache is a Memcached resource, as a pool that names it needs it.
type Cache struct {
	// Servers are written as in a pool.
	Servers    []string
	Replicated bool
}

// Resolver finds a Memcached by name.
type Resolver func(name string) (Cache, error)

// parser goes on after a fault, to report several at once. What it cannot read it
// leaves out.
type parser struct {
	config  Config
	faults  Faults
	resolve Resolver
	// unresolved is the first error of resolve.
	unresolved error

	// declared holds what named_handles says, and built what has been made of each name.
	declared map[string]*value
	built    map[string][]*Handle
	// building holds the names under construction, outermost first.
	building []string
	// ordered is true when mcrouter knows a name only after its definition.
	ordered bool
	// references measures the tree so far. See afford.
	references int
}

// Parse checks what a spec routes. Its error is Faults, or else one of resolve. The
// CRD refuses some faults first, but not in a resource that was stored before it.
func Parse(spec *v1alpha1.McrouterSpec, resolve Resolver) (Config, error) {
	p := &parser{
		config:  Config{Prefix: cmp.Or(spec.RoutePrefix, DefaultPrefix), Pools: map[string]*Pool{}, Follows: map[string]Cache{}},
		resolve: resolve, declared: map[string]*value{}, built: map[string][]*Handle{},
	}
	switch {
	case !routingPrefix.MatchString(p.config.Prefix):
		return Config{}, Faults{{Path: "spec.routePrefix", Cause: "must look like /region/cluster/"}}
	case spec.Config == "":
		p.config.Shorthand = spec.Route
		p.top(p.fromSpec(spec))
	case spec.Route != "" || len(spec.Pools) > 0:
		return Config{}, Faults{{Path: "spec.config", Cause: "takes the place of spec.pools and spec.route; remove those"}}
	default:
		doc, err := readDocument(spec.Config)
		if err != nil {
			return Config{}, err
		}
		if doc.macro != nil {
			p.withMacros(doc)
		} else if p.is(doc.root, object) {
			p.top(doc.root)
		}
		p.config.Document = doc.standard()
	}
	if err := cmp.Or(p.unresolved, p.faults.Err()); err != nil {
		return Config{}, err
	}
	return p.config, nil
}

// fromSpec puts spec.pools and spec.route into the form of a configuration.
func (p *parser) fromSpec(spec *v1alpha1.McrouterSpec) *value {
	root := &value{kind: object, key: "spec"}
	root.add("route", text, spec.Route)
	pools := root.add("pools", object, "")
	for _, name := range sortedKeys(spec.Pools) {
		given, pool := spec.Pools[name], pools.add(name, object, "")
		if !poolName.MatchString(name) {
			p.fail(pools, "the name %q must have 1 to 128 letters, digits and the characters _ . : / -", name)
		}
		if given.Memcached != "" {
			pool.add("memcached", text, given.Memcached)
		}
		if given.Memcached == "" || len(given.Servers) > 0 {
			servers := pool.add("servers", list, "")
			for i, server := range given.Servers {
				servers.add(strconv.Itoa(i), text, server)
			}
			if len(given.Servers) == 0 {
				p.fail(servers, "is empty; list a server, or remove the pool")
			}
		}
	}
	return root
}

// withMacros reads only the pools that are written out, for their servers.
func (p *parser) withMacros(doc *document) {
	p.config.Place = Place{doc.root}
	p.config.McrouterOnly = []Refusal{{Place{doc.macro}, "macros"}}
	if !p.is(doc.root, object) {
		return
	}
	if pools := doc.root.get("pools"); pools != nil && pools.kind == object {
		for _, written := range pools.items {
			before := len(p.faults)
			p.pool(written.key, written)
			if written.get("memcached") == nil {
				p.faults = p.faults[:before]
			}
		}
	}
}

func (p *parser) top(root *value) {
	p.config.Place = Place{root}
	if pools := p.field(root, "pools", object); pools != nil {
		for _, written := range pools.items {
			p.pool(written.key, written)
		}
	}
	p.namedHandles(root.get("named_handles"))

	switch one, several := root.get("route"), root.get("routes"); {
	case one != nil && several != nil:
		p.fail(several, `cannot be given beside "route"`)
	case one != nil:
		p.config.Routes = []Entry{{Route: p.topHandle(one)}}
	case several != nil:
		p.config.Prefixed = true
		p.entries(several)
	default:
		p.fail(root, `the configuration needs "route" or "routes"`)
	}

	for _, member := range root.items {
		if member.key == "routing_options" {
			p.config.McrouterOnly = append(p.config.McrouterOnly, Refusal{Place{member}, "routing_options"})
		} else if !member.read && len(p.config.Warnings) < MaxFaults {
			p.config.Warnings = append(p.config.Warnings, Place{member}.Fault("means nothing to either engine"))
		}
	}
}

// entries reads "routes": a list of aliases with a route, or a map from one to the other.
func (p *parser) entries(routes *value) {
	if len(routes.items) == 0 {
		p.fail(routes, "must be a list or an object with at least one route")
	}
	seen := map[string]bool{}
	alias := func(at *value, name string) string {
		if !routingPrefix.MatchString(name) {
			p.fail(at, "the alias %.128q must look like /region/cluster/", name)
		} else if seen[name] {
			p.fail(at, "the alias %s is given twice", name)
		}
		seen[name] = true
		return name
	}
	for _, written := range routes.items {
		if routes.kind == object {
			p.config.Routes = append(p.config.Routes, Entry{Aliases: []string{alias(written, written.key)}, Route: p.topHandle(written)})
			continue
		}
		if !p.is(written, object) {
			continue
		}
		aliases, route := p.need(written, "aliases"), p.need(written, "route")
		if aliases == nil || route == nil || !p.is(aliases, list) {
			continue
		}
		if len(aliases.items) == 0 {
			p.fail(aliases, "is empty, so no key could take this route")
		}
		entry := Entry{Route: p.topHandle(route)}
		for _, name := range aliases.items {
			if p.is(name, text) {
				entry.Aliases = append(entry.Aliases, alias(name, name.text))
			}
		}
		p.config.Routes = append(p.config.Routes, entry)
		p.config.McrouterOnly = append(p.config.McrouterOnly, unread(written)...)
	}
}

func (p *parser) fail(at *value, format string, args ...any) {
	// More than are shown, since they are sorted and thinned first.
	if len(p.faults) < 10*MaxFaults {
		p.faults = append(p.faults, Place{at}.Fault(format, args...))
	}
}

func (p *parser) is(v *value, want kind) bool {
	if v.kind != want {
		p.fail(v, "must be %s, not %s", want, v.kind)
	}
	return v.kind == want
}

// field returns a member that is there and of the right kind, or nil.
func (p *parser) field(v *value, key string, want kind) *value {
	if member := v.get(key); member != nil && p.is(member, want) {
		return member
	}
	return nil
}

// need returns a member that has to be there, or nil.
func (p *parser) need(v *value, key string) *value {
	member := v.get(key)
	if member == nil {
		p.fail(v, "needs the field %q", key)
	}
	return member
}

func (p *parser) text(v *value, key string) string {
	if member := p.field(v, key, text); member != nil {
		return member.text
	}
	return ""
}

func (p *parser) flag(v *value, key string, fallback bool) bool {
	if member := p.field(v, key, boolean); member != nil {
		return member.text == "true"
	}
	return fallback
}

// integer returns a member of at least that value, or nil.
func (p *parser) integer(v *value, key string, least int) *int {
	member := p.field(v, key, number)
	if member == nil {
		return nil
	}
	parsed, err := strconv.ParseInt(member.text, 10, 32)
	if err != nil || int(parsed) < least {
		p.fail(member, "must be a whole number from %d to 2147483647, not %.32s", least, member.text)
		return nil
	}
	return new(int(parsed))
}

// unread returns the members that the parser had no use for.
func unread(v *value) (refusals []Refusal) {
	if v.kind != object {
		return nil
	}
	for _, member := range v.items {
		if !member.read {
			refusals = append(refusals, Refusal{Place{member}, "this field"})
		}
	}
	return refusals
}

func sortedKeys[T any](items map[string]T) []string { return slices.Sorted(maps.Keys(items)) }
