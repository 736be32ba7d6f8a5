package shardcore

import (
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// Member is what an agent has seen of its own server process.
type Member struct {
	// Server is from the last poll. Before the first, its nodes are those on the volume.
	Server
	// Record is what the volume is to say about the data.
	Record protocol.Record

	// Loaded is true once the server has read the data on its volume.
	Loaded bool
	// Live is true once it has been master with slots, or in sync with a master.
	Live bool
	// Unsaved is true while its files may still be those from before a full sync.
	Unsaved bool
	// syncedWith is the ID of the master that it was last in sync with.
	syncedWith string
}

// Observe takes in the result of a poll.
func (m *Member) Observe(now Server) {
	justLinked := now.InSync() && !m.InSync()
	m.Server = now
	if now.Info.IsLoading() {
		// Any load after the first is that of a full sync.
		m.Unsaved = m.Loaded
		return
	}
	m.Loaded = true

	switch {
	case now.InSync():
		m.Live = true
		m.syncedWith = now.follows()
	case now.HasSlots():
		m.Live = true
		m.syncedWith = ""
	case m.IsAlone():
		// It has been reset.
		m.Live = false
	}

	rewritePending := core.IsRewritePending(now.Info)
	m.Unsaved = now.Info.Int("master_sync_in_progress") == 1 || (rewritePending && (m.Unsaved || justLinked))
	m.updateRecord(now.Info, rewritePending)
}

func (m *Member) updateRecord(info replication.Info, rewritePending bool) {
	// An append-only file that has just been turned on is incomplete until its first rewrite ends.
	m.Record = protocol.Record{AOF: info.Int("aof_enabled") == 1 && (m.Record.AOF || !rewritePending)}
	if m.HasSlots() && !m.Unsaved {
		m.Record.Position = protocol.Position{History: []string{info.ID()}, Offset: info.Offset(), WasMaster: true}
	}
}

// IsSaved reports whether the server could stop now, and load the same data again.
func (m *Member) IsSaved() bool {
	return !m.Unsaved && (m.Record.AOF || m.Info.Int("aof_enabled") == 0)
}

// IsAlone reports whether the server has yet to join a cluster.
func (m *Member) IsAlone() bool {
	return len(m.Nodes) <= 1 && !m.HasSlots()
}

// IsSpare reports whether the server is a master that has neither slots nor replicas.
func (m *Member) IsSpare() bool {
	me := m.Nodes.Myself()
	return me.Follows == "" && !m.HasSlots() && (me.ID == "" || len(Followers(m.Nodes, me.ID)) == 0)
}

// MayFeed reports whether the shard's replicas may copy the server. They find their master by its address alone, so a
// spare that has inherited that address would wipe them. A replica may, so that the others can follow it the moment
// that it is promoted.
func (m *Member) MayFeed() bool {
	if m.follows() != "" {
		return m.Live
	}
	return !m.IsSpare()
}

// LostMaster returns the ID of a master that is gone and that this replica could replace, or "".
func (m *Member) LostMaster() string {
	if m.IsOrphan() && m.WasInSyncWithMaster() {
		return m.follows()
	}
	return ""
}

// WasInSyncWithMaster reports whether the server is a replica that has had the data of its present master.
func (m *Member) WasInSyncWithMaster() bool {
	return m.follows() != "" && m.syncedWith == m.follows()
}

// MisdirectedFrom returns the ID of a replica's master, if the replica looks for that at an old address. Redis does
// so after it has learnt the new one from a third node. port is where masters are to be copied from.
func (m *Member) MisdirectedFrom(port int) string {
	master := m.master()
	idle := !m.InSync() && !m.Info.IsLoading() && m.Info.Int("master_sync_in_progress") == 0
	elsewhere := m.Info["master_host"] != master.IP || m.Info["master_port"] != strconv.Itoa(port)
	if master.Master && master.Connected && isReachable(master) && idle && elsewhere {
		return master.ID
	}
	return ""
}

// Surroundings is what else decides whether a server is ready.
type Surroundings struct {
	Fenced bool
	// ClusterOK is the server's own cluster_state.
	ClusterOK bool
	// Peers are the other pods of the shard. They matter only for a spare.
	Peers []Server
}

// Ready reports whether a server that is open and staying should be given clients.
func (m *Member) Ready(around Surroundings) bool {
	switch {
	case !m.Answered() || m.Info.IsLoading():
		return false
	case m.HasSlots():
		return around.ClusterOK && !around.Fenced
	case m.follows() != "":
		return m.InSync()
	case m.IsAlone():
		// It would tell clients that no slot is served.
		return false
	default:
		return !slices.ContainsFunc(around.Peers, func(peer Server) bool {
			return peer.HasSlots() || hasSlots(peer.master()) || peer.Report.Shard.Held
		})
	}
}
