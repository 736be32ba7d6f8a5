package lifecycle

import (
	"time"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// Decision says what the controller has to save, do and report.
type Decision struct {
	// State is the next status.lifecycle. It has to be saved before Action is carried out.
	State  replicationv1.Lifecycle
	Action Action

	// Outcome, Reason and Message become the Ready condition.
	Outcome Outcome
	Reason  string
	Message string
	Events  []Event
	// StatusIsOurs is true if the destination answered, and its status describes this resource's
	// replication and not someone else's.
	StatusIsOurs bool

	// PollAfter is the time until the next poll, unless Failing is set.
	PollAfter time.Duration
	// Failing is true if the poll ran into an error or a problem. The controller then backs off.
	Failing bool

	// stopRequest is the argument of the action Stop, and removal that of RemoveOutgoing.
	stopRequest syncmaster.StopRequest
	removal     outgoingRemoval
	// stopOverdue is true for a clean stop that needs the user's attention, and is not forced.
	stopOverdue bool
}

// outgoingRemoval names the entry to remove from the source, and the mode to leave the source in.
type outgoingRemoval struct {
	id         string
	sourceMode syncmaster.Mode
}

// Outcome is how the resource stands after a poll.
type Outcome int

const (
	// Waiting means that the controller expects to make progress without help.
	Waiting Outcome = iota
	// Stalled means that a person has to act.
	Stalled
	// Ready means that every shard is replicating.
	Ready
	// Finalized means that the deletion is done, and the finalizer can be removed.
	Finalized
)

// Event is a Kubernetes event to record on the resource.
type Event struct {
	Warning bool
	Reason  string
	Message string
}

// Decide returns the next state and action, given the saved state and an observation.
func Decide(state replicationv1.Lifecycle, obs *Observation) Decision {
	d := &decider{Decision: Decision{State: state}, obs: obs}
	if obs.Intent.Deleted {
		d.PollAfter = obs.Timing.StopInterval
		d.stopReplication()
	} else {
		d.PollAfter = obs.Timing.WaitingInterval
		d.runReplication()
	}
	return d.Decision
}

// HandleResult updates a decision whose action has returned err. The result has no action, and
// only the events that follow from err.
func HandleResult(decision Decision, obs *Observation, err error) Decision {
	d := &decider{Decision: decision, obs: obs}
	d.Action = NoAction
	d.Events = nil
	if err != nil {
		d.reportFailedCall(string(decision.Action), err)
	}

	switch decision.Action {
	case Configure:
		d.afterConfigure(err)
	case PlaceBarrier:
		d.afterPlaceBarrier(err)
	case Stop:
		d.afterStop(err)
	case LiftBarrier:
		d.afterLiftBarrier(err)
	case RemoveOutgoing:
		d.afterRemoveOutgoing(err)
	case NoAction, ResetShards:
		// These do not change the state.
	}

	// The error has replaced the message that says how to end an overdue stop.
	if err != nil && d.stopOverdue {
		d.markStopOverdue()
	}
	return d.Decision
}
