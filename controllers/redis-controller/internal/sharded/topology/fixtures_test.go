package topology

import (
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// scene builds a view. Unless a spec says otherwise, every server sees the others as they see themselves.
type scene struct {
	View
	// nodes has the servers' own entries. A pod's ID is its name, until it is back empty.
	nodes []*gossip.Node
	// strangers are the pods that know nobody, and that nobody knows.
	strangers []string
	// foreign is a pod whose server also knows a node of another cluster.
	foreign string
	// distortions change what one pod knows.
	distortions map[string]func(gossip.Nodes)
}

// settled returns a Ready cluster whose masters have ordinal 0.
func settled(shards, replicas int) *scene {
	s := &scene{distortions: map[string]func(gossip.Nodes){}}
	s.View = View{Shards: shards, Replicas: replicas, NodeTimeout: 5 * time.Second}
	s.Formed, s.ExpectsData, s.Durable = true, true, true

	for shard := range shards {
		s.addShard()
		share := gossip.Range{First: shard * gossip.SlotCount / shards, Last: (shard+1)*gossip.SlotCount/shards - 1}
		s.node(podName(shard, 0)).Slots = gossip.SlotsIn(share)
		for ordinal := range replicas + 1 {
			s.member(podName(shard, ordinal)).Keys = 100
		}
	}
	return s
}

// addShard adds a master without slots, and its replicas.
func (s *scene) addShard() {
	shard := len(s.Members) / (s.Replicas + 1)
	s.Shards = shard + 1
	for ordinal := range s.Replicas + 1 {
		name, ip := podName(shard, ordinal), fmt.Sprintf("10.0.%d.%d", shard, ordinal)
		m := Member{Pod: Pod{Name: name, Shard: shard, Ordinal: ordinal, Address: ip + ":6379"}}
		m.Exists, m.HasAgent, m.Ready, m.Answered, m.Report.Live = true, true, true, true, true
		node := &gossip.Node{Port: 6379, ID: name, IP: ip, Master: true, Epoch: int64(shard + 1), Connected: true}
		if ordinal > 0 {
			node.Master, node.Follows = false, podName(shard, 0)
			m.Linked, m.WasLinked = true, true
		}
		s.Members = append(s.Members, m)
		s.nodes = append(s.nodes, node)
	}
}

func (s *scene) member(name string) *Member {
	return &s.Members[slices.IndexFunc(s.Members, func(m Member) bool { return m.Name == name })]
}

func (s *scene) node(id string) *gossip.Node {
	return s.nodes[slices.IndexFunc(s.nodes, func(node *gossip.Node) bool { return node.ID == id })]
}

// silence stops a pod's server.
func (s *scene) silence(name string, since time.Duration) {
	m, node := s.member(name), s.node(name)
	m.Server, m.Ready, m.SilentFor = Server{}, false, since
	node.Connected, node.Suspected = false, since >= s.NodeTimeout
	for i := range s.Members {
		if s.node(s.Members[i].Name).Follows == name {
			s.Members[i].Linked, s.Members[i].LinkDown = false, since
		}
	}
}

// backEmpty restarts a pod's server with a new ID, which the others have met.
func (s *scene) backEmpty(name string) {
	s.silence(name, 0)
	m := s.member(name)
	m.Answered, m.Ready = true, true
	empty := gossip.Node{ID: "new " + name, IP: s.node(name).IP, Port: 6379, Master: true, Connected: true}
	s.nodes = append(s.nodes, &empty)
	s.node(name).IP, s.node(name).NoAddress = "", true
}

// restart makes a replica one that has not been in sync in this process.
func (s *scene) restart(name string) {
	m := s.member(name)
	m.Linked, m.WasLinked, m.Report.Live, m.LinkDown = false, false, false, 0
}

// give moves slots between two masters.
func (s *scene) give(from, to string, slots gossip.Slots) {
	s.node(from).Slots = s.node(from).Slots.Without(slots)
	s.node(to).Slots = s.node(to).Slots.With(slots)
}

// place puts the pods on nodes, in order.
func (s *scene) place(nodes string) {
	for i := range s.Members {
		s.Members[i].Node = nodes[i : i+1]
	}
}

func (s *scene) outdate(names ...string) {
	for _, name := range names {
		s.member(name).Outdated = true
	}
}

func (s *scene) view() View {
	view := s.View
	view.Members = slices.Clone(s.Members)
	for i := range view.Members {
		if m := &view.Members[i]; m.Answered {
			m.Nodes = s.knownTo(m)
		}
	}
	return view
}

func (s *scene) knownTo(m *Member) gossip.Nodes {
	var nodes gossip.Nodes
	for _, node := range s.nodes {
		seen := *node
		seen.Myself = node.IP+":6379" == m.Address
		if seen.Myself || !slices.Contains(s.strangers, m.Name) && !slices.Contains(s.strangers, node.ID) {
			nodes = append(nodes, seen)
		}
	}
	if m.Name == s.foreign {
		nodes = append(nodes, gossip.Node{ID: "foreign", Master: true, Slots: gossip.AllSlots()})
	}
	if distort := s.distortions[m.Name]; distort != nil {
		distort(nodes)
	}
	return nodes
}

// blank returns the servers of a new cluster.
func blank(shards, replicas int) *scene {
	s := settled(shards, replicas)
	s.Formed, s.ExpectsData = false, false
	for i, node := range s.nodes {
		*node = gossip.Node{Port: 6379, ID: node.ID, IP: node.IP, Master: true, Connected: true}
		s.Members[i].Server = Server{Answered: true}
		s.strangers = append(s.strangers, node.ID)
	}
	return s
}

// actions describes the steps of a plan, and the pods that it replaces.
func actions(plan Plan) []string {
	var lines []string
	for _, step := range plan.Steps {
		lines = append(lines, step.String())
	}
	for _, name := range plan.Replace {
		lines = append(lines, "Replace "+name)
	}
	return lines
}
