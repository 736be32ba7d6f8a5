// Package move copies the keys of a cache to the shards that will hold them in another layout, while clients keep
// using them. It also deletes the copies that keys leave behind.
//
// It relies on the routers mirroring: after a write to a key's present shard, they delete the key from its next one.
// A copy could still overtake that delete. So the original is read again after each copy, and the copy is deleted if
// the original has changed. A write that comes later than that second read is followed by its own delete.
//
// Start with Copy in this file. jobs.go runs it in the background.
package move

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

const (
	// InFlightGrace is longer than a write that a router began before it mirrored can take: see replace_config in
	// the routers' script.
	InFlightGrace = 3 * time.Second
	// rounds is how often the keys are gone through. The second round copies those that changed during the first.
	rounds = 2
	// concurrentShards is how many shards are gone through at a time.
	concurrentShards = 4
)

// Placement decides which shard holds a key.
type Placement struct {
	Shards  int
	Hashing v1alpha1.Hashing
}

// owner returns the position of a key's shard.
func (p Placement) owner(k key) int {
	if p.Hashing == v1alpha1.HashingJump {
		return keyhash.Jump(keyhash.HashedPart(k.text), p.Shards)
	}
	return keyhash.Ch3(keyhash.HashedPart(k.decoded()), p.Shards)
}

// Plan is a change of placement.
type Plan struct {
	From Placement
	To   Placement
	// Gaining holds the positions of the shards that can gain keys. They must answer.
	Gaining []int
	// Megabytes is the size to which those shards are being grown, or 0.
	Megabytes int64
}

// Copy gives each key that moves a copy on its next shard, and leaves no other key there that could be stale. It skips
// the keys of a shard that does not answer. After an error, it has to be run again before the copies are used.
func Copy(ctx context.Context, servers shard.Set, plan Plan) error {
	// These shards can hold copies from earlier resizes, or unchecked ones from a run that was interrupted.
	err := forEach(ctx, plan.Gaining, func(ctx context.Context, position int) error {
		return purge(ctx, servers, position, plan.From)
	})
	if err != nil {
		return err
	}

	awaitGrowth(ctx, servers, plan)
	room, err := newRoom(ctx, servers, plan)
	if err != nil {
		return err
	}
	for range rounds {
		err := forEach(ctx, answering(servers, plan.From.Shards), func(ctx context.Context, position int) error {
			c := &copier{servers: servers, plan: plan, room: room, position: position}
			return c.run(ctx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Clean deletes from each shard that answers the keys that belong to another.
func Clean(ctx context.Context, servers shard.Set, placement Placement) error {
	return forEach(ctx, answering(servers, placement.Shards), func(ctx context.Context, position int) error {
		return purge(ctx, servers, position, placement)
	})
}

// answering returns the positions of those of the first shards that answer.
func answering(servers shard.Set, count int) []int {
	var positions []int
	for position, server := range servers[:min(count, len(servers))] {
		if server != nil {
			positions = append(positions, position)
		}
	}
	return positions
}

func forEach(ctx context.Context, positions []int, work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentShards)
	for _, position := range positions {
		group.Go(func() error {
			if err := work(ctx, position); err != nil {
				return fmt.Errorf("going through the keys of shard %d: %w", position, err)
			}
			return nil
		})
	}
	return group.Wait() //nolint:wrapcheck // The error is one of those above.
}

// purge deletes from one shard the keys that belong to another.
func purge(ctx context.Context, servers shard.Set, position int, placement Placement) error {
	conn, err := connect(ctx, servers[position])
	if err != nil {
		return err
	}
	defer conn.close()

	isForeign := func(k key) bool { return placement.owner(k) != position }
	return listKeys(ctx, servers[position], isForeign, conn.deleteAll)
}
