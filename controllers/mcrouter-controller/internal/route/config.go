// Package route reads a spec's pools and route, or a whole mcrouter configuration,
// into one checked tree, from which each engine renders its files.
package route

import (
	"slices"
	"time"
)

// The limits of a configuration, on any engine.
const (
	// MaxBytes is the size of a configuration.
	MaxBytes = 256 << 10
	// MaxDepth is how many routes a request may pass through.
	MaxDepth = 32
	// MaxFanOut is the number of children of one route, and of servers in one pool.
	MaxFanOut = 1024
	// maxFollowed is the number of Memcached resources that pools may name.
	maxFollowed = 64
	// maxNesting is the depth of the JSON itself.
	maxNesting = 4 * MaxDepth
)

// DefaultPrefix is the routing prefix of keys that have none, unless the spec names another.
const DefaultPrefix = "/././"

// Config is what a router serves.
type Config struct {
	// Routes holds the entries of "routes", or the one "route". It is empty when
	// the configuration has macros, which only mcrouter can expand.
	Routes []Entry
	// Prefixed is true for "routes": keys may then start with a routing prefix.
	Prefixed bool
	// Prefix is the routing prefix of keys that have none.
	Prefix string
	// Pools holds every pool by name, used or not.
	Pools map[string]*Pool
	// Follows holds the Memcached resources that pools name.
	Follows map[string]Cache
	// Addresses maps hosts to the addresses to dial in their place. Parse leaves it empty.
	Addresses map[string]string

	// Shorthand is spec.route, and Document is spec.config as plain JSON with every
	// pool's servers listed. One of them is empty.
	Shorthand, Document string
	// McrouterOnly is what the tree cannot express, and NotMcrouter what mcrouter would not load.
	McrouterOnly, NotMcrouter []Refusal
	// Warnings are about what mcrouter ignores too.
	Warnings Faults

	Place
}

// Entry is a route with its routing prefixes.
type Entry struct {
	Aliases []string
	Route   *Handle
}

// Handle is a node of a route. A named handle is one node with several parents.
type Handle struct {
	Type Type
	// Children are in order. Those of WarmUpRoute and L1L2CacheRoute are the cold
	// side and then the warm one.
	Children []*Handle
	// Policies and Default are a selector's choices, by operation or by key prefix.
	Policies map[string]*Handle
	Default  *Handle

	// Pool belongs to a PoolRoute, a ReplicatedRoute or a Destination, which is
	// the server at Position.
	Pool     *Pool
	Position int

	// Salt changes the placement of a PoolRoute or HashRoute, or a LatestRoute's order.
	Salt string
	// Message is the text of an ErrorRoute.
	Message string
	// Exptime is what a ModifyExptimeRoute sets, or with CapOnly the most that it
	// allows. For a copy from warm to cold, nil keeps what the item has left.
	Exptime *int
	CapOnly bool
	// Count is how many children a LatestRoute tries.
	Count int
	// ReturnBest has a MissFailoverRoute prefer a miss to the last child's error.
	ReturnBest bool

	// McrouterOnly is what was written for this handle that the tree cannot express.
	McrouterOnly []Refusal
	Place

	depth int
}

// Pool is an ordered list of servers.
type Pool struct {
	Name    string
	Servers []Server
	// Follows names the Memcached that it follows, and Replicated is true if that is in that mode.
	Follows           string
	Replicated        bool
	KeepRoutingPrefix bool
	// ServerTimeout and ConnectTimeout are 0 for the engine's default.
	ServerTimeout, ConnectTimeout time.Duration

	// McrouterOnly is what was written for this pool that the tree cannot express.
	McrouterOnly []Refusal
	Place

	// destinations are shared by every list of its servers.
	destinations []*Handle
}

// Below returns the handles that h can send a request to, in a stable order.
func (h *Handle) Below() []*Handle {
	below := slices.Clone(h.Children)
	for _, key := range sortedKeys(h.Policies) {
		below = append(below, h.Policies[key])
	}
	if h.Default != nil {
		below = append(below, h.Default)
	}
	return below
}

// Reach returns each handle that a request can pass through once, children first.
func Reach(roots ...*Handle) []*Handle {
	var order []*Handle
	seen := map[*Handle]bool{}
	var visit func(*Handle)
	visit = func(handle *Handle) {
		if !seen[handle] {
			seen[handle] = true
			for _, child := range handle.Below() {
				visit(child)
			}
			order = append(order, handle)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Handles is Reach for all the routes.
func (c Config) Handles() []*Handle {
	var roots []*Handle
	for _, entry := range c.Routes {
		roots = append(roots, entry.Route)
	}
	return Reach(roots...)
}

// UsedPools returns the pools that a request can reach. With macros, that may be any.
func (c Config) UsedPools() []*Pool {
	var pools []*Pool
	if len(c.Routes) == 0 {
		for _, name := range sortedKeys(c.Pools) {
			pools = append(pools, c.Pools[name])
		}
	}
	seen := map[*Pool]bool{nil: true}
	for _, handle := range c.Handles() {
		if !seen[handle.Pool] {
			seen[handle.Pool], pools = true, append(pools, handle.Pool)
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
			if !seen[server.Address()] {
				seen[server.Address()], servers = true, append(servers, server)
			}
		}
	}
	return servers
}

// CheckPrefix says so if keys with no routing prefix have no route. It is apart from
// Parse because it is the least telling fault of a file that has others.
func (c Config) CheckPrefix() error {
	if !c.Prefixed || slices.ContainsFunc(c.Routes, func(entry Entry) bool { return slices.Contains(entry.Aliases, c.Prefix) }) {
		return nil
	}
	return Faults{Place{c.at.get("routes")}.Fault(
		"no route has the alias %s, which serves keys with no routing prefix; add it, or set spec.routePrefix to one such as %s", c.Prefix, c.Routes[0].Aliases[0])}
}
