package cloud

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// reportServices sets a condition for each service, and removes those of services that are gone.
func (r Reconciler) reportServices(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, outcomes []*plan.Outcome,
) error {
	// reconcileBackups sets or removes BackupReady.
	current := []string{v1alpha1.BackupReady}
	var titles []string

	for _, outcome := range outcomes {
		// Neither a cancelled pass nor a conflict says anything about the service.
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("checking the services: %w", err)
		}
		if apierrors.IsConflict(outcome.Problem) {
			return outcome.Problem
		}

		s := outcome.Service
		if outcome.Problem == nil {
			pass.SetCondition(s.ReadyCondition(), true, common.ReasonReady, outcome.ReadyMessage())
		} else {
			reason, message := r.reportProblem(ctx, pass, outcome.Problem)
			pass.SetCondition(s.ReadyCondition(), false, reason, message)
		}
		current = append(current, s.ReadyCondition())
		titles = append(titles, s.Title())
	}

	cloud.Status.Conditions = slices.DeleteFunc(cloud.Status.Conditions, func(condition metav1.Condition) bool {
		return isPartCondition(condition) && !slices.Contains(current, condition.Type)
	})
	pass.SetReadyMessage("Answering: " + cmp.Or(strings.Join(titles, ", "), "nothing, since the spec names no service"))
	return nil
}

// reportProblem marks the cloud as waiting or stalled, and returns the reason and message for the
// condition of the part that has the problem.
func (r Reconciler) reportProblem(ctx context.Context, pass store.Pass, problem error) (reason, message string) {
	r.Sentry.Capture(ctx, problem)
	return pass.ReportError(problem)
}

// reportNotChecked withdraws what the conditions say about the parts of a cloud that was not looked at.
func reportNotChecked(pass store.Pass, cloud *v1alpha1.OpenStack) {
	for _, condition := range cloud.Status.Conditions {
		if isPartCondition(condition) {
			pass.SetUnknown(condition.Type, v1alpha1.ReasonNotChecked, "see condition Ready")
		}
	}
}

// isPartCondition reports whether condition is that of a service, or BackupReady.
func isPartCondition(condition metav1.Condition) bool {
	return condition.Type != common.Ready && strings.HasSuffix(condition.Type, common.Ready)
}
