package server

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// ObserveMember returns the state of the member at an address. report is its agent's, or zero if it has none.
func ObserveMember(
	ctx context.Context, dialer conn.Dialer, address string, report protocol.Report,
) (replication.ServerState, error) {
	info, err := FetchInfo(ctx, dialer, address)
	if err != nil {
		return replication.ServerState{}, err
	}
	return replication.NewServerState(info, report), nil
}

// Promote makes the server a master.
func (c *Client) Promote(ctx context.Context) error {
	return c.Send(ctx, "SLAVEOF", "NO", "ONE")
}

// Follow makes the server a replica of an address.
func (c *Client) Follow(ctx context.Context, address string) error {
	host, port := conn.SplitAddress(address)
	return c.Send(ctx, "SLAVEOF", host, port)
}

// GetConfig returns those of the named settings that the server can show.
func (c *Client) GetConfig(ctx context.Context, names ...string) (map[string]string, error) {
	replies := make([]*redis.MapStringStringCmd, len(names))
	commands := make([]redis.Cmder, len(names))
	for i, name := range names {
		replies[i] = redis.NewMapStringStringCmd(ctx, "CONFIG", "GET", name)
		commands[i] = replies[i]
	}
	if err := c.Batch(ctx, commands...); err != nil {
		return nil, fmt.Errorf("reading settings: %w", err)
	}

	values := map[string]string{}
	for i, reply := range replies {
		// A setting that was asked for by an alias can come back under its other name.
		for _, value := range reply.Val() {
			values[names[i]] = value
		}
	}
	return values, nil
}

// SetConfig changes one setting. The error can quote the value.
func (c *Client) SetConfig(ctx context.Context, name, value string) error {
	return c.Send(ctx, "CONFIG", "SET", name, value)
}
