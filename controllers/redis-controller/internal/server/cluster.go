package server

import (
	"context"
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// Nodes returns what a server in cluster mode knows about its cluster.
func (c *Client) Nodes(ctx context.Context) (gossip.Nodes, error) {
	text, err := c.ClusterNodes(ctx).Result()
	if err != nil {
		return nil, fmt.Errorf("listing the cluster's nodes: %w", err)
	}
	return gossip.Parse(text)
}
