// Package resize decides how a cache gets from one layout to another without serving an old copy
// of a key. It does no I/O, and all of its state is in the resource's status.
//
// When a key moves to another shard, its old copy stays behind, and later writes and deletes miss
// that copy. Where the routers can mirror their writes, a resize copies the keys: see copy.go.
// Otherwise it flushes every shard that can gain keys, in three steps:
//
//  1. Preparing waits for the shards of the target layout, and flushes them.
//  2. Publishing waits until every router serves the target layout.
//  3. Flushing flushes the same shards again, to remove what was written while routers disagreed.
//
// When a Sharded cache grows, keys move only to the added shards, so the others keep their
// contents. The old copies on them are flushed by the first later resize that could move keys back.
//
// Start reading at [Decide].
package resize

import (
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Layout is everything that decides which shard holds a key.
type Layout = v1alpha1.MemcachedLayout

// State is what the resource's status records.
type State struct {
	// Layout is what routers are told to serve.
	Layout Layout
	// Resize is nil unless a resize is in progress.
	Resize *v1alpha1.MemcachedResize
}

// Pods returns the number of shards to run.
func (s State) Pods() int32 {
	if s.Resize != nil {
		return s.Resize.Pods
	}
	return s.Layout.Shards
}

// Goal is what the spec asks for, with the default that applies where the spec is silent.
type Goal struct {
	Layout Layout
	// Flush is spec.flushOnResize.
	Flush bool
	// CanCopy is true if all routers can mirror their writes, and the shards can list their keys.
	CanCopy bool
	// DefaultEngine is the engine of a layout that names none, or "" if that is not known. It is needed to
	// compare two layouts: naming the engine that already runs moves no key.
	DefaultEngine v1alpha1.Engine
}

func (g Goal) engineOf(layout Layout) v1alpha1.Engine {
	if layout.Engine == "" {
		return g.DefaultEngine
	}
	return layout.Engine
}

// hashingOf returns "" for a layout whose hashing depends on an engine that is not known.
func (g Goal) hashingOf(layout Layout) v1alpha1.Hashing {
	if g.engineOf(layout) == "" {
		return layout.Hashing
	}
	return v1alpha1.HashingOf(g.engineOf(layout), layout.Hashing)
}

// Observation is what the controller saw after it had applied the children of a State.
type Observation struct {
	// Answering says for each position whether its shard answered.
	Answering []bool
	// RoutersUpdated is true when every router serves State.Layout, and the mirror if there is one.
	RoutersUpdated bool
	// WorkDone is true when the work of the step Copying or Cleaning has been done in full.
	WorkDone bool
}

func (o Observation) answers(position int) bool {
	return position < len(o.Answering) && o.Answering[position]
}

// Decision is one step of a resize. The caller carries out Flush and DeletePredecessorDeployment, and only
// then records Next. Both are safe to repeat, so after a crash the step is simply taken again.
type Decision struct {
	// Flush holds the positions of the shards to empty.
	Flush []int
	// DeletePredecessorDeployment asks the caller to delete the Deployment in which openstack-operator ran
	// the shards.
	DeletePredecessorDeployment bool
	// Next is the state to record.
	Next State
	// WaitingFor holds the positions of the shards that have to answer before the step can be taken.
	WaitingFor []int
}

// Takeover returns the first state of a cache whose router still uses a predecessor's Deployment.
func Takeover(from, to Layout) State {
	// None of our own shards serves yet.
	from.Shards = 0
	return State{
		Layout: from,
		Resize: &v1alpha1.MemcachedResize{
			Step:     v1alpha1.ResizePreparing,
			To:       to,
			Pods:     to.Shards,
			Takeover: true,
		},
	}
}

// Decide returns the next step. For a cache that has reached its goal, Next equals state.
func Decide(state State, goal Goal, observed Observation) Decision {
	if IsCopying(state.Resize) {
		return continueCopying(state, goal, observed)
	}
	if state.Resize == nil || state.Resize.To != goal.Layout {
		return Decision{Next: setGoal(state, goal)}
	}
	if canCopy(state, goal) {
		return startCopying(state, observed)
	}
	resize := *state.Resize

	if resize.Step == v1alpha1.ResizePublishing {
		if observed.RoutersUpdated {
			resize.Step = v1alpha1.ResizeFlushing
		}
		return Decision{Next: State{Layout: state.Layout, Resize: &resize}}
	}

	flush, waitingFor := shardsToFlush(state, goal, observed)
	if len(waitingFor) > 0 {
		return Decision{Next: state, WaitingFor: waitingFor}
	}

	if resize.Step == v1alpha1.ResizePreparing {
		resize.Step = v1alpha1.ResizePublishing
		resize.Published = true
		return Decision{Flush: flush, Next: State{Layout: resize.To, Resize: &resize}}
	}

	// The step is Flushing, which is the last.
	return Decision{Flush: flush, DeletePredecessorDeployment: resize.Takeover, Next: State{Layout: resize.To}}
}

// shardsToFlush returns the shards that the step Preparing or Flushing flushes, and the shards that
// it needs but that do not answer. Preparing needs an added shard even if it flushes nothing.
func shardsToFlush(state State, goal Goal, observed Observation) (flush, waitingFor []int) {
	resize := state.Resize
	for position := range int(resize.To.Shards) {
		needsFlush := goal.Flush && position >= int(resize.Kept)
		isAdded := resize.Step == v1alpha1.ResizePreparing && position >= int(state.Layout.Shards)
		if !needsFlush && !isAdded {
			continue
		}

		if !observed.answers(position) {
			waitingFor = append(waitingFor, position)
		} else if needsFlush {
			flush = append(flush, position)
		}
	}
	return flush, waitingFor
}

// setGoal starts a resize, points the one in progress at another layout, or cancels it.
func setGoal(state State, goal Goal) State {
	from := state.Layout
	to := goal.Layout

	resize := v1alpha1.MemcachedResize{Kept: from.Shards, Pods: from.Shards}
	if state.Resize != nil {
		resize.Takeover = state.Resize.Takeover
		if state.Resize.Published {
			// Routers may serve either layout, so its pods and its pending flush carry over.
			resize = *state.Resize
		}
	}

	sameHashing := goal.hashingOf(from) == goal.hashingOf(to)
	samePlacement := from.Mode == to.Mode && (sameHashing || to.Mode == v1alpha1.ModeReplicated)
	if samePlacement && from.Shards == to.Shards && !resize.Published {
		// No key moves.
		return State{Layout: to}
	}

	switch {
	case samePlacement && to.Mode == v1alpha1.ModeReplicated:
		// The members that stay gain no keys. A flush would also delete the markers that keep
		// routers from reading from a stale member until it is removed.
		resize.Kept = min(resize.Kept, to.Shards)
	case !samePlacement || to.Shards < from.Shards:
		// Any shard can gain keys.
		resize.Kept = 0
	}

	resize.Step = v1alpha1.ResizePreparing
	resize.To = to
	resize.Pods = max(resize.Pods, to.Shards)
	return State{Layout: from, Resize: &resize}
}
