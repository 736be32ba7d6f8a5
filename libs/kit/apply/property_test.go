package apply_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/apply"
)

// maxEdits is how many edits one spec checks.
const maxEdits = 40

func toUnstructured(object client.Object) *unstructured.Unstructured {
	GinkgoHelper()
	kind, err := cluster.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(clone(object))
	Expect(err).NotTo(HaveOccurred())

	converted := &unstructured.Unstructured{Object: body}
	converted.SetGroupVersionKind(kind)
	return converted
}

// ownedPaths returns the paths in desired that applying it makes ours, in random order.
func ownedPaths(desired *unstructured.Unstructured) []path {
	identityPaths := []path{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

	var owned []path
	for _, at := range pathsIn(desired.Object, nil) {
		isIdentity := slices.ContainsFunc(identityPaths, func(other path) bool { return slices.Equal(at, other) })
		if !isIdentity && !slices.Contains(at, "status") {
			owned = append(owned, at)
		}
	}

	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	random.Shuffle(len(owned), func(i, j int) { owned[i], owned[j] = owned[j], owned[i] })
	return owned
}

// dryRunEdit returns what the server would store after an edit to live. It returns nil if the edit
// is invalid, or changes nothing.
func dryRunEdit(live *unstructured.Unstructured, at path, change valueEdit) *unstructured.Unstructured {
	GinkgoHelper()
	edited := clone(live)
	editAt(edited.Object, at, change)
	if reflect.DeepEqual(edited, live) {
		return nil
	}

	err := cluster.Update(ctx, edited, client.DryRunAll, client.FieldOwner("kubectl-edit"))
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		return nil
	}
	Expect(err).NotTo(HaveOccurred())

	// The server may have dropped an unknown field, or put a default back.
	if reflect.DeepEqual(contentOf(edited), contentOf(live)) {
		return nil
	}
	return edited
}

func contentOf(object *unstructured.Unstructured) []any {
	return []any{object.GetLabels(), object.Object["spec"], object.Object["data"]}
}

var _ = Describe("ShouldUpdate, after random edits", func() {
	for _, kind := range slices.Sorted(maps.Keys(builders)) {
		Context("to a "+kind+",", func() {
			describeRandomEdits(builders[kind])
		})
	}
})

func describeRandomEdits(build func() client.Object) {
	var desired, live *unstructured.Unstructured
	BeforeEach(func() {
		desired = toUnstructured(build())
		live = create(clone(desired))
	})

	// forEachEdit makes that edit at our paths, one at a time, and calls check for those that take effect.
	forEachEdit := func(change valueEdit, check func(at path, edited *unstructured.Unstructured)) {
		GinkgoHelper()
		checked := 0
		for _, at := range ownedPaths(desired) {
			edited := dryRunEdit(live, at, change)
			if edited == nil {
				continue
			}

			check(at, edited)
			checked++
			if checked == maxEdits {
				break
			}
		}
		Expect(checked).To(BeNumerically(">", 0), "no edit took effect")
	}

	expectDrift := func(at path, edited *unstructured.Unstructured) {
		GinkgoHelper()
		update, reason := apply.ShouldUpdate(edited, desired)
		Expect(update).To(BeTrue(), "after an edit at %v", at)
		Expect(reason.Cause).To(Equal(apply.Drifted), "after an edit at %v", at)
		Expect(reason.Detail).To(HavePrefix(at.topField()), "after an edit at %v", at)
	}

	It("is true when one of our fields is changed", func() {
		forEachEdit(changeValue, expectDrift)
	})

	It("is true when one of our fields is removed", func() {
		forEachEdit(removeValue, expectDrift)
	})

	It("is true for an addition to an atomic value, and false for any other addition", func() {
		forEachEdit(addToValue, func(at path, edited *unstructured.Unstructured) {
			if at.isInAtomicField() {
				expectDrift(at, edited)
				return
			}
			update, reason := apply.ShouldUpdate(edited, desired)
			Expect(update).To(BeFalse(), "after an addition at %v: %s", at, reason)
		})
	})

	It("is true when we stop wanting a field", func() {
		for _, at := range ownedPaths(desired) {
			smaller := clone(desired)
			editAt(smaller.Object, at, removeValue)

			update, reason := apply.ShouldUpdate(live, smaller)
			Expect(update).To(BeTrue(), "without %v", at)
			Expect(reason.Cause).To(Equal(apply.Changed), "without %v", at)

			// managedFields does not record what is inside an atomic value.
			if at.endsInField() && !at.isInAtomicField() {
				Expect(reason.Detail).To(HavePrefix(at.topField()), "without %v", at)
				Expect(reason.Detail).To(HaveSuffix("is no longer wanted"), "without %v", at)
			}
		}
	})
}
