package route

import (
	"cmp"
	"slices"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// HashFunction is a way to choose a child for a key.
type HashFunction string

// The hash functions of mcrouter that both engines have.
const (
	Ch3         HashFunction = "Ch3"
	WeightedCh3 HashFunction = "WeightedCh3"
	Crc32       HashFunction = "Crc32"
	Rendezvous  HashFunction = "Rendezvous"
	ConstShard  HashFunction = "ConstShard"
)

// What Ch3 becomes with hashing Jump.
const (
	// PoolJump is for all the servers of a pool.
	PoolJump HashFunction = "PoolJump"
	// RouteJump is for any other children.
	RouteJump HashFunction = "RouteJump"
)

// missingWeight is what mcrouter gives the children that come after the last weight.
const missingWeight = 0.5

var mcrouterOnlyHashFunctions = []string{"WeightedCh3Rv", "WeightedCh4", "WeightedRendezvous", "Latest", "LoadBalancer"}

// Hash is how a route chooses a child for a key.
type Hash struct {
	// Function is empty for the default, which is Ch3.
	Function HashFunction
	Salt     string
	// Weights has one for each child of WeightedCh3, and Tags has one for each child of Rendezvous.
	Weights []float64
	Tags    []string
}

// HashedPool returns the pool over whose servers a handle hashes keys, or nil. In mcrouter, "HashRoute|Pool|a" places
// keys as "PoolRoute|a" does.
func (h *Handle) HashedPool() *Pool {
	if h.Type == PoolRoute {
		return h.Pool
	}
	if h.Type != HashRoute {
		return nil
	}

	pool := h.Children[0].Pool
	for i, child := range h.Children {
		if child.Type != Destination || child.Pool != pool || child.Position != i {
			return nil
		}
	}
	if len(h.Children) != len(pool.Servers) {
		return nil
	}
	return pool
}

// HashOf returns how a PoolRoute or a HashRoute chooses, given the hashing of its pool or of the router.
func (c Config) HashOf(handle *Handle) Hash {
	if pool := handle.HashedPool(); pool != nil {
		return pool.Resolve(handle.Hash)
	}

	hash := handle.Hash
	hash.Function = cmp.Or(hash.Function, Ch3)
	if hash.Function == Ch3 && c.Hashing == v1alpha1.HashingJump {
		hash.Function = RouteJump
	}
	return hash
}

// Resolve returns what a hash means for all the servers of this pool.
func (p *Pool) Resolve(hash Hash) Hash {
	hash.Function = cmp.Or(hash.Function, Ch3)
	if hash.Function == Ch3 && p.Hashing == v1alpha1.HashingJump {
		hash.Function = PoolJump
	}
	return hash
}

// CanMirror reports whether every route to a pool places keys as a plain PoolRoute does. Only then can the router serve
// a mirror of the pool, and can the pool's keys be copied to where it will look for them.
func (c Config) CanMirror(pool *Pool) bool {
	for _, handle := range c.Handles() {
		if handle.Pool != pool {
			continue
		}
		hash := handle.Hash
		isPlain := handle.Type == PoolRoute && cmp.Or(hash.Function, Ch3) == Ch3 && hash.Salt == ""
		if !isPlain || len(handle.Shadows) > 0 || pool.KeepRoutingPrefix {
			return false
		}
	}
	return true
}

// DependsOnHashing reports whether a change of Config.Hashing would move any key.
func (c Config) DependsOnHashing() bool {
	return slices.ContainsFunc(c.Handles(), dependsOnHashing)
}

// PoolsMovedByHashing returns the pools to or from whose servers a change of Config.Hashing would move keys.
func (c Config) PoolsMovedByHashing() map[*Pool]bool {
	var tops []*Handle
	for _, handle := range c.Handles() {
		if dependsOnHashing(handle) {
			tops = append(tops, handle)
		}
	}

	moved := map[*Pool]bool{}
	for _, handle := range Reachable(tops...) {
		if handle.Pool != nil {
			moved[handle.Pool] = true
		}
	}
	return moved
}

func dependsOnHashing(handle *Handle) bool {
	if cmp.Or(handle.Hash.Function, Ch3) != Ch3 {
		return false
	}
	if pool := handle.HashedPool(); pool != nil {
		return pool.Follows == "" && len(pool.Servers) > 1
	}
	return handle.Type == HashRoute && len(handle.Children) > 1
}

// hashFields are the fields that describe a hash. Each can be nil.
type hashFields struct {
	function *node
	salt     *node
	weights  *node
	tags     *node
}

func hashFieldsOf(object *node) hashFields {
	return hashFields{
		function: object.member("hash_func"),
		salt:     object.member("salt"),
		weights:  object.member("weights"),
		tags:     object.member("tags"),
	}
}

// parsePoolHash reads the field "hash" of a PoolRoute, which is a function's name, an object, or nil. The pool's own
// weights and tags apply where that has none.
func (p *parser) parsePoolHash(handle *Handle, pool *Pool, hash *node) {
	var fields hashFields
	switch {
	case hash == nil:
	case hash.kind == kindString:
		fields.function = hash
	case p.expectKind(hash, kindObject):
		fields = hashFieldsOf(hash)
		handle.McrouterOnly = append(handle.McrouterOnly, hash.unknownFields()...)
	}

	fields.weights = cmp.Or(fields.weights, pool.weights)
	fields.tags = cmp.Or(fields.tags, pool.tags)
	if pool.weights != nil {
		handle.Hash.Function = WeightedCh3
	}
	p.parseHash(handle, fields, max(len(pool.Servers), len(pool.members)))
}

// routesByHashName are the routes that mcrouter also accepts as the hash function of a PoolRoute.
var routesByHashName = map[string]Type{"Latest": LatestRoute, "LoadBalancer": LoadBalancerRoute}

// parseRouteAsHash makes a PoolRoute the route that its field "hash" names, if it names one, and reports whether it
// did.
func (p *parser) parseRouteAsHash(handle *Handle, pool *Pool, hash *node) bool {
	if hash == nil {
		return false
	}
	routeType := routesByHashName[cmp.Or(hash.member("hash_func"), hash).text]
	if routeType == "" {
		return false
	}

	handle.Type = routeType
	handle.Children = p.finishPoolHandle(&Handle{Type: poolServers, Location: handle.Location}, pool)
	handle.FailoverCount = p.intOr(hash, "failover_count", 1, defaultFailoverCount(routeType))
	handle.Hash.Salt = p.optionalString(hash, "salt")
	handle.McrouterOnly = hash.unknownFields()
	return true
}

// parseHash sets the handle's Hash, for that number of children.
func (p *parser) parseHash(handle *Handle, fields hashFields, children int) {
	hash := &handle.Hash
	if fields.salt != nil && p.expectKind(fields.salt, kindString) {
		hash.Salt = fields.salt.text
	}
	if fields.function != nil && p.expectKind(fields.function, kindString) {
		hash.Function = HashFunction(fields.function.text)
	}
	at := cmp.Or(fields.function, handle.node)

	switch hash.Function {
	case "", Ch3, Crc32, ConstShard:
	case WeightedCh3:
		hash.Weights = p.parseWeights(at, fields.weights, children)
	case Rendezvous:
		hash.Tags = p.parseTags(at, fields.tags, children)
	default:
		if slices.Contains(mcrouterOnlyHashFunctions, string(hash.Function)) {
			handle.needsMcrouter(at, "the hash function "+string(hash.Function))
		} else {
			p.errorf(at, "%.64q is not a hash function; the default is %s", hash.Function, Ch3)
		}
	}
}

func (p *parser) parseWeights(at, list *node, children int) []float64 {
	if list == nil {
		p.errorf(at, `WeightedCh3 needs the field "weights"`)
		return nil
	}
	if !p.expectKind(list, kindList) || !p.reserve(at, children) {
		return nil
	}
	if len(list.items) != children {
		p.warnf(list, "has %d weights for %d children; a missing one is %v", len(list.items), children, missingWeight)
	}

	weights := slices.Repeat([]float64{missingWeight}, children)
	for i := range min(children, len(list.items)) {
		weights[i] = p.number(list.items[i], 1)
	}
	return weights
}

func (p *parser) parseTags(at, list *node, children int) []string {
	if list == nil || len(list.items) != children {
		p.errorf(at, `Rendezvous needs the field "tags", with a string for each of its %d children`, children)
		return nil
	}
	if !p.reserve(at, children*referencesPerNode) {
		return nil
	}
	return p.shortStrings(list)
}
