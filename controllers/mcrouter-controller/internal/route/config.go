package route

import (
	"maps"
	"slices"
	"time"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// DefaultPrefix is the routing prefix of keys that have none, unless the spec names another.
const DefaultPrefix = "/././"

// Config is what a router serves.
type Config struct {
	Location

	// Routes holds the entries of "routes", or the one "route".
	Routes []Entry
	// Prefixed is true for "routes". Keys can then start with a routing prefix.
	Prefixed bool
	// Prefix is the routing prefix of keys that have none.
	Prefix string
	// Hashing is what Ch3 means for a HashRoute, and for the pools that list their servers.
	Hashing v1alpha1.Hashing
	// Pools holds every pool by name, whether or not a route uses it.
	Pools map[string]*Pool
	// Follows holds the Memcached resources that pools name.
	Follows map[string]Cache
	// Addresses maps host names to the IP addresses to dial in their place. Parse leaves it to the caller.
	Addresses map[string]string

	// Shorthand is spec.route. It is empty for spec.config.
	Shorthand string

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
	// MigrateRoute has "from" first and "to" second.
	Children []*Handle
	// Policies are a selector's children by operation or by key prefix.
	Policies map[string]*Handle
	// Default is a selector's child for the requests that match no policy. It can be nil.
	Default *Handle

	// Pool is set for a PoolRoute, a ReplicatedRoute and a Destination.
	Pool *Pool
	// Position is the index in Pool of a Destination's server.
	Position int

	// Hash is how a PoolRoute or a HashRoute chooses. The other types that choose a child have only its Salt.
	Hash Hash
	// Shadows are those of a PoolRoute or a ShadowRoute.
	Shadows []Shadow
	// Failover is for a FailoverRoute and a LatestRoute.
	Failover Failover
	// Each of these is set for the type of that name.
	Migration *Migration
	KeyChange *KeyChange
	BigValue  *BigValue
	Latency   *Latency

	// Message is the text of an ErrorRoute, and Failure is the kind of failure that it stands for, if it names one.
	Message string
	Failure Failure
	// Exptime is the expiry that a ModifyExptimeRoute sets. In a two-level route it is the expiry of a copy, and
	// nil keeps the time that the item has left.
	Exptime *int
	// CapOnly makes Exptime an upper limit.
	CapOnly bool
	// FailoverCount is how many children a LatestRoute or a LoadBalancerRoute tries.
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
	// Hashing is what Ch3 means for this pool.
	Hashing v1alpha1.Hashing
	// Mirror is the other layout of a pool whose keys are moving, or nil.
	Mirror *Pool
	// MissesWhenEmpty makes a pool without servers answer with a miss, and not with an error.
	MissesWhenEmpty bool
	// KeepRoutingPrefix sends keys to the servers with their routing prefix.
	KeepRoutingPrefix bool
	// ServerTimeout and ConnectTimeout are 0 for the engine's default.
	ServerTimeout  time.Duration
	ConnectTimeout time.Duration

	// McrouterOnly lists the features of this pool that the tree cannot express.
	McrouterOnly []Feature

	// weights and tags are the pool's own fields, which a PoolRoute uses unless it has others. Either can be nil.
	weights *node
	tags    *node
	// portOverride replaces the port of every server, unless it is 0.
	portOverride uint16
	// members is set only if some of the pool's "servers" are routes. It then has all of them.
	members []*node
	// expanding is true while those routes are being read.
	expanding bool
	// destinations holds a handle for each server, which all uses of "Pool|name" share.
	destinations []*Handle
}

// AllChildren returns the handles that h can send a request to: Children, Policies by key, Default, and then the
// targets of Shadows.
func (h *Handle) AllChildren() []*Handle {
	children := slices.Clone(h.Children)
	for _, key := range sortedKeys(h.Policies) {
		children = append(children, h.Policies[key])
	}
	if h.Default != nil {
		children = append(children, h.Default)
	}
	for _, shadow := range h.Shadows {
		children = append(children, shadow.Target)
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

// UsedPools returns the pools that a request can reach, with their mirrors.
func (c Config) UsedPools() []*Pool {
	var pools []*Pool
	seen := map[*Pool]bool{}
	for _, handle := range c.Handles() {
		pool := handle.Pool
		if pool == nil || seen[pool] {
			continue
		}
		seen[pool] = true
		pools = append(pools, pool)
		if pool.Mirror != nil {
			pools = append(pools, pool.Mirror)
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
