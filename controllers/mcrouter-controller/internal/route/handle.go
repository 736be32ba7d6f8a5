package route

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// mcrouter's defaults.
const (
	defaultFailoverCount   = 5
	defaultFailoverExptime = 60
)

func (h *Handle) refuse(at *value, what string) {
	h.McrouterOnly = append(h.McrouterOnly, Refusal{Place{at}, what})
}

// handles reads what may be any number of handles. Nested lists flatten.
func (p *parser) handles(written *value) []*Handle {
	switch written.kind {
	case text:
		if written.text == "" && written.parent.kind == list {
			return nil
		}
		return p.shorthand(written, written.text, 1)
	case list:
		var all []*Handle
		for _, item := range written.items {
			more := p.handles(item)
			if !p.afford(item, len(more)) {
				return nil
			}
			if all = append(all, more...); len(all) > MaxFanOut {
				p.fail(written, "has more than %d routes, which is the limit", MaxFanOut)
				return nil
			}
		}
		return all
	case object:
		name := p.field(written, "name", text)
		if name == nil {
			return p.object(written)
		}
		// As in mcrouter, the first definition of a name stands for all that follow.
		if p.declared[name.text] == nil {
			p.declared[name.text] = written
		}
		return p.named(written, name.text)
	default:
		p.fail(written, "a route must be a string, an object or a list, not %s", written.kind)
		return nil
	}
}

// one reads what has to be one handle. It returns nil after a fault, or if written is nil.
func (p *parser) one(written *value) *Handle {
	if written == nil {
		return nil
	}
	return p.only(written, p.handles(written))
}

func (p *parser) only(at *value, handles []*Handle) *Handle {
	switch {
	case len(handles) == 1:
		return handles[0]
	case len(handles) > 1 && handles[0].Type == Destination:
		p.fail(at, `is a list of %d routes, where one is needed; did you mean "PoolRoute|%.128s"?`, len(handles), handles[0].Pool.Name)
	case len(handles) > 1 || len(p.faults) == 0:
		p.fail(at, "is a list of %d routes, where one is needed", len(handles))
	}
	return nil
}

// topHandle reads the route of a configuration or of a routing prefix, which is the
// one place for a PrefixSelectorRoute.
func (p *parser) topHandle(written *value) *Handle {
	if name := written.get("type"); name == nil || name.text != string(PrefixSelectorRoute) {
		return p.one(written)
	}
	handle := &Handle{Type: PrefixSelectorRoute, Place: Place{written}}
	p.text(written, "name")
	p.selector(handle, written, "policies", "wildcard")
	handle.McrouterOnly = unread(written)
	return p.only(written, p.finish(handle))
}

// object reads the form with a type and its fields.
func (p *parser) object(written *value) []*Handle {
	name := p.need(written, "type")
	if name == nil || !p.is(name, text) {
		return nil
	}
	handle := &Handle{Type: Type(name.text), Place: Place{written}}
	grammar, known := grammars[handle.Type]
	switch {
	case !known:
		p.fail(name, "%.128q is not a route type%s", name.text, suggestion(name.text))
		return nil
	case grammar.mcrouterOnly:
		handle.refuse(name, name.text)
		p.foreignChildren(handle, written)
		return p.finish(handle)
	case grammar.takes == takesPool:
		if written.get("name") == nil && p.need(written, "pool") == nil {
			return nil
		}
		pool := p.poolAt(cmp.Or(written.get("pool"), written))
		if hash := written.get("hash"); hash != nil && handle.Type == PoolRoute {
			p.hash(handle, hash)
			handle.McrouterOnly = append(handle.McrouterOnly, unread(hash)...)
		}
		handle.McrouterOnly = append(handle.McrouterOnly, unread(written)...)
		return p.overPool(handle, pool)
	}
	p.fields(handle, written)
	handle.McrouterOnly = append(handle.McrouterOnly, unread(written)...)
	return p.finish(handle)
}

func (p *parser) fields(handle *Handle, written *value) {
	child := func(key string) *Handle { return p.one(p.need(written, key)) }
	switch handle.Type {
	case NullRoute:
	case ErrorRoute:
		handle.Message = p.text(written, "response")
		p.flag(written, "enable_logging", true)
	case PrefixSelectorRoute:
		p.fail(written, `PrefixSelectorRoute can only be written directly under "route" or "routes"`)
	case OperationSelectorRoute, prefixPolicyRoute:
		handle.Type = OperationSelectorRoute
		p.selector(handle, written, "operation_policies", "default_policy")
	case ModifyExptimeRoute:
		handle.Children = []*Handle{child("target")}
		p.need(written, "exptime")
		handle.Exptime = p.integer(written, "exptime", math.MinInt32)
		if action := p.field(written, "action", text); action != nil {
			if handle.CapOnly = action.text == "min"; !handle.CapOnly && action.text != "set" {
				p.fail(action, `must be "set" or "min", not %.64q`, action.text)
			}
		}
	case WarmUpRoute:
		handle.Children, handle.Exptime = []*Handle{child("cold"), child("warm")}, p.integer(written, "exptime", 0)
		if !p.flag(written, "enable_metaget", true) {
			handle.Exptime = cmp.Or(handle.Exptime, new(0))
		}
	case L1L2CacheRoute:
		p.need(written, "upgradingL1Exptime")
		handle.Children, handle.Exptime = []*Handle{child("l1"), child("l2")}, p.integer(written, "upgradingL1Exptime", 0)
		p.integer(written, "ncacheExptime", 0)
		if period := p.integer(written, "ncacheUpdatePeriod", 0); period != nil && *period > 0 {
			handle.refuse(written.get("ncacheUpdatePeriod"), "negative caching")
		}
	case failoverWithExptimeRoute:
		handle.Type, handle.Children = FailoverRoute, []*Handle{child("normal")}
		exptime := cmp.Or(p.integer(written, "failover_exptime", 0), new(defaultFailoverExptime))
		if failover := written.get("failover"); failover != nil {
			for _, target := range p.handles(failover) {
				if !p.afford(failover, newNode) {
					return
				}
				capped := &Handle{Type: ModifyExptimeRoute, Children: []*Handle{target}, Exptime: exptime, CapOnly: true, Place: Place{failover}}
				handle.Children = append(handle.Children, p.finish(capped)...)
			}
		}
	default:
		if children := p.need(written, "children"); children != nil {
			handle.Children = p.handles(children)
		}
		p.options(handle, written)
	}
}

// options reads what a route over children takes besides them.
func (p *parser) options(handle *Handle, written *value) {
	switch handle.Type {
	case HashRoute:
		p.hash(handle, written)
	case LatestRoute:
		handle.Count, handle.Salt = *cmp.Or(p.integer(written, "failover_count", 1), new(defaultFailoverCount)), p.text(written, "salt")
	case MissFailoverRoute:
		handle.ReturnBest = p.flag(written, "return_best_on_error", false)
	default:
	}
}

// hash reads a hash function: its name, or an object with hash_func and salt.
func (p *parser) hash(handle *Handle, written *value) {
	name := written
	if written.kind != text {
		if !p.is(written, object) {
			return
		}
		handle.Salt, name = p.text(written, "salt"), p.field(written, "hash_func", text)
	}
	switch {
	case name == nil, name.text == "Ch3":
	case slices.Contains([]string{"WeightedCh3", "WeightedCh3Rv", "WeightedCh4", "WeightedRendezvous"}, name.text):
		written.get("weights")
		handle.refuse(name, "weighted hashing")
	case slices.Contains([]string{"Crc32", "ConstShard", "Rendezvous", "Latest", "LoadBalancer"}, name.text):
		handle.refuse(name, "the hash function "+name.text)
	default:
		p.fail(name, "%.64q is not a hash function; the default is Ch3", name.text)
	}
}

func (p *parser) selector(handle *Handle, written *value, choices, fallback string) {
	if written.get(choices) == nil && written.get(fallback) == nil {
		p.fail(written, "needs %q or %q", choices, fallback)
	}
	handle.Default, handle.Policies = p.one(written.get(fallback)), map[string]*Handle{}
	policies := p.field(written, choices, object)
	if policies == nil {
		return
	}
	if len(policies.items) > MaxFanOut {
		p.fail(policies, "has more than %d routes, which is the limit", MaxFanOut)
		return
	}
	// mcrouter reads them in this order, which decides what a name given in one means in another.
	for _, policy := range slices.SortedFunc(slices.Values(policies.items), func(a, b *value) int { return strings.Compare(a.key, b.key) }) {
		if handle.Type == OperationSelectorRoute {
			if served, known := operations[policy.key]; !known {
				p.fail(policy, "is not an operation; use one of %s", strings.Join(sortedKeys(operations), ", "))
			} else if !served {
				handle.refuse(policy, "the command "+policy.key)
			}
		}
		handle.Policies[policy.key] = p.one(policy)
	}
}

// foreignChildren reads the routes below a type whose fields we do not model, so that
// their pools and names are still checked.
func (p *parser) foreignChildren(handle *Handle, written *value) {
	for _, key := range []string{"children", "child", "target", "destination", "from", "to", "l1", "l2", "warm", "staging"} {
		if below := written.get(key); below != nil {
			children := p.handles(below)
			if p.afford(below, len(children)) {
				handle.Children = append(handle.Children, children...)
			}
		}
	}
}

// overPool completes a handle that takes a pool, which is nil after a fault.
func (p *parser) overPool(handle *Handle, pool *Pool) []*Handle {
	if handle.Pool = pool; pool == nil {
		return nil
	}
	switch {
	case pool.Replicated && handle.Type == poolList:
		p.fail(handle.at, `pool %.128q follows a Replicated cache, whose members cannot be used one by one; use "PoolRoute|%.128[1]s"`, pool.Name)
		return nil
	case pool.Replicated, handle.Type == ReplicatedRoute:
		handle.Type = ReplicatedRoute
		p.config.NotMcrouter = append(p.config.NotMcrouter, Refusal{handle.Place, string(ReplicatedRoute)})
	case handle.Type == poolList:
		return p.destinations(handle)
	}
	return p.finish(handle)
}

// finish checks a handle against the limits. It returns it, or nothing after a fault.
func (p *parser) finish(handle *Handle) []*Handle {
	if !p.afford(handle.at, len(handle.Children)) {
		return nil
	}
	below := handle.Below()
	if slices.Contains(below, nil) {
		return nil
	}
	for _, child := range below {
		handle.depth = max(handle.depth, child.depth)
	}
	if handle.depth++; handle.depth > MaxDepth {
		p.fail(handle.at, "routes are nested more than %d deep", MaxDepth)
		return nil
	}
	if grammar := grammars[handle.Type]; grammar.takes == takesChildren && !grammar.mcrouterOnly && len(below) == 0 {
		handle.refuse(handle.at, "a route with no children")
	}
	return []*Handle{handle}
}
