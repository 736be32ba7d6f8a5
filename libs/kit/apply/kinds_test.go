package apply_test

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

var _ = Describe("Apply", func() {
	for _, kind := range slices.Sorted(maps.Keys(builders)) {
		Context("for a "+kind, func() {
			describeApplying(builders[kind])
		})
	}
})

// describeApplying has the specs that hold for every kind.
func describeApplying(desired func() client.Object) {
	It("writes once, whatever the server defaults or normalises", func() {
		create(desired())
		expectNoWrite(desired())
	})

	It("keeps what others add", func() {
		live := create(desired())
		edit(live, func() {
			live.SetAnnotations(labels.Merge(live.GetAnnotations(), map[string]string{"theirs": "1"}))
		})
		expectNoWrite(desired())

		live = expectWrites(withLabel(desired(), "new", "1"), 1, "the wanted state changed")
		Expect(live.GetAnnotations()).To(HaveKey("theirs"))
	})

	DescribeTable("repairs with one write",
		func(wantDetail string, change func(live client.Object)) {
			change(create(withLabel(desired(), "ours", "1")))

			live := expectWrites(withLabel(desired(), "ours", "1"), 1, wantDetail)
			Expect(live.GetLabels()).To(HaveKeyWithValue("ours", "1"))
		},
		Entry("a changed field", "metadata.labels.ours", func(live client.Object) {
			edit(live, func() { withLabel(live, "ours", "2") })
		}),
		Entry("a removed field", "metadata.labels.ours", func(live client.Object) {
			edit(live, func() { live.SetLabels(identity().Pod()) })
		}),
		Entry("a removed hash", "metadata.annotations", func(live client.Object) {
			edit(live, func() { live.SetAnnotations(nil) })
		}),
		Entry("an update under the name of our own manager", "metadata.labels.ours", func(live client.Object) {
			Expect(cluster.Update(ctx, withLabel(live, "ours", "2"), client.FieldOwner(apply.Manager))).To(Succeed())
		}),
		Entry("a forced apply by another manager", "metadata.labels.ours", func(client.Object) {
			applyAs("gitops", withLabel(desired(), "ours", "2"))
		}),
		Entry("its deletion", "does not exist", func(live client.Object) {
			// Nothing in the test cluster would remove the finalizer of a Job or a claim.
			edit(live, func() { live.SetFinalizers(nil) })
			Expect(cluster.Delete(ctx, live, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
		}),
	)

	It("removes a field that is no longer wanted", func() {
		create(withLabel(desired(), "old", "1"))

		live := expectWrites(desired(), 1, "metadata.labels.old is no longer wanted")
		Expect(live.GetLabels()).NotTo(HaveKey("old"))
	})

	It("becomes the only owner of its fields again after managedFields were cleared", func() {
		live := create(withLabel(desired(), "old", "1"))
		// One empty entry is how a client clears managedFields.
		edit(live, func() { live.SetManagedFields([]metav1.ManagedFieldsEntry{{}}) })
		expectWrites(withLabel(desired(), "old", "1"), 2, "none of its fields is ours")

		live = expectWrites(desired(), 1, "no longer wanted")
		Expect(live.GetLabels()).NotTo(HaveKey("old"))
	})

	DescribeTable("takes over a predecessor's fields, and removes those that it does not want,",
		func(createAsPredecessor func(client.Object)) {
			createAsPredecessor(withLabel(desired(), "old", "1"))

			live := expectWrites(desired(), 2, "none of its fields is ours")
			Expect(live.GetLabels()).NotTo(HaveKey("old"))
			Expect(managersOf(live)).To(ConsistOf(apply.Manager))
		},
		Entry("if that applied the object", func(object client.Object) {
			applyAs(predecessor, object)
		}),
		Entry("if that created the object", func(object client.Object) {
			Expect(cluster.Create(ctx, object, client.FieldOwner(predecessor))).To(Succeed())
		}),
	)
}
