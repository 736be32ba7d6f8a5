package v1alpha1

// The reasons for which a Memcached is not Ready, in addition to those in package common.
const (
	// ReasonShardsNotReady means that a shard's pod is missing, not ready or not updated yet.
	ReasonShardsNotReady = "ShardsNotReady"
	// ReasonShardUnreachable means that a Ready pod does not answer the controller.
	ReasonShardUnreachable = "ShardUnreachable"
	// ReasonResizing means that the number of shards, the mode or the router's engine is changing.
	ReasonResizing = "Resizing"
	// ReasonFollowerCannotFollow means that a resize is held back, because an Mcrouter that follows
	// the cache could not serve the result.
	ReasonFollowerCannotFollow = "FollowerCannotFollow"
	// ReasonReplicaStale means that a member of a Replicated cache keeps missing writes.
	ReasonReplicaStale = "ReplicaStale"
	// ReasonRouterTooOld means that the spec needs a later mcrouter-controller, or its CRD.
	ReasonRouterTooOld = "RouterTooOld"
	// ReasonRouterNotInstalled means that the Mcrouter CRD is missing.
	ReasonRouterNotInstalled = "RouterNotInstalled"
	// ReasonRouterNotReconciled means that mcrouter-controller has not handled the cache's Mcrouter.
	ReasonRouterNotReconciled = "RouterNotReconciled"
	// ReasonRouterNotReady means that the cache's Mcrouter is not Ready, or cannot reach every shard.
	ReasonRouterNotReady = "RouterNotReady"
	// ReasonRouterStalled means that the cache's Mcrouter is Stalled.
	ReasonRouterStalled = "RouterStalled"
)

// The reasons of the events on a Memcached.
const (
	// ReasonFlushedPreparing means that a resize flushed shards before it updated the routers.
	ReasonFlushedPreparing = "FlushedPreparing"
	// ReasonFlushedFlushing means that a resize flushed shards after it updated the routers.
	ReasonFlushedFlushing = "FlushedFlushing"
	// ReasonCopyInterrupted means that the copying of keys in a resize failed, and starts again.
	ReasonCopyInterrupted = "CopyInterrupted"
	// ReasonReadmitted means that a stale member of a Replicated cache was flushed, and serves reads again.
	ReasonReadmitted = "Readmitted"
	// ReasonShardHasNoAddress means that a shard's own Service could not be created, so routers use
	// the pod's DNS name.
	ReasonShardHasNoAddress = "ShardHasNoAddress"
)
