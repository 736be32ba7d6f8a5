package v1alpha1

// The condition types that an Mcrouter has in addition to those of every kind.
const (
	// BackendsReachable is true when the routers can reach every server that the routes use.
	BackendsReachable = "BackendsReachable"
	// RouteExact is false when the routers' memcached is too old to do all that the routes ask. It is absent when
	// the routes work the same on every version.
	RouteExact = "RouteExact"
	// VersionSupported is false while the routers run a memcached with a known fault. It is absent otherwise.
	VersionSupported = "VersionSupported"
)

// The reasons for which an Mcrouter is not Ready.
const (
	// ReasonRoutersNotReady means that a router pod is missing, not ready or not yet updated.
	ReasonRoutersNotReady = "RoutersNotReady"
	// ReasonLoadingConfiguration means that a router still serves an earlier configuration.
	ReasonLoadingConfiguration = "LoadingConfiguration"
	// ReasonNotSupported means that the engine does not support a part of the configuration.
	ReasonNotSupported = "NotSupported"
	// ReasonCacheNotFound means that a pool names a Memcached that does not exist, or that lists no servers yet.
	ReasonCacheNotFound = "CacheNotFound"
	// ReasonEngineDiffers means that a pool names a Memcached whose hashing this router's engine does not have.
	ReasonEngineDiffers = "EngineDiffers"
	// ReasonChangingEngine means that pods of the previous engine are still running.
	ReasonChangingEngine = "ChangingEngine"
	// ReasonChangingHashing means that the servers have yet to be flushed for a change of spec.hashing.
	ReasonChangingHashing = "ChangingHashing"
	// ReasonFaultyProxy means that the image has a memcached that is too old to use. It is also the reason of
	// VersionSupported.
	ReasonFaultyProxy = "FaultyProxy"
)

// The reasons of BackendsReachable. Alerts match on ReasonSomeDown and ReasonAllDown.
const (
	// ReasonReachable means that the routers can reach every server.
	ReasonReachable = "Reachable"
	// ReasonSomeDown means that a router cannot reach some of the servers.
	ReasonSomeDown = "SomeDown"
	// ReasonAllDown means that no router can reach any server.
	ReasonAllDown = "AllDown"
	// ReasonNoReport means that the condition is Unknown, because no router has reported what it depends on. It is
	// also a reason of RouteExact.
	ReasonNoReport = "NoReport"
)

// The reasons of RouteExact.
const (
	// ReasonExact means that the routers' memcached supports the routes fully.
	ReasonExact = "Exact"
	// ReasonOldProxy means that the routers' memcached is too old to support the routes fully.
	ReasonOldProxy = "OldProxy"
)
