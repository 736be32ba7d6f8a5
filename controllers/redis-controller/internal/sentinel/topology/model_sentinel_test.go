package topology

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// This is the part of the model that simulates Sentinel.

type modelSentinel struct {
	node
	replication.SentinelState
	// silentTicks is for how long the master has not answered.
	silentTicks int
}

func (w *world) replaceSentinel(s *modelSentinel) {
	s.node = node{name: s.name, address: w.unique("ip")}
	s.SentinelState = replication.SentinelState{}
}

func (s *modelSentinel) reset() {
	s.Replicas = map[string]string{}
	s.Peers = map[string]string{}
}

func (w *world) tickSentinel(s *modelSentinel) {
	peers := w.hearPeers(s)

	s.silentTicks++
	if master := w.at(s.Master); master != nil && !s.cut && master.Master {
		s.silentTicks = 0
		w.discoverReplicas(s, master)
	}
	for address := range s.Replicas {
		s.Replicas[address] = ""
		if m := w.at(address); m != nil && m.Live && !s.cut {
			s.Replicas[address] = m.RunID
		}
	}

	s.MasterDown = s.Master != "" && s.silentTicks >= downAfterTicks
	agreed := slices.ContainsFunc(peers, func(peer *modelSentinel) bool {
		return peer.MasterDown && peer.Master == s.Master && s.Peers[peer.address] != ""
	})
	if s.FailingOver && s.MasterDown {
		w.failOver(s)
	}
	s.FailingOver = s.MasterDown && agreed && !s.FailingOver && w.oneIn(3)
}

// hearPeers returns the other Sentinels that s reaches, after taking their hello messages.
func (w *world) hearPeers(s *modelSentinel) []*modelSentinel {
	var peers []*modelSentinel
	for _, peer := range w.sentinels {
		if peer == s || !peer.reachable() || s.cut || peer.Master == "" {
			continue
		}
		peers = append(peers, peer)
		if s.Master == "" || peer.Peers[s.address] != "" {
			s.hear(peer.Master, peer.Epoch, peer)
		}
	}
	return peers
}

// discoverReplicas lists the master's replicas, and now and then repoints one that follows another.
func (w *world) discoverReplicas(s *modelSentinel, master *modelMember) {
	for _, m := range w.members {
		_, listed := s.Replicas[m.address]
		misdirected := listed && m != master && m.reachable() && m.Live && m.Follows != master.address

		if m.Linked && m.Follows == master.address {
			s.Replicas[m.address] = ""
		} else if misdirected && w.oneIn(8) {
			w.follow(m, master, "Sentinel")
		}
	}
}

func (w *world) failOver(s *modelSentinel) {
	maxLinkDown := time.Duration(s.silentTicks+maxLinkDownFactor*downAfterTicks) * time.Second
	var candidates []*modelMember
	for _, m := range w.members {
		if s.Replicas[m.address] != "" && m.LinkDown <= maxLinkDown {
			candidates = append(candidates, m)
		}
	}
	if len(candidates) == 0 {
		return
	}

	best := slices.MaxFunc(candidates, func(a, b *modelMember) int {
		return cmp.Compare(a.Position.Offset, b.Position.Offset)
	})
	w.note("%s promotes %s", s.name, best.name)
	w.promote(best)
	s.hear(best.address, s.Epoch+1, nil)

	for _, m := range candidates {
		if m != best {
			w.follow(m, best, "Sentinel")
		}
	}
}

// hear takes a hello message from peer, which may be nil.
func (s *modelSentinel) hear(master string, epoch int64, peer *modelSentinel) {
	if peer != nil {
		maps.DeleteFunc(s.Peers, func(_, id string) bool { return id == peer.ID })
		s.Peers[peer.address] = peer.ID
	}
	if s.Master != "" && epoch <= s.Epoch {
		return
	}

	if s.Master != "" && s.Master != master {
		delete(s.Replicas, master)
		s.Replicas[s.Master] = ""
	}
	s.Master = master
	s.Epoch = epoch
	s.silentTicks = 0
	s.MasterDown = false
	s.FailingOver = false
}
