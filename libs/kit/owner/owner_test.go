package owner_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

var _ = Describe("Check", func() {
	kind := schema.GroupVersionKind{Version: "v1", Kind: "Cache"}
	parent := &metav1.ObjectMeta{Name: "carts", UID: "current"}

	ourLabels := map[string]string{labels.Controller: "cache", labels.Resource: "carts"}
	predecessorLabels := map[string]string{labels.Name: "cache", labels.Instance: "carts", labels.ManagedBy: "old"}
	desired := &metav1.ObjectMeta{Labels: labels.Merge(ourLabels, predecessorLabels)}

	It("accepts an object that the resource controls, whatever its labels", func() {
		live := &metav1.ObjectMeta{}
		owner.Set(parent, kind, live)
		Expect(owner.Check(parent, live, desired)).To(Succeed())
	})

	It("refuses an object that an earlier resource of the same name controls", func() {
		live := &metav1.ObjectMeta{Labels: ourLabels}
		owner.Set(&metav1.ObjectMeta{Name: "carts", UID: "earlier"}, kind, live)
		Expect(owner.Check(parent, live, desired)).To(MatchError(`exists and belongs to another Cache, "carts"`))
	})

	DescribeTable("for an object without a controller,",
		func(liveLabels map[string]string, want OmegaMatcher) {
			live := &metav1.ObjectMeta{Labels: liveLabels}
			Expect(owner.Check(parent, live, desired)).To(want)
		},
		Entry("accepts our own orphan", ourLabels, Succeed()),
		Entry("accepts the predecessor's orphan", predecessorLabels, Succeed()),
		Entry("refuses one without labels", nil, MatchError(ContainSubstring("not made for this resource"))),
		Entry("refuses one that a chart made for the same application",
			labels.Merge(predecessorLabels, map[string]string{labels.ManagedBy: "Helm"}), HaveOccurred()),
	)

	It("refuses an object without labels even if the desired child has none either", func() {
		Expect(owner.Check(parent, &metav1.ObjectMeta{}, &metav1.ObjectMeta{})).NotTo(Succeed())
	})
})
