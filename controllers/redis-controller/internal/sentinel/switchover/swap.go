package switchover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// swapRoles demotes master and promotes target, or leaves both as they were. The safety of a
// switchover rests on this function alone.
func swapRoles(ctx context.Context, master, target *server.Client) error {
	if err := catchUp(ctx, master, target); err != nil {
		return err
	}
	if err := stepDown(ctx, master); err != nil {
		return err
	}

	// The master accepts no more writes, so this is the check that counts.
	if err := catchUp(ctx, master, target); err != nil {
		return errors.Join(err, master.Promote(ctx))
	}

	if err := promoteUnlessStopping(ctx, target); err != nil {
		// Nobody has been told of the target, so it has no writes of its own, even if it stays a master.
		followErr := target.Follow(ctx, master.Address)
		resumeErr := master.Promote(ctx)
		return errors.Join(err, followErr, resumeErr)
	}
	return nil
}

// stepDown detaches a master. It reads the role in the same transaction, so that only one of two
// concurrent callers goes on.
func stepDown(ctx context.Context, master *server.Client) error {
	host, port := conn.SplitAddress(protocol.SteppedDownAddress)

	// With INFO in place of CONFIG GET, Redis 5 would add the transaction to its replication
	// stream, and no replica could reach that offset.
	transaction := master.TxPipeline()
	before := transaction.ConfigGet(ctx, "slaveof")
	transaction.SlaveOf(ctx, host, port)
	if _, err := transaction.Exec(ctx); err != nil {
		return fmt.Errorf("demoting the master: %w", err)
	}

	for _, followed := range before.Val() {
		followedHost, followedPort, wasReplica := strings.Cut(followed, " ")
		if wasReplica {
			restoreErr := master.Follow(ctx, net.JoinHostPort(followedHost, followedPort))
			return errors.Join(errors.New("it is no longer master"), restoreErr)
		}
	}
	return nil
}

// promoteUnlessStopping promotes the target, and then reads its priority. A member that is told to
// stop lowers its priority, and then reads its role. So either we see that it is stopping, or it
// sees that it has been promoted.
func promoteUnlessStopping(ctx context.Context, target *server.Client) error {
	promote := redis.NewCmd(ctx, "SLAVEOF", "NO", "ONE")
	priority := redis.NewMapStringStringCmd(ctx, "CONFIG", "GET", "slave-priority")
	if err := target.Batch(ctx, promote, priority); err != nil {
		return fmt.Errorf("promoting the replica: %w", err)
	}

	if priority.Val()["slave-priority"] == "0" {
		return errors.New("the replica is stopping")
	}
	return nil
}

// catchUp waits until target has everything that master has at this moment.
func catchUp(ctx context.Context, master, target *server.Client) error {
	info, err := master.Info(ctx)
	if err != nil {
		return err
	}
	return awaitOffset(ctx, target, info)
}

// awaitOffset waits until target has everything that the master had when it returned masterInfo.
func awaitOffset(ctx context.Context, target *server.Client, masterInfo replication.Info) error {
	deadline := time.Now().Add(catchUpTimeout)
	for time.Now().Before(deadline) {
		info, err := target.Info(ctx)
		if err != nil {
			return err
		}
		if info.IsMaster() || !info.IsEligible() {
			return errors.New("the target is no eligible replica")
		}
		if info.ID() == masterInfo.ID() && info.Offset() >= masterInfo.Offset() {
			return nil
		}
		time.Sleep(catchUpInterval)
	}
	return errTargetBehind
}
