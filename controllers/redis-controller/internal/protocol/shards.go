package protocol

import "strconv"

// The further ports of a sharded cluster's pod.
const (
	// PeerPort is where the other members replicate and send keys, with TLS, unless RedisPort itself has TLS.
	PeerPort = 6381
	// BusPort is where the members gossip.
	BusPort = 16379
)

const (
	// CommandShard is the agent's first argument for a member of a sharded cluster.
	CommandShard = "shard"
	// EnvShard is the number of the member's shard, from 0.
	EnvShard = "FLOTILLA_SHARD"
	// EnvShardHost is a host name that resolves to the members of that shard.
	EnvShardHost = "FLOTILLA_SHARD_HOST"

	// NodeTimeoutSetting is how long a master must be silent before it is failed over, in milliseconds.
	NodeTimeoutSetting = "cluster-node-timeout"

	// MoverUser is how the controller logs in to move slots. A member that is about to stop turns it off, so
	// that no move can begin during its hand-over.
	MoverUser = "flotilla-mover"
)

const shardUserPrefix = ReplicaUser + "-"

// ShardUser is how the replicas of a shard log in to their master, with the password of ReplicaUser. Only the servers
// of that shard let it copy their data.
func ShardUser(shard int) string {
	return shardUserPrefix + strconv.Itoa(shard)
}

// BusStep is how far a running server is on the way from a plaintext bus to a secure one. A server takes the next
// step when all others have taken its own.
type BusStep int

// The steps, in order.
const (
	// BusPlain means that the server gossips and replicates in plaintext.
	BusPlain BusStep = iota
	// BusPrepared means that it knows that the bus is to be secure, and listens on PeerPort.
	BusPrepared
	// BusSwitched means that its new connections have TLS. The open ones still carry the gossip.
	BusSwitched
	// BusSecure means that it announces PeerPort, which makes the others connect to it again.
	BusSecure
)

// Sharding holds the settings that only a sharded cluster has.
type Sharding struct {
	// SecureBus makes the members gossip, replicate and move keys over TLS, with a certificate that is derived
	// from the system password. Redis has no password for gossip, so without this anyone could join the cluster.
	// It is false only while some pods are still another operator's.
	SecureBus bool `json:"secureBus,omitempty"`
	// Closed keeps clients out while a restore is loading the data.
	Closed bool `json:"closed,omitempty"`
	// Replicas is the number of replicas that each master is to have.
	Replicas int `json:"replicas,omitempty"`
}

// ShardReport is the part of a Report that only the members of a sharded cluster have.
type ShardReport struct {
	// Number is that of the shard.
	Number int `json:"number,omitempty"`
	// NodeID is the server's ID in the cluster. It is also set while the server is Held.
	NodeID string `json:"nodeID,omitempty"`
	// Held is true while the agent keeps a former master from starting, until a replica with newer data has
	// taken its place.
	Held bool `json:"held,omitempty"`
	// Leaving is true once the pod is being stopped.
	Leaving bool `json:"leaving,omitempty"`
	// PeerPort is the port to which other members send keys.
	PeerPort int `json:"peerPort,omitempty"`
	// Bus is BusSecure, except during a takeover.
	Bus BusStep `json:"bus,omitempty"`
	// Offset is the replication offset of a master, or of a replica that is in sync. The kubectl plugin reads it.
	Offset *int64 `json:"offset,omitempty"`
	// Unfit says why the server cannot run in a sharded cluster, such as that it is older than Redis 6.2.
	Unfit string `json:"unfit,omitempty"`
}
