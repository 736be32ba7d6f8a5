package move

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// batchLimit bounds the slots that are open at once. Commands with several keys get TRYAGAIN in those. But every
// server rewrites its nodes.conf after each change, which takes longer than moving a slot of small keys.
var batchLimit = limit{slots: 16, keys: 2000, bytes: 16 << 20}

// moveBatch moves the first few slots key by key: https://redis.io/docs/latest/commands/cluster-setslot/
func (p *pair) moveBatch(ctx context.Context, remaining gossip.Slots) error {
	if err := p.checkFormats(ctx); err != nil {
		return err
	}
	slots, err := p.choose(ctx, remaining, batchLimit)
	if err != nil {
		return err
	}
	if err := p.awaitAcquaintance(ctx); err != nil {
		return err
	}
	// A replica that has stopped is found before any slot is open.
	if err := p.awaitReplicas(ctx); err != nil {
		return err
	}
	return p.transfer(ctx, slots)
}

// transfer opens slots that the source serves, moves their keys and closes them.
func (p *pair) transfer(ctx context.Context, slots []int) error {
	// The target comes first, so that it accepts the clients that the source sends on.
	unclaimed := gossip.SlotsOf(slots...).Without(p.target.self.Slots).List()
	if err := p.target.setSlots(ctx, unclaimed, "IMPORTING", p.source.self.ID); err != nil {
		return err
	}
	if err := p.source.setSlots(ctx, slots, "MIGRATING", p.target.self.ID); err != nil {
		return err
	}
	if err := p.drain(ctx, slots); err != nil {
		return err
	}

	if err := p.allowForReplicas(ctx); err != nil {
		return err
	}
	return p.handOver(ctx, slots)
}

// handOver closes slots of which the source has no keys. The target comes first, so that they always have an owner.
// It announces them at once to all nodes, and so to its replicas.
func (p *pair) handOver(ctx context.Context, slots []int) error {
	if err := p.target.setSlots(ctx, slots, "NODE", p.target.self.ID); err != nil {
		return err
	}

	err := p.source.setSlots(ctx, slots, "NODE", p.target.self.ID)
	// A master that hears that its last slot is gone may turn into a replica, which closes its slots.
	if conn.IsReply(err) && p.source.observe(ctx) == nil && !p.source.self.Master {
		return nil
	}
	return err
}

// setSlots sends CLUSTER SETSLOT for each slot.
func (e *end) setSlots(ctx context.Context, slots []int, state ...any) error {
	var commands []redis.Cmder
	for _, slot := range slots {
		commands = append(commands, redis.NewCmd(ctx, append([]any{"CLUSTER", "SETSLOT", slot}, state...)...))
	}

	// Valkey waits for its replicas in each command. In a batch, each would wait again for one that has stopped.
	size := len(commands)
	if e.isValkey() {
		size = 1
	}
	for ; len(commands) > 0; commands = commands[size:] {
		if err := e.Batch(ctx, commands[:size]...); err != nil {
			return fmt.Errorf("setting slots %s to %s on the %s: %w", gossip.SlotsOf(slots...), state[0], e.role, err)
		}
	}
	return nil
}
