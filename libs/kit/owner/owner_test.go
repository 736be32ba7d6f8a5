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
	parent := &metav1.ObjectMeta{Name: "carts", UID: "now"}
	ours := map[string]string{labels.Controller: "cache", labels.Resource: "carts"}
	predecessors := map[string]string{labels.Name: "cache", labels.Instance: "carts", labels.ManagedBy: "old"}
	desired := &metav1.ObjectMeta{Labels: labels.Merge(ours, predecessors)}

	DescribeTable("an existing object",
		func(controller *metav1.ObjectMeta, has map[string]string, want OmegaMatcher) {
			live := &metav1.ObjectMeta{Labels: has}
			if controller != nil {
				owner.Set(controller, schema.GroupVersionKind{Version: "v1", Kind: "Cache"}, live)
			}
			Expect(owner.Check(parent, live, desired)).To(want)
		},
		Entry("is ours if the resource controls it, whatever its labels", parent, nil, Succeed()),
		Entry("is ours if it is our orphan", nil, ours, Succeed()),
		Entry("is ours if it is the predecessor's orphan", nil, predecessors, Succeed()),
		Entry("is not if it has no labels", nil, nil, MatchError(ContainSubstring("not made for this resource"))),
		Entry("is not if a chart made it for the same application", nil,
			labels.Merge(predecessors, map[string]string{labels.ManagedBy: "Helm"}), HaveOccurred()),
		Entry("is not if an earlier resource of that name controls it", &metav1.ObjectMeta{
			Name: "carts",
			UID:  "before",
		}, ours,
			MatchError(`exists and belongs to another Cache, "carts"`)),
	)

	It("takes no unlabelled object for an unlabelled child", func() {
		Expect(owner.Check(parent, &metav1.ObjectMeta{}, &metav1.ObjectMeta{})).NotTo(Succeed())
	})
})
