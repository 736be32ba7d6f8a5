package restore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// errTooLarge is the same whether a master refuses keys or evicts them.
var errTooLarge = errors.New(protocol.FailureTooLarge + "; raise the memory limit or spec.masterSize")

// target is the sharded cluster that is being filled.
type target struct {
	cluster transfer.Cluster
	// shards are as they were before the first key.
	shards transfer.Shards
	// sent has what each of them has been given.
	sent []tally
	// shardOf has the index of each slot's shard.
	shardOf [gossip.SlotCount]int
}

// emptyTarget removes all keys and functions from a cluster that is closed to clients.
func emptyTarget(ctx context.Context, cluster transfer.Cluster) (*target, error) {
	shards, err := cluster.AwaitShards(ctx)
	if err != nil {
		return nil, err
	}

	t := &target{cluster: cluster, shards: shards, sent: make([]tally, len(shards))}
	for i, shard := range shards {
		for _, slot := range shard.Master.Slots.List() {
			t.shardOf[slot] = i
		}
	}

	if err := t.onEachMaster(ctx, func(master *server.Client) error { return checkClosed(ctx, master) }); err != nil {
		return nil, err
	}
	err = t.onEachMaster(ctx, func(master *server.Client) error {
		// Freeing many keys at once could take long enough to cause a failover.
		if err := master.Send(ctx, "FLUSHALL", "ASYNC"); err != nil {
			return err
		}
		if err := master.Send(ctx, "FUNCTION", "FLUSH"); err != nil && !isUnknownCommand(err) {
			return err
		}
		return awaitFreed(ctx, master)
	})
	if err != nil {
		return nil, fmt.Errorf("removing what an earlier attempt has left: %w", err)
	}
	return t, nil
}

// checkClosed asks the server itself, because a pod that has been cut off from Kubernetes can have old settings.
func checkClosed(ctx context.Context, master *server.Client) error {
	users, err := master.ACLList(ctx).Result()
	if err != nil {
		return fmt.Errorf("listing the users: %w", err)
	}

	for _, user := range users {
		// The names of our own users begin with that of the system user.
		words := strings.Fields(user)
		if len(words) > 2 && words[2] != "off" && !strings.HasPrefix(words[1], protocol.SystemUser) {
			return errors.New("it is open to clients, and a restore never overwrites their data")
		}
	}
	return nil
}

// awaitFreed waits until the removed keys no longer count towards maxmemory.
func awaitFreed(ctx context.Context, master *server.Client) error {
	for {
		info, err := master.Info(ctx)
		if err != nil || info.Int("lazyfree_pending_objects") == 0 {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// isUnknownCommand is true for FUNCTION and PEXPIRETIME on Redis 6.
func isUnknownCommand(err error) bool {
	return redis.HasErrorPrefix(err, "unknown command")
}

func (t *target) onEachMaster(ctx context.Context, use func(*server.Client) error) error {
	for _, shard := range t.shards {
		if err := server.With(ctx, t.cluster.Dialer().WithReplyTimeout(time.Minute), shard.Master.Address, use); err != nil {
			return err
		}
	}
	return nil
}

// copyFrom copies the scratch server's functions, and its keys in some slots.
func (t *target) copyFrom(ctx context.Context, scratch snapshot.Scratch, slots gossip.Slots) error {
	source, err := scratch.Dial(ctx)
	if err != nil {
		return fmt.Errorf("reading the snapshot's server: %w", err)
	}
	defer source.Close()

	if err := t.copyFunctions(ctx, source); err != nil {
		return fmt.Errorf("copying the functions: %w", err)
	}
	if err := t.copyKeys(ctx, source, slots); err != nil {
		return fmt.Errorf("copying the keys: %w", err)
	}
	return nil
}

// copyFunctions gives every master the libraries of every snapshot, because the slots are divided anew.
func (t *target) copyFunctions(ctx context.Context, source *server.Client) error {
	libraries, err := source.FunctionDump(ctx).Result()
	if isUnknownCommand(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading them: %w", err)
	}

	err = t.onEachMaster(ctx, func(master *server.Client) error {
		return master.Send(ctx, "FUNCTION", "RESTORE", libraries, "REPLACE")
	})
	if redis.HasErrorPrefix(err, "OOM") {
		return errTooLarge
	}
	return err
}

// check compares what the masters have with what they were given. It returns the number of keys, and the marks that
// the replicas have to reach.
func (t *target) check(ctx context.Context) (int64, protocol.Marks, error) {
	now, err := t.cluster.AwaitSameSlots(ctx, t.shards)
	if err != nil {
		return 0, nil, err
	}

	var total int64
	for i, shard := range now {
		before, after := t.shards[i].Master.Info, shard.Master.Info
		if after["run_id"] != before["run_id"] {
			return 0, nil, errors.New("a shard's master has been restarted or replaced during the restore")
		}
		if after.Int("evicted_keys") > before.Int("evicted_keys") {
			return 0, nil, errTooLarge
		}

		keys := after.KeyCounts()["db0"]
		if !t.sent[i].allows(keys, after) {
			return 0, nil, fmt.Errorf("%s has %d keys, and was given %d", shard.Master.Address, keys, t.sent[i].keys)
		}
		total += keys
	}
	return total, now.Marks(), nil
}
