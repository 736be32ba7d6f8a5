package move

import (
	"context"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// RunBatch moves one batch key by key, even between servers that could move it atomically.
func (m Move) RunBatch(ctx context.Context, slots gossip.Slots) error {
	return m.with(ctx, func(p *pair) error { return p.moveBatch(ctx, slots) })
}
