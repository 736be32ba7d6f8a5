package shardcore

import (
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// threeShards returns a healthy cluster with the masters a, b and c. The first has the replicas a1 and a2.
func threeShards() gossip.Nodes {
	return gossip.Nodes{
		{ID: "a", IP: "10.0.0.1", Master: true, Connected: true, Epoch: 1, Slots: gossip.SlotsOf(1)},
		{ID: "b", Master: true, Epoch: 2, Slots: gossip.SlotsOf(2)},
		{ID: "c", Master: true, Epoch: 3, Slots: gossip.SlotsOf(3)},
		{ID: "a1", Follows: "a"},
		{ID: "a2", Follows: "a"},
		{ID: "spare", Master: true},
	}
}

type change func(*Server)

// serverOf returns one of threeShards, which is live and in sync. Its address is its ID.
func serverOf(id string, changes ...change) Server {
	s := Server{
		Address: id,
		Report:  protocol.Report{Live: true},
		Nodes:   threeShards(),
		Info:    replication.Info{"role": "master", "master_replid": "stream", "master_repl_offset": "100"},
	}
	sees(id, func(node *gossip.Node) { node.Myself = true })(&s)
	if s.follows() != "" {
		s.Info["role"] = "slave"
		s.Info["master_link_status"] = "up"
	}

	for _, apply := range changes {
		apply(&s)
	}
	return s
}

// sees changes what a server knows about a node.
func sees(id string, edit func(*gossip.Node)) change {
	return func(s *Server) {
		edit(&s.Nodes[slices.IndexFunc(s.Nodes, func(node gossip.Node) bool { return node.ID == id })])
	}
}

func shows(name, value string) change {
	return func(s *Server) { s.Info[name] = value }
}

func atOffset(offset int) change {
	return shows("master_repl_offset", strconv.Itoa(offset))
}

var (
	unlinked = shows("master_link_status", "down")
	loading  = shows("loading", "1")

	seesFailure = sees("a", func(node *gossip.Node) { node.Failed = true })
	seesNoAddr  = sees("a", func(node *gossip.Node) { node.NoAddress = true })
	seesOldSlot = sees("a", func(node *gossip.Node) { node.Slots.Add(9) })
)

func restarted(s *Server) {
	unlinked(s)
	s.Report.Live = false
}

func leaving(s *Server) {
	s.Report.Shard.Leaving = true
}

// seesFailover has a server know that a1 has replaced a.
func seesFailover(s *Server) {
	sees("a", func(node *gossip.Node) { node.Slots = gossip.Slots{} })(s)
	sees("a1", func(node *gossip.Node) {
		node.Master, node.Follows, node.Epoch, node.Slots = true, "", 4, gossip.SlotsOf(1)
	})(s)
}

func servers(all ...Server) []Server {
	return all
}
