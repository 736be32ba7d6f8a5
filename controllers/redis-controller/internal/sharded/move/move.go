// Package move moves slots, with their keys, from one master to another. Start at [Move].
package move

import (
	"context"
	"errors"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// Master is one end of a move.
type Master struct {
	ID string
	// Address is where the caller reaches it, and PeerAddress is where the other master sends it keys.
	Address     string
	PeerAddress string
}

// Move is the way from one master to another.
type Move struct {
	// Dialer logs in to both, and the source logs in to the target in the same way.
	Dialer conn.Dialer
	Source Master
	Target Master
}

// Run moves slots until all have arrived or the budget is spent. It leaves no slot open, unless it fails.
// An atomic move can still be running when it returns.
func (m Move) Run(ctx context.Context, slots gossip.Slots, budget time.Duration) error {
	return errors.ErrUnsupported
}

// Finish completes the move of a slot that was left open at any step, on either master or on both.
func (m Move) Finish(ctx context.Context, slot int) error {
	return errors.ErrUnsupported
}
