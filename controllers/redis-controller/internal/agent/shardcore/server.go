// Package shardcore makes the decisions of the agent of a sharded cluster's server, and does no I/O. Each is a
// function of what some [Server]s say:
//
//   - start.go: whether a former master may start.
//   - succession.go: which replica takes the place of a master that is gone.
//   - member.go: who may copy the server, and whether it is ready.
//   - fence.go: when a master refuses writes.
//   - ports.go: which ports the server listens on and announces.
//   - stuck.go: when a silent server is restarted.
//   - leave.go: how a master stops.
package shardcore

import (
	"cmp"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// Server is what a server and its agent say about themselves.
type Server struct {
	Address string
	// Report is zero if the pod has no agent, or that did not answer.
	Report protocol.Report
	// Refused is true if the pod is there, and nothing listens on the server's port.
	Refused bool

	// Nodes and Info are nil if the server did not answer.
	Nodes gossip.Nodes
	Info  replication.Info
}

// Answered reports whether the server answered.
func (s Server) Answered() bool {
	return len(s.Nodes) > 0
}

// HasSlots reports whether the server is a master with slots.
func (s Server) HasSlots() bool {
	return hasSlots(s.Nodes.Myself())
}

// InSync reports whether the server is a replica with a working link to its master.
func (s Server) InSync() bool {
	return s.follows() != "" && s.Info.IsLinked() && !s.Info.IsLoading()
}

// follows returns the ID of a replica's master.
func (s Server) follows() string {
	return s.Nodes.Myself().Follows
}

// master returns a replica's entry for its master, or the zero value.
func (s Server) master() gossip.Node {
	master, _ := s.Nodes.Find(s.follows())
	return master
}

// isLiveReplicaOf reports whether the server follows a master, and has been in sync since it started.
func (s Server) isLiveReplicaOf(id string) bool {
	return s.follows() == id && replication.NewServerState(s.Info, s.Report).Live
}

// furthest returns the replica with the most data. Every agent that compares the same ones picks the same.
func furthest(replicas []Server) (Server, bool) {
	if len(replicas) == 0 {
		return Server{}, false
	}
	return slices.MaxFunc(replicas, func(a, b Server) int {
		byOffset := cmp.Compare(a.Info.Offset(), b.Info.Offset())
		return cmp.Or(byOffset, cmp.Compare(a.Nodes.Myself().ID, b.Nodes.Myself().ID))
	}), true
}

func hasSlots(node gossip.Node) bool {
	return node.Master && !node.Slots.IsEmpty()
}

// isReachable is false for a node that the server has given up on, or has yet to meet.
func isReachable(node gossip.Node) bool {
	return !node.Suspected && !node.Failed && !node.NoAddress && !node.Handshake
}

// Followers returns the replicas of the node with an ID.
func Followers(nodes gossip.Nodes, id string) gossip.Nodes {
	return where(nodes, func(node gossip.Node) bool { return node.Follows == id })
}

// OtherVoters returns the masters that vote in an election, except the server itself.
func OtherVoters(nodes gossip.Nodes) gossip.Nodes {
	return where(nodes, func(node gossip.Node) bool { return hasSlots(node) && !node.Myself })
}

// Reachable returns the other nodes that the server is in touch with.
func Reachable(nodes gossip.Nodes) gossip.Nodes {
	return where(nodes, func(node gossip.Node) bool { return isReachable(node) && !node.Myself })
}

func where[Item any](items []Item, keep func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !keep(item) })
}
