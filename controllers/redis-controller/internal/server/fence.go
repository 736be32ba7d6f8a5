package server

import (
	"context"
	"strconv"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// Fence makes the server refuse writes. In the same step it disconnects its clients, which
// discards the acknowledgements that it has not sent yet.
func (c *Client) Fence(ctx context.Context, s protocol.Settings) error {
	refuse := newCommand(ctx, "CONFIG", "SET", protocol.MinReplicasSetting, protocol.MinReplicasFenced)
	return c.batchThenDisconnect(ctx, s, refuse)
}

// Unfence gives a fenced server its usual min-replicas-to-write back. It does not change a server that is not fenced.
func (c *Client) Unfence(ctx context.Context, minReplicas string) error {
	current, err := c.GetConfig(ctx, protocol.MinReplicasSetting)
	if err != nil {
		return err
	}
	if current[protocol.MinReplicasSetting] != protocol.MinReplicasFenced {
		return nil
	}
	return c.SetConfig(ctx, protocol.MinReplicasSetting, minReplicas)
}

// PauseWrites makes writers wait until resume is called, or for at most limit.
func (c *Client) PauseWrites(ctx context.Context, limit time.Duration) (resume func(), err error) {
	err = c.Send(ctx, "CLIENT", "PAUSE", strconv.FormatInt(limit.Milliseconds(), 10), "WRITE")
	if conn.IsReply(err) {
		return c.refuseWrites(ctx)
	}
	if err != nil {
		return nil, err
	}

	resume = func() {
		_ = c.Send(ctx, "CLIENT", "UNPAUSE") // The pause also ends by itself.
	}
	return resume, nil
}

// refuseWrites stands in for a pause on a server before 6.2, where a pause holds every command.
func (c *Client) refuseWrites(ctx context.Context) (resume func(), err error) {
	before, err := c.GetConfig(ctx, protocol.MinReplicasSetting)
	if err != nil {
		return nil, err
	}
	if err := c.SetConfig(ctx, protocol.MinReplicasSetting, protocol.MinReplicasPaused); err != nil {
		return nil, err
	}

	resume = func() {
		// If this fails, the server's agent restores the setting.
		_ = c.SetConfig(ctx, protocol.MinReplicasSetting, before[protocol.MinReplicasSetting])
	}
	return resume, nil
}
