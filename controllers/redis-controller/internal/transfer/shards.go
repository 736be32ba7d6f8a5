package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
)

// settleTimeout is how long a pod waits for every slot to have one master. It outlasts a failover, and stale DNS.
const settleTimeout = time.Minute

// Node is a member of a sharded cluster, with what it says about itself.
type Node struct {
	Member
	gossip.Node
	// moving is true during an atomic move. Valkey then writes snapshots that no server outside a cluster can load.
	moving bool
}

// Shard is a master that has slots, and the servers that follow it.
type Shard struct {
	Master   Node
	Replicas []Node
}

// Shards are those of a cluster, in the order of their first slots.
type Shards []Shard

// ObserveShards returns the shards. It fails unless each slot is served by exactly one of them, and none is moving.
func (c Cluster) ObserveShards(ctx context.Context) (Shards, error) {
	nodes := c.observeNodes(ctx)

	var shards Shards
	var served gossip.Slots
	for _, node := range nodes {
		if node.moving || len(node.Migrating)+len(node.Importing) > 0 {
			return nil, errors.New("slots are moving between shards")
		}
		if !node.Master || node.Slots.IsEmpty() {
			continue
		}
		if shared := served.SharedWith(node.Slots); !shared.IsEmpty() {
			return nil, fmt.Errorf("%d slots have two masters", shared.Count())
		}
		served = served.With(node.Slots)

		replicas := slices.DeleteFunc(slices.Clone(nodes), func(other Node) bool { return other.Follows != node.ID })
		shards = append(shards, Shard{Master: node, Replicas: replicas})
	}
	if missing := gossip.SlotCount - served.Count(); missing > 0 {
		return nil, fmt.Errorf("%d slots have no master that answers", missing)
	}

	slices.SortFunc(shards, func(a, b Shard) int { return a.Master.Slots.List()[0] - b.Master.Slots.List()[0] })
	return shards, nil
}

// observeNodes leaves out the members that do not answer. It lists one with two addresses only once.
func (c Cluster) observeNodes(ctx context.Context) []Node {
	dialer := c.Dialer()
	answers := server.MapConcurrently(c.Addresses(ctx), func(address string) (node Node) {
		// After an error, the node has no ID.
		_ = server.With(ctx, dialer, address, func(client *server.Client) (err error) {
			node, err = askNode(ctx, client)
			return err
		})
		return node
	})

	var nodes []Node
	for _, answer := range answers {
		if answer.ID != "" && !slices.ContainsFunc(nodes, func(node Node) bool { return node.ID == answer.ID }) {
			nodes = append(nodes, answer)
		}
	}
	return nodes
}

// askNode asks for the offset last, so that it is past the keys of every slot that the node has.
func askNode(ctx context.Context, client *server.Client) (Node, error) {
	moving, err := move.InProgress(ctx, client)
	if err != nil {
		return Node{}, err
	}
	known, err := client.Nodes(ctx)
	if err != nil {
		return Node{}, err
	}
	info, err := client.Info(ctx)
	if err != nil {
		return Node{}, err
	}

	member := Member{Address: client.Address, Info: info}
	return Node{Member: member, Node: known.Myself(), moving: moving && info.IsMaster()}, nil
}

// AwaitShards is ObserveShards, tried for a while.
func (c Cluster) AwaitShards(ctx context.Context) (Shards, error) {
	deadline := time.Now().Add(settleTimeout)
	for {
		shards, err := c.ObserveShards(ctx)
		if err == nil || time.Now().After(deadline) || !Sleep(ctx, 250*time.Millisecond) {
			return shards, err
		}
	}
}

// AwaitSameSlots is AwaitShards, and fails unless the slots are divided as they were before.
func (c Cluster) AwaitSameSlots(ctx context.Context, before Shards) (Shards, error) {
	now, err := c.AwaitShards(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(before, now, func(a, b Shard) bool { return a.Master.Slots == b.Master.Slots }) {
		return nil, errors.New("slots have moved between shards meanwhile")
	}
	return now, nil
}

// Marks returns how far the masters are.
func (all Shards) Marks() protocol.Marks {
	marks := protocol.Marks{}
	for _, shard := range all {
		marks[shard.Master.markName()] = shard.Master.Info.Offset()
	}
	return marks
}

// HasReached reports whether the member has all that its shard's master had when the marks were taken. That is
// false for a shard whose master has been restarted or replaced since.
func (m Member) HasReached(marks protocol.Marks) bool {
	offset, found := marks[m.markName()]
	linked := m.Info.IsMaster() || m.Info.IsLinked()
	return found && linked && m.Info.Offset() >= offset
}

func (m Member) markName() string {
	return fmt.Sprintf("%.12s", m.Info.ID())
}
