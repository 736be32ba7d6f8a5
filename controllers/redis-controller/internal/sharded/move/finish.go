package move

import (
	"context"
	"errors"
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
)

// finishAttempts allows for another caller, each of whose steps can spoil one attempt.
const finishAttempts = 5

// finish needs no lock against another caller: every step can be repeated, and a server refuses one that is too late.
func (p *pair) finish(ctx context.Context, slot int) error {
	if slot < 0 || slot >= gossip.SlotCount {
		return errors.New("there is no such slot")
	}

	for attempt := 1; ; attempt++ {
		if err := p.observe(ctx); err != nil {
			return err
		}
		before := p.progressOf(slot)

		err := p.tryToFinish(ctx, slot)
		if !conn.IsReply(err) || attempt == finishAttempts {
			return err
		}
		if p.observe(ctx) != nil || p.progressOf(slot) == before {
			return err
		}
	}
}

// progress is how far the hand-over of a slot has come.
type progress struct {
	sourceClaims bool
	targetClaims bool
}

func (p *pair) progressOf(slot int) progress {
	return progress{sourceClaims: p.source.self.Slots.Has(slot), targetClaims: p.target.self.Slots.Has(slot)}
}

func (p *pair) tryToFinish(ctx context.Context, slot int) error {
	switch now := p.progressOf(slot); {
	case now.sourceClaims && now.targetClaims:
		// This cannot wait: a target that hears of a claim with a higher epoch deletes the slot's keys.
		if err := p.transfer(ctx, []int{slot}); err != nil {
			return err
		}
		return p.outrankSource(ctx)
	case now.sourceClaims:
		if err := p.awaitAcquaintance(ctx); err != nil {
			return err
		}
		return p.transfer(ctx, []int{slot})
	case now.targetClaims:
		return p.close(ctx, slot)
	default:
		return p.adopt(ctx, slot)
	}
}

// outrankSource makes the target's claims win. A source that was promoted during the move has the higher epoch.
func (p *pair) outrankSource(ctx context.Context) error {
	if p.target.self.Epoch > p.source.self.Epoch {
		return nil
	}
	if err := p.awaitAcquaintance(ctx); err != nil {
		return err
	}
	if err := p.target.Send(ctx, "CLUSTER", "BUMPEPOCH"); err != nil {
		return fmt.Errorf("raising the target's epoch: %w", err)
	}
	return nil
}

// close clears what is left of the move of a slot that the source no longer serves.
func (p *pair) close(ctx context.Context, slot int) error {
	for _, e := range []*end{p.target, p.source} {
		if e.self.Master && (e.self.Importing[slot] != "" || e.self.Migrating[slot] != "") {
			if err := e.setSlots(ctx, []int{slot}, "STABLE"); err != nil {
				return err
			}
		}
	}
	return nil
}

// adopt gives the target a slot that neither end claims. That happens when its former master took the slot, and
// failed before its replicas had heard of that.
func (p *pair) adopt(ctx context.Context, slot int) error {
	if !p.source.self.Master {
		return errors.New("the source is a replica")
	}

	if owner := p.target.ownerOf(slot); owner.ID != "" && owner.ID != p.source.self.ID {
		return fmt.Errorf("the target says that node %s serves the slot", owner.ID)
	}
	owner := p.source.ownerOf(slot)
	if owner.Master && !owner.Failed && owner.ID != p.target.self.ID {
		return fmt.Errorf("the source says that node %s serves the slot", owner.ID)
	}

	if err := p.awaitAcquaintance(ctx); err != nil {
		return err
	}
	// Only a master that was importing a slot raises its epoch when it takes it.
	if err := p.target.setSlots(ctx, []int{slot}, "IMPORTING", p.source.self.ID); err != nil {
		return err
	}
	return p.handOver(ctx, []int{slot})
}
