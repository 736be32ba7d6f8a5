package reconciler

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
)

var suspended = &outcome{
	state:   stateSuspended,
	reason:  common.ReasonSuspended,
	message: "spec.suspend is set, so nothing is checked or repaired; unset it to resume",
}

// suspendConditions makes the kind's own conditions unknown, since nothing keeps them current.
func (p *Pass) suspendConditions() {
	for _, condition := range p.resource.CommonStatus().Conditions {
		if !isShared(condition) {
			p.SetUnknown(condition.Type, suspended.reason, "not checked since spec.suspend was set")
		}
	}
}

// dropSuspendedConditions removes the conditions that no pass has set since the resource was resumed.
func (p *Pass) dropSuspendedConditions() {
	status := p.resource.CommonStatus()
	status.Conditions = slices.DeleteFunc(status.Conditions, func(condition metav1.Condition) bool {
		return condition.Reason == suspended.reason && !isShared(condition)
	})
}

// isShared reports whether the loop sets condition after every pass.
func isShared(condition metav1.Condition) bool {
	return condition.Type == common.Ready || condition.Type == common.Reconciling || condition.Type == common.Stalled
}
