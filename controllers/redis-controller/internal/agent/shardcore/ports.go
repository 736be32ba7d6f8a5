package shardcore

import (
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// A server announces one port for plaintext and one for TLS. Each client is given the one of its own kind, and
// replicas use the second. A client of the agent's relay counts as plaintext, and so is always given RedisPort.
//
//	Stage        RedisPort           PeerPort   Announced for TLS
//	TLSOff       server, plaintext   server     PeerPort
//	TLSAccepted  relay               server     PeerPort
//	TLSUsed      relay               server     RedisPort
//	TLSRequired  server, TLS         closed     RedisPort
//
// The announcement changes one stage early, because a server at TLSRequired passes it on to its clients.

// WantsSecureBus reports whether the servers are to use TLS among themselves.
func WantsSecureBus(s protocol.Settings) bool {
	return s.Sharding.SecureBus || s.TLS.Stage >= protocol.TLSUsed
}

// NextBusStep returns the step for a running server whose bus is to be secure. peers are those in its reach.
//
// Redis keeps the links that it has when tls-cluster changes, but drops one when the ports in its messages change.
// So the ports stay as they are until every server can accept the new links.
func NextBusStep(step protocol.BusStep, peers []Server) protocol.BusStep {
	anyBehind := slices.ContainsFunc(peers, func(peer Server) bool { return peer.Report.Shard.Bus < step })
	if anyBehind {
		return step
	}
	return min(step+1, protocol.BusSecure)
}

// PeerPort returns the port at which other servers are to reach one.
func PeerPort(stage protocol.Stage, step protocol.BusStep) int {
	if step == protocol.BusSecure && stage < protocol.TLSUsed {
		return protocol.PeerPort
	}
	return protocol.RedisPort
}

// AllHaveHostNames reports whether clients can be sent to every master by name. Redis gives "?" for one that has none.
// A replica that has just joined does not count, or clients that verify names would get addresses for all nodes.
func AllHaveHostNames(nodes gossip.Nodes) bool {
	return !slices.ContainsFunc(Reachable(nodes), func(node gossip.Node) bool {
		return node.HostName == "" && hasSlots(node)
	})
}
