package labels_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

func identity(parentLabels map[string]string) labels.Identity {
	return labels.Identity{
		Controller: "cache",
		Parent:     &metav1.ObjectMeta{Namespace: "shop", Name: "carts", Labels: parentLabels},
		Selector:   map[string]string{labels.Name: "cache"},
	}
}

var _ = Describe("Identity", func() {
	DescribeTable("copies a parent's label to children, but not to pods",
		func(key string) {
			id := identity(map[string]string{key: "value"})
			Expect(id.Meta("child").Labels).To(HaveKey(key))
			Expect(id.Pod()).NotTo(HaveKey(key))
		},
		Entry(nil, "prometheus"),
		Entry(nil, labels.PartOf),
		Entry(nil, labels.Instance+"-group"),
	)

	DescribeTable("does not copy a label by which a deployment tool tracks its objects",
		func(key string) {
			id := identity(map[string]string{key: "value"})
			Expect(id.Meta("child").Labels).NotTo(HaveKey(key))
			Expect(id.Pod()).NotTo(HaveKey(key))
		},
		Entry(nil, labels.Instance),
		Entry(nil, labels.ManagedBy),
		Entry(nil, "argocd.argoproj.io/instance"),
		Entry(nil, "kustomize.toolkit.fluxcd.io/name"),
		Entry(nil, "applyset.kubernetes.io/part-of"),
		Entry(nil, "helm.sh/chart"),
	)

	It("does not let a parent's label replace one of its own", func() {
		id := identity(map[string]string{labels.Name: "x", labels.Controller: "x", labels.Resource: "x"})

		Expect(id.Meta("child")).To(Equal(metav1.ObjectMeta{
			Namespace: "shop",
			Name:      "child",
			Labels:    map[string]string{labels.Name: "cache", labels.Controller: "cache", labels.Resource: "carts"},
		}))
	})
})

var _ = DescribeTable("CheckName",
	func(name string, want OmegaMatcher) {
		Expect(labels.CheckName(name, labels.MaxStatefulSetName)).To(want)
	},
	Entry("accepts a name at the limit", strings.Repeat("a", 52), Succeed()),
	Entry("refuses a longer one", strings.Repeat("a", 54), MatchError(ContainSubstring("2 characters too long"))),
	Entry("refuses one with a dot", "a.b", MatchError(ContainSubstring("dot"))),
)
