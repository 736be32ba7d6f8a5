package resize

import (
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// This file has the steps of a resize that copies the keys. package move does the work of Copying and Cleaning.
//
//  1. Preparing waits for the shards that can gain keys.
//  2. Mirroring waits until every router also deletes from the new layout each key that it changes.
//  3. Copying deletes the keys that those shards should not have, and then copies the keys that move.
//  4. Publishing waits until every router serves the new layout, and mirrors the old one for those that do not yet.
//  5. Settling waits until no router mirrors. Only then can shards be removed.
//  6. Cleaning deletes the copies that the keys left behind.
//
// Neither layout ever holds a key that is older than the last write, so no step serves a stale one.

// canCopy reports whether a resize that is in its step Preparing can copy the keys.
func canCopy(state State, goal Goal) bool {
	isShardedByProxy := func(layout Layout) bool {
		return layout.Mode == v1alpha1.ModeSharded && goal.engineOf(layout) == v1alpha1.EngineMemcachedProxy
	}
	resize := state.Resize
	return goal.CanCopy && !resize.Published && !resize.Takeover &&
		isShardedByProxy(state.Layout) && isShardedByProxy(resize.To)
}

// IsCopying reports whether a resize has begun to copy. It then has to go through Settling, whatever the spec says.
func IsCopying(resize *v1alpha1.MemcachedResize) bool {
	return resize != nil &&
		(resize.Mirror != nil || resize.Step == v1alpha1.ResizeSettling || resize.Step == v1alpha1.ResizeCleaning)
}

// Gaining returns the positions of the shards that can gain keys when a Sharded cache goes from one layout to another.
func Gaining(from, to Layout) []int {
	first := 0
	if from.Hashing == to.Hashing && from.Shards < to.Shards {
		first = int(from.Shards)
	}

	var positions []int
	for position := first; position < int(to.Shards); position++ {
		positions = append(positions, position)
	}
	return positions
}

// silent returns those of some shards that do not answer.
func (o Observation) silent(positions []int) []int {
	var silent []int
	for _, position := range positions {
		if !o.answers(position) {
			silent = append(silent, position)
		}
	}
	return silent
}

func startCopying(state State, observed Observation) Decision {
	resize := *state.Resize
	if waitingFor := observed.silent(Gaining(state.Layout, resize.To)); len(waitingFor) > 0 {
		return Decision{Next: state, WaitingFor: waitingFor}
	}

	resize.Step = v1alpha1.ResizeMirroring
	resize.Mirror = new(resize.To)
	// If the resize ever goes on by flushing, no shard can be trusted.
	resize.Kept = 0
	return Decision{Next: State{Layout: state.Layout, Resize: &resize}}
}

func continueCopying(state State, goal Goal, observed Observation) Decision {
	resize := *state.Resize
	next := State{Layout: state.Layout, Resize: &resize}
	isUnpublished := resize.Step == v1alpha1.ResizeMirroring || resize.Step == v1alpha1.ResizeCopying

	switch {
	case isUnpublished && (resize.To != goal.Layout || !goal.CanCopy):
		// Give up, and stay with the present layout. Another resize can start from there.
		resize.Step = v1alpha1.ResizeSettling
		resize.To = state.Layout
		resize.Mirror = nil

	case resize.Step == v1alpha1.ResizeCleaning:
		if observed.WorkDone {
			next.Resize = nil
		}

	case !observed.RoutersUpdated:

	case resize.Step == v1alpha1.ResizeMirroring:
		resize.Step = v1alpha1.ResizeCopying

	case resize.Step == v1alpha1.ResizeCopying && !observed.WorkDone:
		return Decision{Next: state, WaitingFor: observed.silent(Gaining(state.Layout, resize.To))}

	case resize.Step == v1alpha1.ResizeCopying:
		resize.Step = v1alpha1.ResizePublishing
		resize.Published = true
		resize.Mirror = new(state.Layout)
		next.Layout = resize.To

	case resize.Step == v1alpha1.ResizePublishing:
		resize.Step = v1alpha1.ResizeSettling
		resize.Mirror = nil

	default:
		resize.Step = v1alpha1.ResizeCleaning
		resize.Pods = state.Layout.Shards
	}
	return Decision{Next: next}
}

// WithoutHashing returns a state for routers that have turned out to know neither hashings nor mirrors, as after a
// rollback of mcrouter-controller. They serve Jump whatever they are told.
func WithoutHashing(state State) State {
	state.Layout.Hashing = ""
	if state.Resize == nil {
		return state
	}

	resize := *state.Resize
	resize.To.Hashing = ""
	if IsCopying(&resize) {
		resize.Step = v1alpha1.ResizePreparing
		resize.Mirror = nil
		// This keeps the resize from being cancelled without its flush.
		resize.Published = true
	}
	return State{Layout: state.Layout, Resize: &resize}
}
