package route

import (
	"math"
	"slices"
	"strings"
)

// mcrouter's defaults.
const (
	defaultLatestCount     = 5
	defaultFailoverExptime = 60
)

// defaultFailoverCount returns how many children a route tries if it does not say.
func defaultFailoverCount(routeType Type) int {
	if routeType == LatestRoute {
		return defaultLatestCount
	}
	return 1
}

// parseFields reads the fields of the handle's type into it. A field that is looked up and not stored is one that
// both engines accept, and that makes no difference to the tree.
func (p *parser) parseFields(handle *Handle, object *node) {
	switch handle.Type {
	case NullRoute, devNullRoute:
		// It has no fields.
	case ErrorRoute:
		handle.Message = p.optionalString(object, "response")
		p.optionalBool(object, "enable_logging", true)
		p.parseErrorResult(handle, object)
	case PrefixSelectorRoute:
		p.errorf(object, `PrefixSelectorRoute can only be written directly under "route" or "routes"`)
	case OperationSelectorRoute, prefixPolicyRoute:
		handle.Type = OperationSelectorRoute
		p.parseSelectorFields(handle, object, "operation_policies", "default_policy")
		if misnamed := object.member("default"); misnamed != nil {
			p.warnf(misnamed, `means nothing to either engine; did you mean "default_policy"?`)
		}
	case ModifyExptimeRoute:
		p.parseModifyExptimeFields(handle, object)
	case WarmUpRoute:
		p.parseWarmUpFields(handle, object)
	case L1L2CacheRoute:
		p.parseL1L2Fields(handle, object)
	case failoverWithExptimeRoute:
		p.parseFailoverWithExptimeFields(handle, object)
		p.parseFailover(handle, object)
	case FailoverRoute:
		handle.Children = p.parseChildren(object)
		p.parseFailover(handle, object)
	case HashRoute:
		handle.Children = p.parseChildren(object)
		p.parseHash(handle, hashFieldsOf(object), len(handle.Children))
	case LatestRoute:
		p.parseCountedFields(handle, object)
		p.parseFailover(handle, object)
	case LoadBalancerRoute:
		p.parseLoadBalancerFields(handle, object)
	case HostIDRoute:
		handle.Children = p.parseChildren(object)
		handle.Hash.Salt = p.optionalString(object, "salt")
	case MigrateRoute:
		p.parseMigrateFields(handle, object)
	case ModifyKeyRoute:
		p.parseModifyKeyFields(handle, object)
	case BigValueRoute:
		p.parseBigValueFields(handle, object)
	case LatencyInjectionRoute:
		p.parseLatencyFields(handle, object)
	case MissFailoverRoute:
		handle.Children = p.parseChildren(object)
		handle.ReturnBest = p.optionalBool(object, "return_best_on_error", false)
	default:
		handle.Children = p.parseChildren(object)
	}
}

// parseChildren reads the required field "children".
func (p *parser) parseChildren(object *node) []*Handle {
	children := p.requiredField(object, "children")
	if children == nil {
		return nil
	}
	return p.parseHandles(children)
}

// parseChild reads a required field that holds one route. It returns nil after an error.
func (p *parser) parseChild(object *node, key string) *Handle {
	return p.parseOneHandle(p.requiredField(object, key))
}

func (p *parser) parseModifyExptimeFields(handle *Handle, object *node) {
	handle.Children = []*Handle{p.parseChild(object, "target")}
	handle.Exptime = p.requiredInt(object, "exptime", math.MinInt32)

	action := p.optionalField(object, "action", kindString)
	if action == nil {
		return
	}
	if action.text != "set" && action.text != "min" {
		p.errorf(action, `must be "set" or "min", not %.64q`, action.text)
	}
	handle.CapOnly = action.text == "min"
}

func (p *parser) parseWarmUpFields(handle *Handle, object *node) {
	cold := p.parseChild(object, "cold")
	warm := p.parseChild(object, "warm")
	handle.Children = []*Handle{cold, warm}
	handle.Exptime = p.optionalInt(object, "exptime", 0)

	// Without metaget, mcrouter cannot learn the time that an item has left, and a copy never expires.
	usesMetaget := p.optionalBool(object, "enable_metaget", true)
	if !usesMetaget && handle.Exptime == nil {
		handle.Exptime = new(0)
	}
}

func (p *parser) parseL1L2Fields(handle *Handle, object *node) {
	handle.Exptime = p.requiredInt(object, "upgradingL1Exptime", 0)
	l1 := p.parseChild(object, "l1")
	l2 := p.parseChild(object, "l2")
	handle.Children = []*Handle{l1, l2}

	p.optionalInt(object, "ncacheExptime", 0)
	period := p.optionalInt(object, "ncacheUpdatePeriod", 0)
	if period != nil && *period > 0 {
		handle.needsMcrouter(object.member("ncacheUpdatePeriod"), "negative caching")
	}
}

// parseFailoverWithExptimeFields turns the handle into a FailoverRoute whose later children cap the expiry, as
// mcrouter does.
func (p *parser) parseFailoverWithExptimeFields(handle *Handle, object *node) {
	handle.Type = FailoverRoute
	handle.Children = []*Handle{p.parseChild(object, "normal")}

	exptime := p.optionalInt(object, "failover_exptime", 0)
	if exptime == nil {
		exptime = new(defaultFailoverExptime)
	}

	failover := object.member("failover")
	if failover == nil {
		return
	}
	for _, target := range p.parseHandles(failover) {
		if !p.reserve(failover, referencesPerNode) {
			return
		}
		capped := &Handle{
			Location: failover.location(),
			Type:     ModifyExptimeRoute,
			Children: []*Handle{target},
			Exptime:  exptime,
			CapOnly:  true,
		}
		handle.Children = append(handle.Children, p.finishHandle(capped)...)
	}
}

// parseCountedFields reads the fields of a route that tries a number of its children.
func (p *parser) parseCountedFields(handle *Handle, object *node) {
	handle.Children = p.parseChildren(object)
	handle.FailoverCount = p.intOr(object, "failover_count", 1, defaultFailoverCount(handle.Type))
	handle.Hash.Salt = p.optionalString(object, "salt")
}

// parseLoadBalancerFields reads a route that weighs its children by their load. Servers of the text protocol report
// none, so in mcrouter too all children count as equal.
func (p *parser) parseLoadBalancerFields(handle *Handle, object *node) {
	p.parseCountedFields(handle, object)
	p.optionalInt(object, "load_ttl_ms", 0)

	algorithm := p.optionalField(object, "algorithm", kindString)
	switch {
	case algorithm == nil, algorithm.text == "weighted-hashing":
	case algorithm.text == "two-random-choices":
		handle.Type = RandomRoute
	default:
		p.errorf(algorithm, `must be "weighted-hashing" or "two-random-choices", not %.64q`, algorithm.text)
	}
}

// parseSelectorFields reads a selector's policies and default, which each selector type has under its own keys.
func (p *parser) parseSelectorFields(handle *Handle, object *node, policiesKey, defaultKey string) {
	if !object.has(policiesKey) && !object.has(defaultKey) {
		p.errorf(object, "needs %q or %q", policiesKey, defaultKey)
	}
	handle.Default = p.parseOneHandle(object.member(defaultKey))
	handle.Policies = map[string]*Handle{}

	policies := p.optionalField(object, policiesKey, kindObject)
	if policies == nil {
		return
	}
	if len(policies.items) > MaxFanOut {
		p.errorf(policies, "has more than %d routes, which is the limit", MaxFanOut)
		return
	}

	// mcrouter reads the policies in the order of their keys, and one can use a name that an earlier one defines.
	sorted := slices.SortedFunc(slices.Values(policies.items), func(a, b *node) int {
		return strings.Compare(a.key, b.key)
	})
	for _, policy := range sorted {
		if handle.Type == OperationSelectorRoute {
			p.checkOperation(handle, policy)
		}
		handle.Policies[policy.key] = p.parseOneHandle(policy)
	}
}

// checkOperation validates the key of a policy of an OperationSelectorRoute.
func (p *parser) checkOperation(handle *Handle, policy *node) {
	switch {
	case slices.Contains(Operations, policy.key):
	case slices.Contains(mcrouterOnlyOperations, policy.key):
		handle.needsMcrouter(policy, "the command "+policy.key)
	default:
		all := slices.Concat(Operations, mcrouterOnlyOperations)
		slices.Sort(all)
		p.errorf(policy, "is not an operation; use one of %s", strings.Join(all, ", "))
	}
}
