package v1alpha1

// SlotsServed is a condition of a DistributedRedisCluster. It is true while every slot has a master that answers.
const SlotsServed = "SlotsServed"

// The reasons that a DistributedRedisCluster has beside those of a RedisCluster.
const (
	// ReasonForming means that the servers of a new cluster are starting, or being given their slots.
	ReasonForming = "Forming"
	// ReasonSlotsUnserved means that some slots have no master that answers.
	ReasonSlotsUnserved = "SlotsUnserved"
	// ReasonNodesDisagree means that the servers do not yet agree on who is in the cluster, or on who serves a slot.
	ReasonNodesDisagree = "NodesDisagree"
	// ReasonResharding means that slots are moving between shards.
	ReasonResharding = "Resharding"
	// ReasonDataWouldNotFit means that the shards that spec.masterSize leaves have too little memory for the data.
	ReasonDataWouldNotFit = "DataWouldNotFit"
	// ReasonGossipOpenToClients means that a client's certificate also admits a server to the cluster.
	ReasonGossipOpenToClients = "GossipOpenToClients"
	// ReasonShardDataMissing means that no pod has the data of some slots.
	ReasonShardDataMissing = "ShardDataMissing"
)
