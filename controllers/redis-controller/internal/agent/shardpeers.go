package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// observeShard asks the other pods of the shard. DNS can be out of date, so it adds those that the server knows.
func (m *shardMember) observeShard(ctx context.Context) []shardcore.Server {
	return m.observeShardAt(ctx, m.settings, slices.Concat(m.lookUpShard(ctx), m.relatives()))
}

// relatives returns the addresses of the server's replicas, or of its master's.
func (m *shardMember) relatives() []string {
	addresses := server.NodeAddresses(m.formerReplicas)
	me := m.state.Nodes.Myself()
	if me.ID == "" {
		return addresses
	}

	relatives := shardcore.Followers(m.state.Nodes, cmp.Or(me.Follows, me.ID))
	return append(addresses, server.NodeAddresses(relatives)...)
}

func (m *shardMember) observeShardAt(ctx context.Context, s protocol.Settings, addresses []string) []shardcore.Server {
	peers := m.observePeers(ctx, s, addresses)
	// An old address may be that of another shard's pod by now.
	return slices.DeleteFunc(peers, func(peer shardcore.Server) bool {
		return peer.Report.Identity != "" && peer.Report.Shard.Number != m.shard
	})
}

func (m *shardMember) observeNodes(ctx context.Context, nodes gossip.Nodes) []shardcore.Server {
	return m.observePeers(ctx, m.settings, server.NodeAddresses(nodes))
}

// observePeers asks the servers at some addresses and their agents, except this one.
func (m *shardMember) observePeers(ctx context.Context, s protocol.Settings, addresses []string) []shardcore.Server {
	ctx, cancel := context.WithTimeout(ctx, conn.Timeout)
	defer cancel()

	addresses = slices.Compact(slices.Sorted(slices.Values(addresses)))
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return address == m.address() })
	return server.MapConcurrently(addresses, func(address string) shardcore.Server {
		return observePeer(ctx, s, address)
	})
}

func observePeer(ctx context.Context, s protocol.Settings, address string) shardcore.Server {
	peer := shardcore.Server{Address: address}
	report, trusted, err := conn.FetchTrustedReport(ctx, s, address)
	if !trusted {
		peer.Refused = errors.Is(err, syscall.ECONNREFUSED)
		return peer
	}

	peer.Report = report
	err = server.With(ctx, conn.ToMembers(s), address, func(client *server.Client) error {
		var err error
		peer.Nodes, peer.Info, err = client.NodesAndInfo(ctx, "default")
		return err
	})
	peer.Refused = errors.Is(err, syscall.ECONNREFUSED)
	return peer
}

// sendTo sends a command to a server that has been observed, and so is known to be the cluster's.
func (m *shardMember) sendTo(ctx context.Context, address string, words ...string) error {
	return server.With(ctx, conn.ToMembers(m.settings), address, func(client *server.Client) error {
		return client.Send(ctx, words...)
	})
}

// askForElection has a replica ask the masters for their votes, without waiting for its master to be found failed.
func (m *shardMember) askForElection(ctx context.Context, address, reason string) error {
	if time.Since(m.askedForElection) < shardcore.ElectionInterval {
		return nil
	}

	log.Printf("Asking %s to take over: %s", address, reason)
	if err := m.sendTo(ctx, address, "CLUSTER", "FAILOVER", "FORCE"); err != nil {
		return fmt.Errorf("asking a replica to take over: %w", err)
	}
	m.askedForElection = time.Now()
	return nil
}
