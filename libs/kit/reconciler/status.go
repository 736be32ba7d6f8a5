package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// maxMessage is the most that an event's note may hold.
const maxMessage = 1024

type state int

const (
	stateReady state = iota
	stateWaiting
	stateFailed
	stateStalled
	stateSuspended
)

// outcome is how a pass ended. As an error it ends the pass early.
type outcome struct {
	state           state
	reason, message string
}

func (o *outcome) Error() string { return o.message }

// Stall returns an error that marks the resource Stalled: it cannot become Ready
// until a person acts. The message names the cause and the fix. Nothing is pruned,
// so the last good workload keeps running.
func Stall(reason, message string) error {
	return &outcome{stateStalled, reason, message}
}

// Wait is Stall for what the controller expects to pass unaided.
func Wait(reason, message string) error {
	return &outcome{stateWaiting, reason, message}
}

// Unexpected reports whether err is a failure, and not a state that Wait or Stall describes,
// a lost race with another writer, or the controller stopping.
func Unexpected(err error) bool {
	var described *outcome
	return err != nil && !errors.As(err, &described) && !apierrors.IsConflict(err) && !errors.Is(err, context.Canceled)
}

func (p *Pass) outcome(err error) *outcome {
	var early *outcome
	switch {
	case errors.As(err, &early):
		return early
	case err != nil:
		return &outcome{stateFailed, "Retrying", err.Error()}
	case p.waiting != nil:
		return p.waiting
	}
	return &outcome{stateReady, "Ready", p.ready}
}

func (p *Pass) conclude(ctx context.Context, result *outcome) error {
	if result.state == stateSuspended {
		p.SetUnknown(common.Ready, result.reason, result.message)
		p.suspendConditions()
	} else {
		p.SetCondition(common.Ready, result.state == stateReady, result.reason, result.message)
	}
	for _, abnormal := range []struct {
		name  string
		holds bool
	}{
		{common.Reconciling, result.state == stateWaiting || result.state == stateFailed},
		{common.Stalled, result.state == stateStalled},
	} {
		message := ""
		if abnormal.holds {
			message = result.message
		}
		p.SetCondition(abnormal.name, abnormal.holds, result.reason, message)
	}
	status := p.resource.CommonStatus()
	status.ObservedGeneration = p.resource.GetGeneration()

	before := meta.FindStatusCondition(p.stored.CommonStatus().Conditions, common.Ready)
	if err := p.SaveStatus(ctx); err != nil {
		return client.IgnoreNotFound(err)
	}
	conditionMetrics.record(p.kind.Kind, client.ObjectKeyFromObject(p.resource), status.Conditions)

	if before == nil || before.Reason != result.reason {
		severity := corev1.EventTypeNormal
		if result.state == stateStalled || result.state == stateFailed {
			severity = corev1.EventTypeWarning
		}
		p.Event(severity, result.reason, result.message)
	}
	return nil
}

// SetCondition records a condition of the kind's own.
func (p *Pass) SetCondition(name string, holds bool, reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	p.setCondition(name, status, reason, message)
}

// SetUnknown records that a condition of the kind's own cannot be told.
func (p *Pass) SetUnknown(name, reason, message string) {
	p.setCondition(name, metav1.ConditionUnknown, reason, message)
}

func (p *Pass) setCondition(name string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&p.resource.CommonStatus().Conditions, metav1.Condition{
		Type:               name,
		Status:             status,
		Reason:             reason,
		Message:            shorten(message),
		ObservedGeneration: p.resource.GetGeneration(),
	})
}

// SaveStatus writes the status now if it changed. The loop does that after every
// pass, so call it only to record a step that must survive a crash.
func (p *Pass) SaveStatus(ctx context.Context) error {
	// A predecessor's conditions can have a form that the CRD no longer accepts.
	status := p.resource.CommonStatus()
	status.Conditions = slices.DeleteFunc(status.Conditions, func(condition metav1.Condition) bool {
		return len(metavalidation.ValidateCondition(condition, nil)) > 0
	})
	if equality.Semantic.DeepEqual(p.stored, p.resource) {
		return nil
	}
	saved := clone(p.resource)
	if err := p.client.Status().Update(ctx, saved); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	p.stored = clone(p.resource)
	p.wrote(saved.GetResourceVersion())
	return nil
}

func (p *Pass) wrote(version string) {
	p.resource.SetResourceVersion(version)
	p.stored.SetResourceVersion(version)
	p.memory.written = version
}

func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage-3], "") + "..."
}
