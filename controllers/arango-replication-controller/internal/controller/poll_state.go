package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// pollState is what the controller keeps in memory between the reconciles of one resource. Losing
// it causes one early poll, and loses the copies of any Secrets that have been deleted.
type pollState struct {
	// inputs and secrets are as the last poll saw them.
	inputs  userInputs
	secrets secrets.Cache
	// preferredEndpoint is the destination's endpoint that answered last.
	preferredEndpoint string
	result            pollResult

	nextPoll time.Time
	// backoff is the wait after the last poll if that was failing, and otherwise zero.
	backoff time.Duration
}

// userInputs changes whenever the user changes something about a resource that matters to a poll.
// The generation alone would miss the annotations.
type userInputs struct {
	uid        types.UID
	generation int64
	intent     lifecycle.Intent
}

func inputsOf(resource *replication) userInputs {
	return userInputs{uid: resource.UID, generation: resource.Generation, intent: intentOf(resource)}
}

func newPollState(resource *replication, cache client.Reader) *pollState {
	state := &pollState{secrets: secrets.Cache{Versions: cache}}
	if resource.Status.LastContact != nil {
		state.result.lastContact = resource.Status.LastContact.Time
	}
	return state
}

// inputsChanged reports whether the resource, or a Secret that it uses, has changed since the last poll.
func (s *pollState) inputsChanged(ctx context.Context, resource *replication) bool {
	return s.inputs != inputsOf(resource) || s.secrets.Changed(ctx)
}

// resetSchedule makes a poll due now, and ends any backoff.
func (s *pollState) resetSchedule() {
	s.nextPoll = time.Time{}
	s.backoff = 0
}

func (s *pollState) isDue() bool {
	return !time.Now().Before(s.nextPoll)
}

// scheduleNextPoll sets nextPoll after a poll. progressed says whether that changed the lifecycle.
func (s *pollState) scheduleNextPoll(obs *lifecycle.Observation, decision lifecycle.Decision, progressed bool) {
	timing := obs.Timing
	if decision.Failing {
		maxBackoff := 2 * timing.ReadyInterval
		if obs.Intent.Deleted {
			// The source may be read-only until a retry succeeds.
			maxBackoff = timing.WaitingInterval
		}
		s.backoff = max(2*s.backoff, timing.StopInterval)
		s.backoff = min(s.backoff, maxBackoff)
		s.nextPoll = time.Now().Add(s.backoff)
		return
	}

	wait := decision.PollAfter
	if progressed {
		// The following step can often be taken at once.
		wait = timing.StopInterval / 4
	}
	s.backoff = 0
	s.nextPoll = time.Now().Add(wait)
}
