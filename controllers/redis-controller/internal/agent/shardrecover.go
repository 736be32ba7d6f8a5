package agent

import (
	"context"
	"log"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// linkTime is how long a replica may need to connect after a restart or a failover.
const linkTime = 3 * time.Second

// recoverShard does for a replica what Redis does late, or not at all.
func (m *shardMember) recoverShard(ctx context.Context) error {
	if m.succeedsLostMaster(ctx) {
		return m.askForElection(ctx, m.address(), "another node has its master's address")
	}
	if m.succeedsSilentMaster(ctx) {
		return m.askForElection(ctx, m.address(), "its master has been silent for the node timeout")
	}

	master := m.state.MisdirectedFrom(m.peerPort())
	if master == "" || time.Since(m.linked) < linkTime || time.Since(m.redirected) < linkTime {
		return nil
	}
	m.redirected = time.Now()
	log.Print("Following the master again, since the server looks for it at ", m.info.MasterAddress())
	return m.client.Send(ctx, "CLUSTER", "REPLICATE", master)
}

func (m *shardMember) succeedsLostMaster(ctx context.Context) bool {
	lost := m.state.LostMaster()
	if lost == "" {
		return false
	}
	successor, _ := shardcore.SuccessorOf(lost, append(m.observeShard(ctx), m.state.Server))
	return successor.Address == m.address()
}

func (m *shardMember) succeedsSilentMaster(ctx context.Context) bool {
	silence := shardcore.Silence{For: m.guard.MasterSilence(), NodeTimeout: m.nodeTimeout()}
	// Redis decides about a replica that had lost its link before the master fell silent.
	current := m.state.WasInSyncWithMaster() && time.Since(m.linked) < silence.For+linkTime
	if !silence.IsLong() || !current {
		return false
	}

	masterID := m.state.Nodes.Myself().Follows
	others := slices.Concat(shardcore.OtherVoters(m.state.Nodes), shardcore.Followers(m.state.Nodes, masterID))
	others = slices.DeleteFunc(others, func(node gossip.Node) bool { return node.ID == masterID })
	successor, _ := shardcore.SuccessorOfSilent(m.state.Server, m.observeNodes(ctx, others), silence)
	return successor.Address == m.address()
}
