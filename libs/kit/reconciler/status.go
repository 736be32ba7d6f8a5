package reconciler

import (
	"context"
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

// writeOutcome sets the shared conditions, writes status, and records an event if the reason changed.
func (p *Pass) writeOutcome(ctx context.Context, result *outcome) error {
	if result.state == stateSuspended {
		p.SetUnknown(common.Ready, result.reason, result.message)
		p.suspendConditions()
	} else {
		p.SetCondition(common.Ready, result.state == stateReady, result.reason, result.message)
	}
	p.setAbnormalCondition(common.Reconciling, result.state == stateWaiting || result.state == stateFailed, result)
	p.setAbnormalCondition(common.Stalled, result.state == stateStalled, result)

	status := p.resource.CommonStatus()
	status.ObservedGeneration = p.resource.GetGeneration()

	before := meta.FindStatusCondition(p.stored.CommonStatus().Conditions, common.Ready)
	err := p.SaveStatus(ctx)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	conditionMetrics.record(p.kind.Kind, client.ObjectKeyFromObject(p.resource), status.Conditions)

	// It is no news that a new resource is not ready yet.
	justCreated := before == nil && result.state == stateWaiting
	if !justCreated && (before == nil || before.Reason != result.reason) {
		eventType := corev1.EventTypeNormal
		if result.state == stateStalled || result.state == stateFailed {
			eventType = corev1.EventTypeWarning
		}
		p.Event(eventType, result.reason, result.message)
	}
	return nil
}

// setAbnormalCondition sets Reconciling or Stalled, which have a message only while they are true.
func (p *Pass) setAbnormalCondition(name string, isTrue bool, result *outcome) {
	message := ""
	if isTrue {
		message = result.message
	}
	p.SetCondition(name, isTrue, result.reason, message)
}

// SetCondition records a condition of the kind's own.
func (p *Pass) SetCondition(name string, isTrue bool, reason, message string) {
	status := metav1.ConditionFalse
	if isTrue {
		status = metav1.ConditionTrue
	}
	p.setCondition(name, status, reason, message)
}

// SetUnknown records that a condition of the kind's own cannot be determined.
func (p *Pass) SetUnknown(name, reason, message string) {
	p.setCondition(name, metav1.ConditionUnknown, reason, message)
}

func (p *Pass) setCondition(name string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&p.resource.CommonStatus().Conditions, metav1.Condition{
		Type:               name,
		Status:             status,
		Reason:             reason,
		Message:            truncateMessage(message),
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
	p.recordWrite(saved.GetResourceVersion())
	return nil
}

// recordWrite notes the resourceVersion of a write, so that the next pass can detect a stale cache.
func (p *Pass) recordWrite(version string) {
	p.resource.SetResourceVersion(version)
	p.stored.SetResourceVersion(version)
	p.state.writtenVersion = version
}

func truncateMessage(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage-3], "") + "..."
}
