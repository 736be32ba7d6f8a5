package kittest

import (
	"context"
	"errors"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// Await reloads resource until its condition of that name has that reason for the current generation,
// and returns the condition. Each status that it sees for that generation has to pass CheckStatus.
func Await(ctx context.Context, reader client.Reader, resource common.Resource, name, reason string) metav1.Condition {
	ginkgo.GinkgoHelper()
	var found metav1.Condition

	gomega.Eventually(func(g gomega.Gomega) {
		g.Expect(Reload(ctx, reader, resource)).To(gomega.Succeed())
		status := resource.CommonStatus()
		g.Expect(status.ObservedGeneration).To(gomega.Equal(resource.GetGeneration()), "observedGeneration")

		// This one does not use g, so that it fails the spec at once instead of being retried.
		gomega.Expect(CheckStatus(resource)).To(gomega.Succeed())

		condition := meta.FindStatusCondition(status.Conditions, name)
		g.Expect(condition).NotTo(gomega.BeNil(), "no condition %s", name)
		g.Expect(condition.Reason).To(gomega.Equal(reason), condition.Message)
		found = *condition
	}).Should(gomega.Succeed())

	return found
}

// CheckStatus returns an error if the status of a reconciled resource breaks one of the rules that
// hold for every kind:
//
//   - Ready, Reconciling and Stalled are all there, and describe status.observedGeneration.
//   - Exactly one of them is true, or none while the resource is suspended.
//   - Ready has a message, and so has the one that is true.
//   - kstatus reads the status as we mean it.
func CheckStatus(resource common.Resource) error {
	status := resource.CommonStatus()

	var errs []error
	trueCount := 0
	for _, name := range []string{common.Ready, common.Reconciling, common.Stalled} {
		errs = append(errs, checkCondition(status, name))
		if meta.IsStatusConditionTrue(status.Conditions, name) {
			trueCount++
		}
	}

	wantTrue := 1
	if resource.Suspended() {
		wantTrue = 0
	}
	if trueCount != wantTrue {
		errs = append(errs, fmt.Errorf("%d of Ready, Reconciling and Stalled are true, not %d", trueCount, wantTrue))
	}

	errs = append(errs, checkKstatus(resource))
	return errors.Join(errs...)
}

func checkCondition(status *common.Status, name string) error {
	condition := meta.FindStatusCondition(status.Conditions, name)
	if condition == nil {
		return fmt.Errorf("%s is missing", name)
	}
	if condition.ObservedGeneration != status.ObservedGeneration {
		return fmt.Errorf("%s describes generation %d, not %d", name, condition.ObservedGeneration, status.ObservedGeneration)
	}

	needsMessage := name == common.Ready || condition.Status == metav1.ConditionTrue
	if needsMessage && condition.Message == "" {
		return fmt.Errorf("%s has no message", name)
	}
	return nil
}

// checkKstatus asks kstatus, the library with which deployment tools wait for a resource.
func checkKstatus(resource common.Resource) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(resource)
	if err != nil {
		return fmt.Errorf("converting %T: %w", resource, err)
	}
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: content})
	if err != nil {
		return fmt.Errorf("running kstatus: %w", err)
	}

	want := intendedKstatus(resource)
	if result.Status != want {
		return fmt.Errorf("kstatus reads the status as %s, not %s: %s", result.Status, want, result.Message)
	}
	return nil
}

func intendedKstatus(resource common.Resource) kstatus.Status {
	status := resource.CommonStatus()
	switch {
	case resource.GetDeletionTimestamp() != nil:
		return kstatus.TerminatingStatus
	case status.ObservedGeneration != resource.GetGeneration():
		return kstatus.InProgressStatus
	case meta.IsStatusConditionTrue(status.Conditions, common.Ready):
		return kstatus.CurrentStatus
	case meta.IsStatusConditionTrue(status.Conditions, common.Stalled):
		return kstatus.FailedStatus
	default:
		return kstatus.InProgressStatus
	}
}
