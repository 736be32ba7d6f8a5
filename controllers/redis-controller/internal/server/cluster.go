package server

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// Nodes returns what a server in cluster mode knows about its cluster.
func (c *Client) Nodes(ctx context.Context) (gossip.Nodes, error) {
	text, err := c.ClusterNodes(ctx).Result()
	if err != nil {
		return nil, fmt.Errorf("listing the cluster's nodes: %w", err)
	}
	return gossip.Parse(text)
}

// NodesAndInfo returns Nodes and a section of INFO, as of the same moment.
func (c *Client) NodesAndInfo(ctx context.Context, section string) (gossip.Nodes, replication.Info, error) {
	listed := redis.NewStringCmd(ctx, "CLUSTER", "NODES")
	info := redis.NewStringCmd(ctx, "INFO", section)
	if err := c.Batch(ctx, listed, info); err != nil {
		return nil, nil, err
	}

	nodes, err := gossip.Parse(listed.Val())
	if err != nil {
		return nil, nil, err
	}
	return nodes, replication.ParseInfo(info.Val()), nil
}

// IsClusterOK reports whether the server answers, and sees its cluster as working.
func (c *Client) IsClusterOK(ctx context.Context) bool {
	return replication.ParseInfo(c.ClusterInfo(ctx).Val())["cluster_state"] == "ok"
}

// NodeAddresses returns where clients reach those of some pods' nodes that have an address.
func NodeAddresses(nodes gossip.Nodes) []string {
	var addresses []string
	for _, node := range nodes {
		if node.IP != "" {
			addresses = append(addresses, conn.Address(node.IP, protocol.RedisPort))
		}
	}
	return addresses
}
