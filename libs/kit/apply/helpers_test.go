package apply_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// applyTwice applies desired, which then holds the live object. It returns the reason and the number
// of writes. It also checks that applying the same again writes nothing.
func applyTwice(desired client.Object) (apply.Reason, int) {
	GinkgoHelper()
	sameAgain := clone(desired)

	writes.Take()
	reason, err := applier.Apply(ctx, desired, nil)
	Expect(err).NotTo(HaveOccurred())
	writeCount := len(writes.Take())

	// A restarted controller has no memo of the write.
	restarted := applier
	restarted.Memo = nil
	Expect(restarted.Apply(ctx, clone(sameAgain), nil)).To(BeZero(), "the second apply, without the memo")
	Expect(applier.Apply(ctx, sameAgain, nil)).To(BeZero(), "the second apply")
	Expect(writes.Take()).To(BeEmpty(), "the second apply")
	return reason, writeCount
}

// create applies an object that does not exist yet, and returns the live object.
func create[T client.Object](desired T) T {
	GinkgoHelper()
	sameAgain := clone(desired)

	reason, writeCount := applyTwice(desired)
	Expect(reason.Cause).To(Equal(apply.Absent))
	Expect(writeCount).To(Equal(1))

	// This also fills the memo, which must not hide any change that the spec then makes.
	expectNoWrite(sameAgain)
	return desired
}

// expectNoWrite applies desired, and checks that this writes nothing.
func expectNoWrite(desired client.Object) {
	GinkgoHelper()
	reason, writeCount := applyTwice(desired)
	Expect(reason).To(BeZero())
	Expect(writeCount).To(BeZero())
}

// expectWrites applies desired, checks the number of writes and their reason, and returns the live object.
func expectWrites[T client.Object](desired T, wantCount int, wantDetail string) T {
	GinkgoHelper()
	reason, writeCount := applyTwice(desired)
	Expect(reason.Detail).To(ContainSubstring(wantDetail))
	Expect(writeCount).To(Equal(wantCount))
	return desired
}

// edit changes a live object as a user with kubectl would.
func edit(live client.Object, change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, live, change)
}

// applyAs applies object with force, under that field manager.
func applyAs(manager string, object client.Object) {
	GinkgoHelper()
	kind, err := cluster.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	object.GetObjectKind().SetGroupVersionKind(kind)

	body, err := json.Marshal(object)
	Expect(err).NotTo(HaveOccurred())
	patch := client.RawPatch(types.ApplyPatchType, body)
	Expect(cluster.Patch(ctx, object, patch, client.FieldOwner(manager), client.ForceOwnership)).To(Succeed())
}

// withLabel sets a label on object, and returns object.
func withLabel(object client.Object, key, value string) client.Object {
	object.SetLabels(labels.Merge(object.GetLabels(), map[string]string{key: value}))
	return object
}

func managersOf(object client.Object) []string {
	var managers []string
	for _, entry := range object.GetManagedFields() {
		managers = append(managers, entry.Manager)
	}
	return managers
}

func clone[T client.Object](object T) T {
	copied, _ := object.DeepCopyObject().(T)
	return copied
}
