package topology

import (
	"cmp"
	"net"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// member is a Member, with what follows from the whole view. Nodes are large, so it only points to them.
type member struct {
	*Member
	ip string
	// self is the server's own entry. It is nil if the server does not answer.
	self *gossip.Node
	// known has the nodes that it knows by ID, and meeting has the bus addresses of those that it is still meeting.
	known   map[string]*gossip.Node
	meeting map[busAddress]bool
	// slots is what it claims, less what another member claims with a higher epoch.
	slots gossip.Slots
	owner bool
	// outcast is true for a server that the cluster has forgotten, as when the volume of a removed pod is used again.
	outcast bool
	// doubt says why its answer is not believed.
	doubt string
}

type busAddress struct {
	ip   string
	port int
}

func newMember(from *Member) *member {
	m := &member{Member: from}
	m.ip, _, _ = net.SplitHostPort(from.Address) // A pod without an address has no IP.
	if !from.Answered {
		return m
	}

	m.known = make(map[string]*gossip.Node, len(from.Nodes))
	m.meeting = map[busAddress]bool{}
	for i := range from.Nodes {
		node := &from.Nodes[i]
		if node.Handshake {
			m.meeting[busAddress{node.IP, node.BusPort}] = true
			continue
		}
		m.known[node.ID] = node
		if node.Myself {
			m.self = node
		}
	}
	return m
}

func (m *member) disbelieve(why string) {
	m.self = nil
	m.known = nil
	m.doubt = why
}

func (m *member) answers() bool { return m.self != nil }

func (m *member) isSilent() bool { return m.self == nil }

func (m *member) isMaster() bool { return m.answers() && m.self.Master }

func (m *member) isReplica() bool { return m.answers() && !m.self.Master }

func (m *member) isOwner() bool { return m.owner }

func (m *member) isOutdated() bool { return m.Outdated }

func (m *member) isLeaving() bool { return m.Terminating || m.Report.Shard.Leaving }

func (m *member) mayHoldData() bool { return m.Keys > 0 || m.Loading }

func (m *member) follows(master *member) bool {
	return m.isReplica() && m.self.Follows == master.self.ID
}

func (m *member) inSyncWith(master *member) bool {
	return m.follows(master) && m.Linked && !m.Loading
}

// isLive reports whether a replica has been in sync in this process, so that it lacks only the last writes.
func (m *member) isLive() bool {
	if m.HasAgent {
		// A server that began as an empty master has been master, but has never had its shard's data.
		return m.Report.Live && (m.WasLinked || m.Keys > 0)
	}
	return m.WasLinked
}

func (m *member) busAddress() busAddress {
	return busAddress{m.ip, m.self.BusPort}
}

// hasAddressOf reports whether m knows other, at its present address.
func (m *member) hasAddressOf(other *member) bool {
	node := m.known[other.self.ID]
	return m == other || node != nil && !node.NoAddress && other.busAddress() == busAddress{node.IP, node.BusPort}
}

// hasPortOf reports whether m could send clients to other. After a meeting over TLS, it cannot until the first ping.
func (m *member) hasPortOf(other *member) bool {
	return m == other || m.hasAddressOf(other) && m.known[other.self.ID].Port != 0
}

// seesAsMaster reports whether m would accept other as its master, or as the other end of a move.
func (m *member) seesAsMaster(other *member) bool {
	return m.hasAddressOf(other) && m.known[other.self.ID].Master
}

func (m *member) peer() Peer {
	port := cmp.Or(m.Report.Shard.PeerPort, m.self.Port)
	return Peer{
		Pod:         m.Name,
		ID:          m.self.ID,
		Address:     m.Address,
		PeerAddress: net.JoinHostPort(m.ip, strconv.Itoa(port)),
		BusPort:     m.self.BusPort,
	}
}

// problem says why a member does not answer.
func (m *member) problem() string {
	if m.Report.Shard.Held {
		return "pod " + m.Name + " waits for a replica with newer data to take its place"
	}
	return cmp.Or(m.doubt, m.Refusal, m.Problem, "pod "+m.Name+" does not answer")
}

// members is a list of members, by shard and then by ordinal.
type members []*member

func (all members) where(test func(*member) bool) members {
	var found members
	for _, m := range all {
		if test(m) {
			found = append(found, m)
		}
	}
	return found
}

// first returns nil if no member passes the test.
func (all members) first(test func(*member) bool) *member {
	if at := slices.IndexFunc(all, test); at >= 0 {
		return all[at]
	}
	return nil
}

func (all members) any(test func(*member) bool) bool {
	return slices.ContainsFunc(all, test)
}

func (all members) every(test func(*member) bool) bool {
	return !all.any(func(m *member) bool { return !test(m) })
}

func (all members) without(one *member) members {
	return all.where(func(m *member) bool { return m != one })
}

func (all members) peers() []Peer {
	var peers []Peer
	for _, m := range all {
		peers = append(peers, m.peer())
	}
	return peers
}
