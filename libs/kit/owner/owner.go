// Package owner ties children to their resource, and tells which existing
// objects a resource may take for its own.
package owner

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// Set makes parent the controller of child, so that deleting it deletes child.
// It leaves blockOwnerDeletion unset, which would need a wider role.
func Set(parent metav1.Object, kind schema.GroupVersionKind, child metav1.Object) {
	reference := metav1.NewControllerRef(parent, kind)
	reference.BlockOwnerDeletion = nil
	child.SetOwnerReferences([]metav1.OwnerReference{*reference})
}

// ForeignError reports an object that has a child's name but is someone else's.
type ForeignError struct {
	// Controller is that object's controller, if it has one.
	Controller *metav1.OwnerReference
}

func (e *ForeignError) Error() string {
	if e.Controller == nil {
		return "exists and was not made for this resource"
	}
	return fmt.Sprintf("exists and belongs to another %s, %q", e.Controller.Kind, e.Controller.Name)
}

// Check returns a *ForeignError unless parent may write live. It may when it
// controls live, as it does the children a predecessor made for it, or when
// nothing does and live is labelled as desired is: an orphan of the same resource.
func Check(parent, live, desired metav1.Object) error {
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil {
		if controller.UID == parent.GetUID() {
			return nil
		}
		return &ForeignError{Controller: controller.DeepCopy()}
	}
	if sameLabels(live, desired, labels.Controller, labels.Resource) ||
		sameLabels(live, desired, labels.Name, labels.Instance, labels.ManagedBy) {
		return nil
	}
	return &ForeignError{}
}

func sameLabels(live, desired metav1.Object, keys ...string) bool {
	for _, key := range keys {
		if want := desired.GetLabels()[key]; want == "" || live.GetLabels()[key] != want {
			return false
		}
	}
	return true
}
