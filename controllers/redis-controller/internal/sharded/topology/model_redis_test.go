package topology

import (
	"fmt"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// The model counts time in ticks of a second.
const (
	timeoutTicks = 3
	banTicks     = 60
)

// keySet has a bit for each of 64 keys. They are in 16 slots, so that a move can stop halfway through one.
type keySet uint64

const filledSlots = 16

func slotOfKey(key int) int {
	return key%filledSlots*(gossip.SlotCount/filledSlots) + 700
}

func keysIn(slots *gossip.Slots) keySet {
	var keys keySet
	for key := range filledSlots {
		if slots.Has(slotOfKey(key)) {
			keys |= 0x0001000100010001 << key
		}
	}
	return keys
}

func keysInSlot(slot int) keySet {
	slots := gossip.SlotsOf(slot)
	return keysIn(&slots)
}

// entry is what a model server knows about one node.
type entry struct {
	gossip.Node
	silentTicks int
}

// modelServer follows the rules of https://github.com/redis/redis/blob/7.4/src/cluster_legacy.c
type modelServer struct {
	// What follows is on its volume. self is the first of nodes.
	self         *entry
	nodes        []*entry
	currentEpoch int64
	keys         keySet
	offset       int64

	// What follows ends with the process.
	bannedUntil map[string]int
	meeting     []string
	linked      bool
	wasLinked   bool
	live        bool
	linkDown    int
	// migrates is the predecessor's cluster-allow-replica-migration.
	migrates bool
}

func (w *world) newServer() *modelServer {
	w.serial++
	self := &entry{Node: gossip.Node{Port: 6379, ID: fmt.Sprintf("%04d-%d", w.random.IntN(10000), w.serial), Myself: true}}
	self.Master = true
	self.Connected = true
	self.Migrating = map[int]string{}
	self.Importing = map[int]string{}
	return &modelServer{self: self, nodes: []*entry{self}, bannedUntil: map[string]int{}}
}

func (s *modelServer) find(id string) *entry {
	for _, node := range s.nodes {
		if node.ID == id {
			return node
		}
	}
	return nil
}

func (s *modelServer) learn(id, ip string) *entry {
	node := s.find(id)
	if node == nil {
		node = &entry{Node: gossip.Node{Port: 6379, ID: id, Master: true}}
		s.nodes = append(s.nodes, node)
	}
	node.IP = ip
	node.NoAddress = false
	return node
}

func (s *modelServer) assign(slots gossip.Slots, to *entry) {
	for _, node := range s.nodes {
		if !node.Master {
			continue
		}
		node.Slots = node.Slots.Without(slots)
	}
	if to != nil {
		to.Slots = to.Slots.With(slots)
	}
}

func (s *modelServer) bumpEpoch() {
	if s.self.Epoch == 0 || s.self.Epoch != s.currentEpoch {
		s.currentEpoch++
		s.self.Epoch = s.currentEpoch
	}
}

func (s *modelServer) follow(id string) {
	s.self.Master = false
	s.self.Follows = id
	s.linked = false
	clear(s.self.Migrating)
	clear(s.self.Importing)
}

// hear takes in a message from a node that the server knows.
func (s *modelServer) hear(w *world, sender *modelServer) {
	node := s.find(sender.self.ID)
	if node == nil {
		return
	}
	node.IP, node.NoAddress, node.Connected = sender.self.IP, false, true
	node.Suspected, node.Failed, node.silentTicks = false, false, 0
	s.currentEpoch = max(s.currentEpoch, sender.currentEpoch)

	if node.Master && !sender.self.Master {
		node.Slots = gossip.Slots{}
	}
	node.Master, node.Follows = sender.self.Master, sender.self.Follows
	if node.Master {
		node.Epoch = max(node.Epoch, sender.self.Epoch)
		s.hearClaim(node, sender)
	}

	// A replica of a replica follows that one's master.
	if node.ID == s.self.Follows && !node.Master && node.Follows != s.self.ID && s.find(node.Follows) != nil {
		s.follow(node.Follows)
	}
	s.hearOfOthers(w, sender)
}

func (s *modelServer) hearClaim(node *entry, sender *modelServer) {
	if node.Slots != sender.self.Slots {
		s.acceptClaim(node, &sender.self.Slots)
		s.correct(sender)
	}
	if s.self.Master && s.self.Epoch == sender.self.Epoch && s.self.ID < node.ID {
		s.currentEpoch++
		s.self.Epoch = s.currentEpoch
	}
}

// correct sends an UPDATE to a master whose claim is out of date.
func (s *modelServer) correct(sender *modelServer) {
	for _, newer := range s.nodes {
		known := sender.find(newer.ID)
		if known == nil || known.Myself || newer.Epoch <= max(sender.self.Epoch, known.Epoch) {
			continue
		}
		if !newer.Slots.SharedWith(sender.self.Slots).IsEmpty() {
			known.Master, known.Follows, known.Epoch = true, "", newer.Epoch
			sender.acceptClaim(known, &newer.Slots)
		}
	}
}

func (s *modelServer) acceptClaim(claimant *entry, claim *gossip.Slots) {
	won := claim.Without(claimant.Slots)
	for slot := range s.self.Importing {
		won = won.Without(gossip.SlotsOf(slot))
	}
	for _, node := range s.nodes {
		if node.Master && node.Epoch >= claimant.Epoch {
			won = won.Without(node.Slots)
		}
	}
	if won.IsEmpty() {
		return
	}

	ours := s.self
	if master := s.find(s.self.Follows); master != nil {
		ours = master
	}
	lost := won.SharedWith(ours.Slots)
	s.assign(won, claimant)

	switch {
	case !lost.IsEmpty() && ours.Slots.IsEmpty() && (s.migrates || lost == *claim):
		s.follow(claimant.ID)
	case s.self.Master:
		s.keys &^= keysIn(&lost)
	}
}

func (s *modelServer) hearOfOthers(w *world, sender *modelServer) {
	// A message tells of only a few nodes.
	told := sender.nodes[w.random.IntN(len(sender.nodes))]
	known := s.find(told.ID)
	switch {
	case told.NoAddress || told.Myself:
	case known == nil && s.bannedUntil[told.ID] <= w.now:
		learnt := s.learn(told.ID, told.IP)
		learnt.Master, learnt.Failed = told.Master, told.Failed
	case known != nil && known.Suspected && !told.Suspected && !told.Failed:
		s.learn(told.ID, told.IP)
	}
}

// gossip lets a server finish its handshakes, and ping the nodes that it knows.
func (w *world) gossip(s *modelServer) {
	for _, ip := range s.meeting {
		if other := w.serverAt(ip); other != nil && other != s {
			s.learn(other.self.ID, ip)
			other.learn(s.self.ID, s.self.IP)
		}
	}
	s.meeting = nil

	for _, node := range s.nodes[1:] {
		other := w.serverAt(node.IP)
		switch {
		case node.NoAddress:
		case other == nil:
			node.Connected = false
			node.silentTicks++
			node.Suspected = node.silentTicks >= timeoutTicks
			node.Failed = node.Failed || node.Suspected && w.mostMasters(s, suspects(node.ID))
		case other.self.ID != node.ID:
			node.IP, node.NoAddress, node.Connected = "", true, false
		case w.random.IntN(2) == 0:
			s.hear(w, other)
			other.hear(w, s)
		}
	}
}

func suspects(id string) func(*modelServer) bool {
	return func(voter *modelServer) bool {
		node := voter.find(id)
		return node != nil && node.Suspected
	}
}

// mostMasters reports whether a server can reach a majority of the masters that pass a test.
func (w *world) mostMasters(s *modelServer, test func(*modelServer) bool) bool {
	size, votes := 0, 0
	for _, node := range s.nodes {
		if !node.Master || node.Slots.IsEmpty() {
			continue
		}
		size++
		if voter := w.reach(node); voter != nil && voter.self.Master && test(voter) {
			votes++
		}
	}
	return 2*votes > size
}

// reach returns the server that answers at a node's address as that node, or nil.
func (w *world) reach(node *entry) *modelServer {
	if node == nil {
		return nil
	}
	if s := w.serverAt(node.IP); s != nil && s.self.ID == node.ID {
		return s
	}
	return nil
}

// elect promotes a replica if most masters vote for it.
func (w *world) elect(s *modelServer) {
	master := s.find(s.self.Follows)
	if master == nil || master.Slots.IsEmpty() {
		return
	}

	wins := w.mostMasters(s, func(voter *modelServer) bool {
		s.currentEpoch = max(s.currentEpoch, voter.currentEpoch)
		return voter.find(s.self.ID) != nil && !slices.ContainsFunc(voter.nodes, func(node *entry) bool {
			return node.Master && node.Epoch > master.Epoch && !node.Slots.SharedWith(master.Slots).IsEmpty()
		})
	})
	if wins {
		w.takeOver(s)
	}
}

func (w *world) takeOver(s *modelServer) {
	master := s.find(s.self.Follows)
	s.currentEpoch++
	s.self.Epoch = s.currentEpoch
	s.self.Master, s.self.Follows = true, ""
	s.linked, s.wasLinked, s.live = false, false, true
	s.assign(master.Slots, s.self)
	w.broadcast(s, nil)
}

// broadcast tells the nodes about a server at once, except for those that miss the message.
func (w *world) broadcast(s *modelServer, misses func(*modelServer) bool) {
	for _, node := range s.nodes[1:] {
		if other := w.reach(node); other != nil && (misses == nil || !misses(other)) {
			other.hear(w, s)
		}
	}
}

// replicate lets a replica copy its master, or ask to replace one that has failed.
func (w *world) replicate(s *modelServer) {
	node := s.find(s.self.Follows)
	if master := w.reach(node); master != nil && master.self.Master && w.mayCopy(s, master) {
		if s.linked || w.random.IntN(2) == 0 {
			s.keys, s.offset = master.keys, master.offset
			s.linked, s.wasLinked, s.live, s.linkDown = true, true, true, 0
		}
		return
	}

	s.linked = false
	if s.wasLinked {
		s.linkDown++
	}
	if node != nil && node.Failed && s.wasLinked && w.isFirstInRank(s) {
		w.elect(s)
	}
}

// mayCopy is false for another shard's master, once the agents keep the shards apart.
func (w *world) mayCopy(replica, master *modelServer) bool {
	var shards []int
	for _, p := range w.pods {
		if !p.HasAgent {
			return true
		}
		if p.server == replica || p.server == master {
			shards = append(shards, p.Shard)
		}
	}
	return shards[0] == shards[1]
}

func (w *world) isFirstInRank(s *modelServer) bool {
	return !slices.ContainsFunc(w.followers(s.self.Follows), func(other *modelServer) bool {
		return other.wasLinked && other.offset > s.offset
	})
}

// setKeys changes a master's data, and that of the replicas that are linked to it.
func (w *world) setKeys(master *modelServer, keys keySet) {
	master.keys = keys
	master.offset++
	for _, replica := range w.followers(master.self.ID) {
		// The writes that a failover loses because replication is asynchronous are not the controller's doing.
		if replica.linked || replica.live {
			replica.keys, replica.offset = keys, master.offset
		}
	}
}

// start begins a new process on a server's files.
func (s *modelServer) start(ip string) {
	s.self.IP = ip
	s.bannedUntil = map[string]int{}
	s.meeting = nil
	s.linked, s.wasLinked, s.linkDown = false, false, 0
	s.live = s.self.Master
	for _, node := range s.nodes[1:] {
		node.Connected, node.silentTicks = false, 0
	}

	// A master takes keys in another's slot for a sign that it was importing that.
	for key := range filledSlots {
		slot := slotOfKey(key)
		if !s.self.Master || s.keys&keysInSlot(slot) == 0 || s.self.Slots.Has(slot) {
			continue
		}
		if at := slices.IndexFunc(s.nodes, func(node *entry) bool { return node.Slots.Has(slot) }); at >= 0 {
			s.self.Importing[slot] = s.nodes[at].ID
		}
	}
}
