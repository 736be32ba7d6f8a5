package snapshot

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// scratchReplyTimeout is enough to free a snapshot's keys, or to dump the largest.
const scratchReplyTimeout = 10 * time.Minute

// Scratch is the address of a server on this machine that holds one snapshot at a time.
type Scratch string

// Dial connects to the server.
func (s Scratch) Dial(ctx context.Context) (*server.Client, error) {
	return server.Dial(ctx, conn.Dialer{}.WithReplyTimeout(scratchReplyTimeout), string(s))
}

// Load replaces the server's data with what feed gives it, and returns its INFO. The server stays a replica, so it
// keeps and counts the keys that have expired, though it does not show them.
func (s Scratch) Load(
	ctx context.Context, feed func(context.Context, *psync.Link) (psync.Position, error),
) (replication.Info, error) {
	if err := s.empty(ctx); err != nil {
		return nil, fmt.Errorf("emptying the server for the snapshot: %w", err)
	}

	loaded := make(chan replication.Info, 1)
	err := poseAsMaster(ctx, string(s), func(ctx context.Context, replica *psync.Link) error {
		end, err := feed(ctx, replica)
		if err != nil {
			return err
		}
		info, err := s.await(ctx, end)
		loaded <- info
		return err
	})
	if err != nil {
		return nil, err
	}
	return <-loaded, nil
}

// empty frees the last snapshot, which the server would otherwise keep until it has loaded the next.
func (s Scratch) empty(ctx context.Context) error {
	deadline := time.Now().Add(scratchTimeout)
	client, err := s.Dial(ctx)
	for err != nil && time.Now().Before(deadline) && transfer.Sleep(ctx, 100*time.Millisecond) {
		client, err = s.Dial(ctx)
	}
	if err != nil {
		return err
	}
	defer client.Close()

	return client.Batch(ctx,
		redis.NewCmd(ctx, "REPLICAOF", "NO", "ONE"),
		redis.NewCmd(ctx, "CONFIG", "SET", "min-replicas-to-write", 0),
		redis.NewCmd(ctx, "FLUSHALL", "SYNC"),
		// It is read after its master has gone.
		redis.NewCmd(ctx, "CONFIG", "SET", "replica-serve-stale-data", "yes"),
		redis.NewCmd(ctx, "CONFIG", "SET", "replica-ignore-maxmemory", "yes"),
		redis.NewCmd(ctx, "CONFIG", "RESETSTAT"),
	)
}

func (s Scratch) await(ctx context.Context, end psync.Position) (replication.Info, error) {
	for {
		info, err := server.FetchInfo(ctx, conn.Dialer{}.WithReplyTimeout(time.Minute), string(s))
		if err != nil {
			return nil, fmt.Errorf("counting the keys: %w", err)
		}
		if info.ID() == end.ID && info.Offset() >= end.Offset {
			return info, nil
		}
		if !info.IsLinked() {
			return nil, &psync.RefusedError{}
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// ExplainRefusal adds the likely causes to a psync.RefusedError. writer is the server that wrote the snapshot.
func ExplainRefusal(err error, writer string) error {
	return fmt.Errorf("%w; it is from %s, and may need a newer spec.image, a module or more memory: "+
		"the log of the container scratch says which", err, writer)
}
