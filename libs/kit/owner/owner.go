// Package owner ties children to their resource with [Set], and decides with [Check] whether an
// existing object belongs to a resource.
package owner

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// Set makes parent the controller and only owner of child, so that child is deleted with it.
func Set(parent metav1.Object, kind schema.GroupVersionKind, child metav1.Object) {
	reference := metav1.NewControllerRef(parent, kind)
	// In some clusters, setting this needs the right to update the parent's finalizers.
	reference.BlockOwnerDeletion = nil
	child.SetOwnerReferences([]metav1.OwnerReference{*reference})
}

// ForeignError reports an object that has the name of a child, but belongs to someone else.
type ForeignError struct {
	// Controller is that object's controller, or nil if it has none.
	Controller *metav1.OwnerReference
}

// Error returns the end of a sentence that starts with the object's kind and name.
func (e *ForeignError) Error() string {
	if e.Controller == nil {
		return "exists and was not made for this resource"
	}
	return fmt.Sprintf("exists and belongs to another %s, %q", e.Controller.Kind, e.Controller.Name)
}

// Check returns a *ForeignError unless live belongs to parent. It does in two cases:
//
//   - parent is its controller. That includes the children that a predecessor made for parent.
//   - It has no controller, and is labelled like desired. It is then an orphan that we or a
//     predecessor made for a resource of the same name.
func Check(parent, live, desired metav1.Object) error {
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil {
		if controller.UID != parent.GetUID() {
			return &ForeignError{Controller: controller.DeepCopy()}
		}
		return nil
	}

	isOurOrphan := sameLabels(live, desired, labels.Controller, labels.Resource)
	isPredecessorOrphan := sameLabels(live, desired, labels.Name, labels.Instance, labels.ManagedBy)
	if !isOurOrphan && !isPredecessorOrphan {
		return &ForeignError{}
	}
	return nil
}

// sameLabels reports whether desired has all of those labels, and live has them with the same values.
func sameLabels(live, desired metav1.Object, keys ...string) bool {
	for _, key := range keys {
		want := desired.GetLabels()[key]
		if want == "" || live.GetLabels()[key] != want {
			return false
		}
	}
	return true
}
