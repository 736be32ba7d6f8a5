package lifecycle

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// decider builds one Decision. Its methods change only that decision, and do no I/O.
// This file has the helpers that every step uses.
type decider struct {
	Decision
	obs *Observation
}

// enterStep moves to a step. Entering the current step again does not restart its clock.
func (d *decider) enterStep(step replicationv1.Step) {
	if d.State.Step != step {
		d.State.Step = step
		d.State.Since = d.timestamp()
	}
}

func (d *decider) timeInStep() time.Duration {
	return d.obs.Now.Sub(d.State.Since.Time)
}

// timestamp returns the current time in whole seconds, which is how status stores it.
func (d *decider) timestamp() metav1.Time {
	return metav1.NewTime(d.obs.Now.Truncate(time.Second))
}

// setOutcome replaces any earlier outcome of this decision.
func (d *decider) setOutcome(outcome Outcome, reason, message string) {
	d.Outcome = outcome
	d.Reason = reason
	d.Message = message
}

func (d *decider) markWaiting(reason, format string, args ...any) {
	d.setOutcome(Waiting, reason, fmt.Sprintf(format, args...))
}

func (d *decider) markStalled(reason, format string, args ...any) {
	d.setOutcome(Stalled, reason, fmt.Sprintf(format, args...))
}

// reportProblem marks the resource as waiting or stalled, and makes the controller back off.
func (d *decider) reportProblem(problem *Problem) {
	d.Failing = true
	if problem.Transient {
		d.setOutcome(Waiting, problem.Reason, problem.Message)
	} else {
		d.setOutcome(Stalled, problem.Reason, problem.Message)
	}
}

// reportFailedCall reports the error of a request. purpose completes the message "cannot …".
func (d *decider) reportFailedCall(purpose string, err error) {
	d.reportProblem(&Problem{
		Reason:    replicationv1.ReasonCallFailed,
		Message:   fmt.Sprintf("cannot %s: %s", purpose, err),
		Transient: !syncmaster.IsPermanent(err),
	})
}

func (d *decider) addEvent(reason, format string, args ...any) {
	d.Events = append(d.Events, Event{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

func (d *decider) addWarning(reason, format string, args ...any) {
	d.Events = append(d.Events, Event{Warning: true, Reason: reason, Message: fmt.Sprintf(format, args...)})
}
