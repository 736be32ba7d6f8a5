package kittest

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
)

// CheckStatus says how the status of a reconciled resource breaks the contract
// that every kind keeps.
func CheckStatus(resource common.Resource) error {
	status := resource.CommonStatus()
	var problems []error
	trueCount := 0
	for _, name := range []string{common.Ready, common.Reconciling, common.Stalled} {
		condition := meta.FindStatusCondition(status.Conditions, name)
		if condition == nil {
			problems = append(problems, fmt.Errorf("%s is missing", name))
			continue
		}
		if condition.ObservedGeneration != status.ObservedGeneration {
			problems = append(
				problems,
				fmt.Errorf("%s describes generation %d, not %d", name, condition.ObservedGeneration, status.ObservedGeneration),
			)
		}
		isTrue := condition.Status == metav1.ConditionTrue
		if isTrue {
			trueCount++
		}
		if condition.Message == "" && (isTrue || name == common.Ready) {
			problems = append(problems, fmt.Errorf("%s has no message", name))
		}
	}

	want := 1
	if resource.Suspended() {
		want = 0
	}
	if trueCount != want {
		problems = append(problems, fmt.Errorf("%d of Ready, Reconciling and Stalled are true, not %d", trueCount, want))
	}

	problems = append(problems, checkKstatus(resource))
	return errors.Join(problems...)
}

// checkKstatus checks that kstatus, which deployment tools wait on, reads the status as we mean it.
func checkKstatus(resource common.Resource) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(resource)
	if err != nil {
		return fmt.Errorf("converting %T: %w", resource, err)
	}
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: content})
	if err != nil {
		return fmt.Errorf("running kstatus: %w", err)
	}

	status := resource.CommonStatus()
	want := kstatus.InProgressStatus
	switch {
	case resource.GetDeletionTimestamp() != nil:
		want = kstatus.TerminatingStatus
	case status.ObservedGeneration != resource.GetGeneration():
		want = kstatus.InProgressStatus
	case meta.IsStatusConditionTrue(status.Conditions, common.Ready):
		want = kstatus.CurrentStatus
	case meta.IsStatusConditionTrue(status.Conditions, common.Stalled):
		want = kstatus.FailedStatus
	}
	if result.Status != want {
		return fmt.Errorf("kstatus reads the status as %s, not %s: %s", result.Status, want, result.Message)
	}
	return nil
}

// Await reloads resource until the condition has that reason for the current
// generation, and returns it. Every status seen on the way must keep the contract.
func Await(ctx context.Context, reader client.Reader, resource common.Resource, name, reason string) metav1.Condition {
	ginkgo.GinkgoHelper()
	var found metav1.Condition
	gomega.Eventually(func(g gomega.Gomega) {
		g.Expect(Reload(ctx, reader, resource)).To(gomega.Succeed())
		status := resource.CommonStatus()
		g.Expect(status.ObservedGeneration).To(gomega.Equal(resource.GetGeneration()), "observedGeneration")
		gomega.Expect(CheckStatus(resource)).To(gomega.Succeed())
		condition := meta.FindStatusCondition(status.Conditions, name)
		g.Expect(condition).NotTo(gomega.BeNil(), "no condition %s", name)
		g.Expect(condition.Reason).To(gomega.Equal(reason), condition.Message)
		found = *condition
	}).Should(gomega.Succeed())
	return found
}

// Reload reads object again. Unlike Get, it forgets fields that are gone.
func Reload(ctx context.Context, reader client.Reader, object client.Object) error {
	fresh, _ := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	fresh.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	if err := reader.Get(ctx, client.ObjectKeyFromObject(object), fresh); err != nil {
		return fmt.Errorf("reloading %s: %w", object.GetName(), err)
	}
	reflect.ValueOf(object).Elem().Set(reflect.ValueOf(fresh).Elem())
	return nil
}

// Edit changes the latest version of object, as a user with `kubectl edit` would.
func Edit(ctx context.Context, cluster client.Client, object client.Object, change func()) {
	ginkgo.GinkgoHelper()
	gomega.Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := Reload(ctx, cluster, object); err != nil {
			return err
		}
		change()
		return cluster.Update(ctx, object, client.FieldOwner("kubectl-edit"))
	})).To(gomega.Succeed())
}

// Fetch waits for an object to exist, and returns it.
func Fetch[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) P {
	ginkgo.GinkgoHelper()
	object := P(new(T))
	gomega.Eventually(func() error {
		return reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
	}).Should(gomega.Succeed())
	return object
}

// AwaitGone waits until object no longer exists.
func AwaitGone(ctx context.Context, reader client.Reader, object client.Object) {
	ginkgo.GinkgoHelper()
	gomega.Eventually(func() error { return Reload(ctx, reader, object) }).Should(gomega.MatchError(
		apierrors.IsNotFound, "not found",
	))
}
