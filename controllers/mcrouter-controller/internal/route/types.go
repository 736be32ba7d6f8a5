package route

import (
	"fmt"
	"strings"
)

// Type is a kind of route handle, by its name in mcrouter.
type Type string

// The types of mcrouter that the tree expresses in full.
const (
	AllAsyncRoute          Type = "AllAsyncRoute"
	AllFastestRoute        Type = "AllFastestRoute"
	AllInitialRoute        Type = "AllInitialRoute"
	AllMajorityRoute       Type = "AllMajorityRoute"
	AllSyncRoute           Type = "AllSyncRoute"
	BigValueRoute          Type = "BigValueRoute"
	ErrorRoute             Type = "ErrorRoute"
	FailoverRoute          Type = "FailoverRoute"
	HashRoute              Type = "HashRoute"
	HostIDRoute            Type = "HostIdRoute"
	L1L2CacheRoute         Type = "L1L2CacheRoute"
	LatencyInjectionRoute  Type = "LatencyInjectionRoute"
	LatestRoute            Type = "LatestRoute"
	LoadBalancerRoute      Type = "LoadBalancerRoute"
	MigrateRoute           Type = "MigrateRoute"
	MissFailoverRoute      Type = "MissFailoverRoute"
	ModifyExptimeRoute     Type = "ModifyExptimeRoute"
	ModifyKeyRoute         Type = "ModifyKeyRoute"
	NullRoute              Type = "NullRoute"
	OperationSelectorRoute Type = "OperationSelectorRoute"
	PoolRoute              Type = "PoolRoute"
	PrefixSelectorRoute    Type = "PrefixSelectorRoute"
	RandomRoute            Type = "RandomRoute"
	ShadowRoute            Type = "ShadowRoute"
	WarmUpRoute            Type = "WarmUpRoute"
)

// The types that mcrouter does not have.
const (
	// ReplicatedRoute keeps every key on every server of a pool. It is the route of a Memcached in mode Replicated.
	ReplicatedRoute Type = "ReplicatedRoute"
	// Destination is one server of a pool. It cannot be written, but "Pool|a" stands for one for each server of a.
	Destination Type = "Destination"
)

// The other types that the parser treats specially.
const (
	// poolServers becomes a list of Destinations.
	poolServers Type = "Pool"
	// failoverWithExptimeRoute becomes a FailoverRoute over ModifyExptimeRoutes.
	failoverWithExptimeRoute Type = "FailoverWithExptimeRoute"
	// prefixPolicyRoute is mcrouter's old name for OperationSelectorRoute.
	prefixPolicyRoute Type = "PrefixPolicyRoute"
	// devNullRoute is a NullRoute that mcrouter counts separately.
	devNullRoute Type = "DevNullRoute"
	// loggingRoute is the one type whose children are optional.
	loggingRoute Type = "LoggingRoute"
)

// argumentKind is what follows a type in the shorthand.
type argumentKind int

const (
	takesNothing argumentKind = iota
	takesPool
	takesText
	takesChildren
	// takesFields is for a type that has no shorthand, and can only be written as an object.
	takesFields
)

type typeInfo struct {
	takes argumentKind
	// mcrouterOnly is true for a type that the proxy cannot serve. The parser reads only its children.
	mcrouterOnly bool
}

// routeTypes holds every type that a configuration can name.
var routeTypes = map[Type]typeInfo{
	NullRoute:       {takes: takesNothing},
	devNullRoute:    {takes: takesNothing},
	poolServers:     {takes: takesPool},
	PoolRoute:       {takes: takesPool},
	ReplicatedRoute: {takes: takesPool},
	ErrorRoute:      {takes: takesText},

	AllAsyncRoute:          {takes: takesChildren},
	AllFastestRoute:        {takes: takesChildren},
	AllInitialRoute:        {takes: takesChildren},
	AllMajorityRoute:       {takes: takesChildren},
	AllSyncRoute:           {takes: takesChildren},
	FailoverRoute:          {takes: takesChildren},
	HashRoute:              {takes: takesChildren},
	HostIDRoute:            {takes: takesChildren},
	LatestRoute:            {takes: takesChildren},
	LoadBalancerRoute:      {takes: takesChildren},
	MissFailoverRoute:      {takes: takesChildren},
	OperationSelectorRoute: {takes: takesChildren},
	prefixPolicyRoute:      {takes: takesChildren},
	RandomRoute:            {takes: takesChildren},

	BigValueRoute:            {takes: takesFields},
	failoverWithExptimeRoute: {takes: takesFields},
	L1L2CacheRoute:           {takes: takesFields},
	LatencyInjectionRoute:    {takes: takesFields},
	MigrateRoute:             {takes: takesFields},
	ModifyExptimeRoute:       {takes: takesFields},
	ModifyKeyRoute:           {takes: takesFields},
	PrefixSelectorRoute:      {takes: takesFields},
	ShadowRoute:              {takes: takesFields},
	WarmUpRoute:              {takes: takesFields},

	loggingRoute:              {takes: takesChildren, mcrouterOnly: true},
	"BlackholeRoute":          {takes: takesFields, mcrouterOnly: true},
	"CarbonLookasideRoute":    {takes: takesFields, mcrouterOnly: true},
	"HashStopAllowListRoute":  {takes: takesFields, mcrouterOnly: true},
	"KeyParseRoute":           {takes: takesFields, mcrouterOnly: true},
	"KeySplitRoute":           {takes: takesFields, mcrouterOnly: true},
	"L1L2SizeSplitRoute":      {takes: takesFields, mcrouterOnly: true},
	"OriginalClientHashRoute": {takes: takesFields, mcrouterOnly: true},
	"RateLimitRoute":          {takes: takesFields, mcrouterOnly: true},
	"RoutingGroupRoute":       {takes: takesFields, mcrouterOnly: true},
	"SaltedFailoverRoute":     {takes: takesFields, mcrouterOnly: true},
	"StagingRoute":            {takes: takesFields, mcrouterOnly: true},
}

var (
	// Operations are the commands for which an OperationSelectorRoute can have policies on both engines.
	Operations = []string{
		"add", "append", "cas", "decr", "delete", "gat", "gats", "get",
		"gets", "incr", "metaget", "prepend", "replace", "set", "touch",
	}
	mcrouterOnlyOperations = []string{"flush_all", "flushall", "flushre", "lease-get", "lease-set"}
)

// suggestType returns the end of an error message for the usual slips in a type's name: the wrong case, spaces, or
// a missing "Route". It returns "" if no type is that close.
func suggestType(name string) string {
	name = strings.TrimSpace(name)
	for _, candidate := range []string{name, name + "Route"} {
		for routeType := range routeTypes {
			if strings.EqualFold(candidate, string(routeType)) {
				return fmt.Sprintf("; did you mean %q?", routeType)
			}
		}
	}
	return ""
}
