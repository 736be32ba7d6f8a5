package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// scratchTimeout is how long the scratch server may take to start, and to connect.
const scratchTimeout = 2 * time.Minute

// prove restores the backup from the store into the server at an address, and compares the numbers of keys. As a
// replica, that server keeps the keys that have expired since.
func (b Backup) prove(ctx context.Context, address string) error {
	return poseAsMaster(ctx, address, func(ctx context.Context, replica *psync.Link) error {
		return b.loadAndCount(ctx, replica, address)
	})
}

// poseAsMaster has the server at an address ask for a sync, which answer is called for.
func poseAsMaster(ctx context.Context, address string, answer func(context.Context, *psync.Link) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := time.AfterFunc(scratchTimeout, func() { cancel(errors.New("the server for it does not start")) })
	defer timeout.Stop()

	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", conn.LocalAddress(0))
	if err != nil {
		return fmt.Errorf("opening a port for the server: %w", err)
	}
	settings := protocol.Settings{SystemPassword: rand.Text()}

	// The first attempt decides, and the server is a replica for no longer than that.
	errProven := errors.New("proven")
	master := psync.Master{
		Settings: func() protocol.Settings { return settings },
		Sync: func(ctx context.Context, replica *psync.Link, _ psync.Request) {
			timeout.Stop()
			if err := answer(ctx, replica); err != nil {
				cancel(err)
			}
			cancel(errProven)
		},
	}
	go func() { cancel(master.Serve(ctx, listener)) }()

	for ctx.Err() == nil && follow(ctx, address, listener.Addr().String(), settings) != nil {
		transfer.Sleep(ctx, 100*time.Millisecond)
	}
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, errProven) {
		return err //nolint:wrapcheck // The causes are our own errors.
	}
	return nil
}

// follow makes the server at an address a replica of master.
func follow(ctx context.Context, address, master string, settings protocol.Settings) error {
	return server.With(ctx, conn.Dialer{}, address, func(scratch *server.Client) error {
		return errors.Join(
			scratch.SetConfig(ctx, "masteruser", protocol.ReplicaUser),
			scratch.SetConfig(ctx, "masterauth", settings.PasswordOf(protocol.ReplicaUser)),
			scratch.Follow(ctx, master),
		)
	})
}

func (b Backup) loadAndCount(ctx context.Context, replica *psync.Link, address string) error {
	end, err := b.Feed(ctx, replica, nil)
	if _, refused := errors.AsType[*psync.RefusedError](err); refused {
		return fmt.Errorf("%w; it needs as much memory as a member, and its log has the cause", err)
	}
	if err != nil {
		return err
	}

	for {
		info, err := server.FetchInfo(ctx, conn.Dialer{}.WithReplyTimeout(time.Minute), address)
		if err != nil {
			return fmt.Errorf("counting the keys: %w", err)
		}
		if info.ID() != end.ID || info.Offset() < end.Offset {
			time.Sleep(10 * time.Millisecond)
			continue
		}

		if counts := info.KeyCounts(); !maps.Equal(counts, b.Details.Keys) {
			return fmt.Errorf("it has the keys %v, where the member had %v", counts, b.Details.Keys)
		}
		return nil
	}
}
