package reconciler

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/flotilla/flotilla/libs/apis/common"
)

type outcomeState int

const (
	stateReady outcomeState = iota
	stateWaiting
	stateFailed
	stateStalled
	stateSuspended
)

// outcome is how a pass ended. It is also an error, so that returning it ends a pass early.
type outcome struct {
	state   outcomeState
	reason  string
	message string
}

func (o *outcome) Error() string { return o.message }

// Stall returns an error that ends the pass and marks the resource Stalled: it cannot become Ready
// until a person acts. The message should name the cause and the fix. Nothing is pruned, so the
// last good workload keeps running.
func Stall(reason, message string) error {
	return &outcome{state: stateStalled, reason: reason, message: message}
}

// Wait returns an error that ends the pass and marks the resource Reconciling: the controller
// expects it to become Ready without help. Nothing is pruned.
func Wait(reason, message string) error {
	return &outcome{state: stateWaiting, reason: reason, message: message}
}

// IsFailure reports whether err is a real failure. An error from Wait or Stall, a conflict with
// another writer, and the controller shutting down are not.
func IsFailure(err error) bool {
	if err == nil || apierrors.IsConflict(err) || errors.Is(err, context.Canceled) {
		return false
	}
	var expected *outcome
	return !errors.As(err, &expected)
}

// IsStall reports whether err comes from Stall.
func IsStall(err error) bool {
	returned, ok := errors.AsType[*outcome](err)
	return ok && returned.state == stateStalled
}

// outcome returns how the pass ends if the controller returns err.
func (p *Pass) outcome(err error) *outcome {
	if returned, ok := errors.AsType[*outcome](err); ok {
		return returned
	}
	if err != nil {
		return &outcome{state: stateFailed, reason: common.ReasonRetrying, message: err.Error()}
	}
	if p.notReady != nil {
		return p.notReady
	}
	return &outcome{state: stateReady, reason: common.ReasonReady, message: p.readyMessage}
}
