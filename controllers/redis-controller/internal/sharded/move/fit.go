package move

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// ErrTargetFull means that the next keys would take the target over its maxmemory.
var ErrTargetFull = errors.New("the target has no room below its maxmemory")

// limit bounds what is moved in one step. A single slot may exceed it.
type limit struct {
	slots int
	keys  int64
	bytes int64
}

// choose returns the first slots that stay within a limit and fit into the target. The target cannot be left to
// refuse them: it may evict other keys instead, and Redis ignores maxmemory in an atomic move.
func (p *pair) choose(ctx context.Context, remaining gossip.Slots, most limit) ([]int, error) {
	slots := remaining.List()
	slots = slots[:min(len(slots), most.slots)]
	counts, err := p.countKeys(ctx, slots)
	if err != nil {
		return nil, err
	}
	keySize, err := p.source.averageKeySize(ctx)
	if err != nil {
		return nil, err
	}
	room, err := p.target.room(ctx)
	if err != nil {
		return nil, err
	}

	if counts[0]*keySize > room {
		return nil, fmt.Errorf("%w for slot %d", ErrTargetFull, slots[0])
	}
	var keys int64
	for i, count := range counts {
		keys += count
		if keys > most.keys || keys*keySize > min(most.bytes, room) {
			return slots[:max(i, 1)], nil
		}
	}
	return slots, nil
}

func (p *pair) countKeys(ctx context.Context, slots []int) ([]int64, error) {
	databases, err := p.databases(ctx)
	if err != nil {
		return nil, err
	}

	counts := make([]int64, len(slots))
	for _, database := range databases {
		replies := make([]*redis.IntCmd, len(slots))
		commands := make([]redis.Cmder, len(slots))
		for i, slot := range slots {
			replies[i] = redis.NewIntCmd(ctx, "CLUSTER", "COUNTKEYSINSLOT", slot)
			commands[i] = replies[i]
		}
		if err := p.source.Batch(ctx, inDatabase(ctx, database, commands...)...); err != nil {
			return nil, fmt.Errorf("counting the source's keys: %w", err)
		}
		for i, reply := range replies {
			counts[i] += reply.Val()
		}
	}
	return counts, nil
}

// databases returns those in which the source has keys. Only Valkey 9 and later can have several in cluster mode.
// It fails if the target lacks one, because MIGRATE would then put the keys into another.
func (p *pair) databases(ctx context.Context) ([]int, error) {
	info, err := p.source.section(ctx, "keyspace")
	if err != nil {
		return nil, err
	}

	var databases []int
	for name := range info.KeyCounts() {
		database, err := strconv.Atoi(strings.TrimPrefix(name, "db"))
		if err != nil {
			return nil, fmt.Errorf("reading the number of a database: %w", err)
		}
		databases = append(databases, database)

		if err := p.target.Batch(ctx, inDatabase(ctx, database)...); err != nil {
			return nil, fmt.Errorf("selecting database %d on the target: %w", database, err)
		}
	}
	return databases, nil
}

func (e *end) averageKeySize(ctx context.Context) (int64, error) {
	info, err := e.section(ctx, "memory", "keyspace")
	if err != nil {
		return 0, err
	}

	var keys int64
	for _, count := range info.KeyCounts() {
		keys += count
	}
	return max(info.Int("used_memory_dataset")/max(keys, 1), 1), nil
}

// room returns the bytes that are left below maxmemory. It is negative above that.
func (e *end) room(ctx context.Context) (int64, error) {
	info, err := e.section(ctx, "memory")
	if err != nil {
		return 0, err
	}
	// A cache that may evict any key is always full, and its user has chosen what goes then.
	if info.Int("maxmemory") == 0 || strings.HasPrefix(info["maxmemory_policy"], "allkeys-") {
		return math.MaxInt64, nil
	}
	return info.Int("maxmemory") - info.Int("used_memory") + info.Int("mem_not_counted_for_evict"), nil
}
