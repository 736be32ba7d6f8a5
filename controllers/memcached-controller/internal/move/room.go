package move

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
)

const (
	// growthTimeout is how long a shard is waited for to get more memory, which its node may never grant.
	growthTimeout  = 30 * time.Second
	growthInterval = 500 * time.Millisecond
)

// awaitGrowth gives the shards that gain keys some time to reach their new size.
func awaitGrowth(ctx context.Context, servers shard.Set, plan Plan) {
	isTooSmall := func(position int) bool {
		limit, err := servers.Stat(ctx, position, "stats", "limit_maxbytes")
		return err == nil && limit < plan.Megabytes<<20
	}
	// Copying begins after the timeout too, with the room that there is.
	_ = wait.PollUntilContextTimeout(ctx, growthInterval, growthTimeout, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(plan.Gaining, isTooSmall), nil
	})
}

// room notices when a shard begins to evict. Copying more keys to it would push out those that it already holds.
//
// A change of hashing has no such limit. There every shard both gives and takes, so a full cache would lose all keys
// that move. Evicting loses only those that were used least recently. Only a user starts that in a full cache.
type room struct {
	// evictionsBefore holds each watched shard's count from before the first copy.
	evictionsBefore map[int]string
	// full holds the positions of the shards whose count has risen.
	full sync.Map
}

func newRoom(ctx context.Context, servers shard.Set, plan Plan) (*room, error) {
	r := &room{evictionsBefore: map[int]string{}}
	if plan.From.Hashing != plan.To.Hashing {
		return r, nil
	}

	for _, position := range plan.Gaining {
		c, err := connect(ctx, servers[position])
		if err != nil {
			return nil, err
		}
		r.evictionsBefore[position], err = c.evictions()
		c.close()
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *room) isFull(position int) bool {
	_, isFull := r.full.Load(position)
	return isFull
}

// check looks whether the shard at a position has evicted anything.
func (r *room) check(position int, c *conn) error {
	before, isWatched := r.evictionsBefore[position]
	if !isWatched {
		return nil
	}

	now, err := c.evictions()
	if err == nil && now != before {
		r.full.Store(position, true)
	}
	return err
}

func (c *conn) evictions() (string, error) {
	c.send("stats\r\n")
	count := ""
	for {
		line, err := c.readReply("STAT", "END")
		if err != nil || line.is("END") {
			return count, err
		}
		if len(line) == 3 && line[1] == "evictions" {
			count = line[2]
		}
	}
}
