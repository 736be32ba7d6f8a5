package route

import (
	"maps"
	"slices"
	"time"
)

// DefaultPrefix is the routing prefix of keys that have none, unless the spec names another.
const DefaultPrefix = "/././"

// Config is what a router serves.
type Config struct {
	Location

	// Routes holds the entries of "routes", or the one "route". It is empty if the configuration has macros,
	// which only mcrouter can expand.
	Routes []Entry
	// Prefixed is true for "routes". Keys can then start with a routing prefix.
	Prefixed bool
	// Prefix is the routing prefix of keys that have none.
	Prefix string
	// Pools holds every pool by name, whether or not a route uses it.
	Pools map[string]*Pool
	// Follows holds the Memcached resources that pools name.
	Follows map[string]Cache
	// Addresses maps host names to the IP addresses to dial in their place. Parse leaves it to the caller.
	Addresses map[string]string

	// Shorthand is spec.route. It is empty if Document is set.
	Shorthand string
	// Document is spec.config as plain JSON, with the servers of every pool listed.
	Document string

	// McrouterOnly lists the top-level features that the tree cannot express. Pools and handles have their own.
	McrouterOnly []Feature
	// ProxyOnly lists the features that mcrouter would not load.
	ProxyOnly []Feature
	// Warnings lists the fields that both engines ignore.
	Warnings ErrorList
}

// Entry is a top route with its routing prefixes.
type Entry struct {
	Aliases []string
	Route   *Handle
}

// Handle is a node of the tree. A named handle is one node with several parents.
type Handle struct {
	Location

	Type Type
	// Children are in order. WarmUpRoute and L1L2CacheRoute have the cold cache first and the warm one second.
	Children []*Handle
	// Policies are a selector's children by operation or by key prefix.
	Policies map[string]*Handle
	// Default is a selector's child for the requests that match no policy. It can be nil.
	Default *Handle

	// Pool is set for a PoolRoute, a ReplicatedRoute and a Destination.
	Pool *Pool
	// Position is the index in Pool of a Destination's server.
	Position int

	// Salt changes the placement of keys in a PoolRoute or a HashRoute, or the order of a LatestRoute.
	Salt string
	// Message is the text of an ErrorRoute.
	Message string
	// Exptime is the expiry that a ModifyExptimeRoute sets. In a two-level route it is the expiry of a copy, and
	// nil keeps the time that the item has left.
	Exptime *int
	// CapOnly makes Exptime an upper limit.
	CapOnly bool
	// FailoverCount is how many children a LatestRoute tries.
	FailoverCount int
	// ReturnBest makes a MissFailoverRoute prefer a miss to the last child's error.
	ReturnBest bool

	// McrouterOnly lists the features of this handle that the tree cannot express.
	McrouterOnly []Feature

	// depth counts the handles on the longest path down from this one, itself included.
	depth int
}

// Pool is an ordered list of servers.
type Pool struct {
	Location

	Name    string
	Servers []Server
	// Follows is the name of the Memcached whose servers these are, if any.
	Follows string
	// Replicated is true if that Memcached is in mode Replicated.
	Replicated bool
	// KeepRoutingPrefix sends keys to the servers with their routing prefix.
	KeepRoutingPrefix bool
	// ServerTimeout and ConnectTimeout are 0 for the engine's default.
	ServerTimeout  time.Duration
	ConnectTimeout time.Duration

	// McrouterOnly lists the features of this pool that the tree cannot express.
	McrouterOnly []Feature

	// destinations holds a handle for each server, which all uses of "Pool|name" share.
	destinations []*Handle
}

// AllChildren returns the handles that h can send a request to: Children, then Policies by key, then Default.
func (h *Handle) AllChildren() []*Handle {
	children := slices.Clone(h.Children)
	for _, key := range sortedKeys(h.Policies) {
		children = append(children, h.Policies[key])
	}
	if h.Default != nil {
		children = append(children, h.Default)
	}
	return children
}

// Reachable returns the roots and every handle below them, each once, with children before their parents.
func Reachable(roots ...*Handle) []*Handle {
	var handles []*Handle
	seen := map[*Handle]bool{}

	var visit func(*Handle)
	visit = func(handle *Handle) {
		if seen[handle] {
			return
		}
		seen[handle] = true
		for _, child := range handle.AllChildren() {
			visit(child)
		}
		handles = append(handles, handle)
	}

	for _, root := range roots {
		visit(root)
	}
	return handles
}

// Handles returns every handle that a request can reach, with children before their parents.
func (c Config) Handles() []*Handle {
	var roots []*Handle
	for _, entry := range c.Routes {
		roots = append(roots, entry.Route)
	}
	return Reachable(roots...)
}

// HasMacros reports whether the configuration uses mcrouter's preprocessor, so that its routes are not known.
func (c Config) HasMacros() bool {
	return len(c.Routes) == 0
}

// UsedPools returns the pools that a request can reach. With macros, that can be any of them.
func (c Config) UsedPools() []*Pool {
	var pools []*Pool
	if c.HasMacros() {
		for _, name := range sortedKeys(c.Pools) {
			pools = append(pools, c.Pools[name])
		}
		return pools
	}

	seen := map[*Pool]bool{}
	for _, handle := range c.Handles() {
		if handle.Pool != nil && !seen[handle.Pool] {
			seen[handle.Pool] = true
			pools = append(pools, handle.Pool)
		}
	}
	return pools
}

// Servers returns the servers of the used pools, each address once.
func (c Config) Servers() []Server {
	var servers []Server
	seen := map[string]bool{}
	for _, pool := range c.UsedPools() {
		for _, server := range pool.Servers {
			address := server.Address()
			if !seen[address] {
				seen[address] = true
				servers = append(servers, server)
			}
		}
	}
	return servers
}

// CheckDefaultPrefix returns an ErrorList if keys with no routing prefix have no route. It is not part of Parse,
// so that an engine can first report its own errors, which say more.
func (c Config) CheckDefaultPrefix() error {
	if !c.Prefixed {
		return nil
	}
	for _, entry := range c.Routes {
		if slices.Contains(entry.Aliases, c.Prefix) {
			return nil
		}
	}

	routes := c.node.member("routes").location()
	return ErrorList{routes.Errorf(
		"no route has the alias %s, which serves keys with no routing prefix; "+
			"add it, or set spec.routePrefix to one such as %s",
		c.Prefix, c.Routes[0].Aliases[0],
	)}
}

func sortedKeys[T any](items map[string]T) []string {
	return slices.Sorted(maps.Keys(items))
}
