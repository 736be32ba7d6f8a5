package engine

import (
	"cmp"
	"time"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

// addOptions gives a node the fields that its constructor in lua/ reads, apart from its children.
func addOptions(node luaTable, handle *route.Handle) {
	switch handle.Type {
	case route.ErrorRoute:
		node["message"] = luaString(cmp.Or(handle.Message, "ErrorRoute"))
		node["failure"] = luaString(string(cmp.Or(handle.Failure, route.LocalError)))

	case route.ModifyExptimeRoute, route.WarmUpRoute, route.L1L2CacheRoute:
		if handle.Exptime != nil {
			node["exptime"] = luaInteger(*handle.Exptime)
		}
		node.setIf("cap", handle.CapOnly)

	case route.MissFailoverRoute:
		node.setIf("best", handle.ReturnBest)

	case route.FailoverRoute:
		addFailoverOptions(node, handle)

	case route.LatestRoute, route.LoadBalancerRoute, route.HostIDRoute:
		node["salt"] = luaString(handle.Hash.Salt)
		node["count"] = luaInteger(handle.FailoverCount)
		node.setIf("skips_prefix", getsRoutingPrefix(handle))
		addFailoverOptions(node, handle)

	case route.MigrateRoute:
		node["start"] = luaInteger(handle.Migration.Start)
		node["interval"] = luaInteger(handle.Migration.Interval)
		node.setIf("skips_prefix", getsRoutingPrefix(handle))

	case route.ModifyKeyRoute:
		addKeyChange(node, handle.KeyChange, getsRoutingPrefix(handle))

	case route.BigValueRoute:
		node["threshold"] = luaInteger(handle.BigValue.Threshold)
		node["max_pieces"] = luaInteger(maxPieces)
		node.setIf("hides_flag", handle.BigValue.HidesFlag)

	case route.LatencyInjectionRoute:
		node["before_ms"] = luaInteger(handle.Latency.Before.Milliseconds())
		node["after_ms"] = luaInteger(handle.Latency.After.Milliseconds())

	default:
		// The other types need only their children.
	}
}

// downTime returns how soon a request below a route has to fail for that not to have been a timeout.
func downTime(top *route.Handle) time.Duration {
	shortest := 50 * time.Millisecond
	for _, handle := range route.Reachable(top) {
		if handle.Pool != nil && handle.Pool.ServerTimeout > 0 {
			shortest = min(shortest, handle.Pool.ServerTimeout/2)
		}
	}
	return shortest
}

func addFailoverOptions(node luaTable, handle *route.Handle) {
	failover := handle.Failover
	node["down_microseconds"] = luaInteger(downTime(handle).Microseconds())
	node.setIf("least_failures", failover.LeastFailures)
	if failover.MaxTries > 0 {
		node["tries"] = luaInteger(failover.MaxTries)
	}
	if limit := failover.Limit; limit != nil {
		node["limit"] = luaTable{"rate": luaNumber(limit.Rate), "burst": luaNumber(limit.Burst)}.encode()
	}

	if failover.Errors != nil {
		errors := luaTable{}
		for group, failures := range failover.Errors {
			errors[group] = luaSet(failures)
		}
		node["errors"] = errors.encode()
	}
}

func addKeyChange(node luaTable, change *route.KeyChange, poolsKeepPrefix bool) {
	node["prefix"] = luaString(change.Prefix)
	node["suffix"] = luaString(change.Suffix)
	node.setIf("in_place", change.InPlace)
	node.setIf("skips_prefix", poolsKeepPrefix)
	if change.ReplacedPrefix != nil {
		node["replaced_prefix"] = luaString(*change.ReplacedPrefix)
	}
	// Any other pool would remove the routing prefix again.
	if change.RoutingPrefix != nil && poolsKeepPrefix {
		node["routing_prefix"] = luaString(*change.RoutingPrefix)
	}
}
