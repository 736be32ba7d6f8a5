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
	DescribeTable("passes a parent's label on to children, unless a deployment tool tracks by it",
		func(key string, passed bool) {
			id := identity(map[string]string{key: "value"})
			_, has := id.Meta("child").Labels[key]
			Expect(has).To(Equal(passed))
			Expect(id.Pod()).NotTo(HaveKey(key))
		},
		Entry(nil, "prometheus", true),
		Entry(nil, labels.PartOf, true),
		Entry(nil, labels.Instance+"-group", true),
		Entry(nil, labels.Instance, false),
		Entry(nil, labels.ManagedBy, false),
		Entry(nil, "argocd.argoproj.io/instance", false),
		Entry(nil, "kustomize.toolkit.fluxcd.io/name", false),
		Entry(nil, "applyset.kubernetes.io/part-of", false),
		Entry(nil, "helm.sh/chart", false),
	)

	It("lets no parent's label displace its own", func() {
		meta := identity(map[string]string{labels.Name: "x", labels.Controller: "x", labels.Resource: "x"}).Meta("child")
		Expect(meta).To(Equal(metav1.ObjectMeta{
			Namespace: "shop", Name: "child",
			Labels: map[string]string{labels.Name: "cache", labels.Controller: "cache", labels.Resource: "carts"},
		}))
	})
})

var _ = DescribeTable("CheckName",
	func(name string, want OmegaMatcher) {
		Expect(labels.CheckName(name, labels.MaxStatefulSetName)).To(want)
	},
	Entry("at the limit", strings.Repeat("a", 52), Succeed()),
	Entry("over it", strings.Repeat("a", 54), MatchError(ContainSubstring("2 characters too long"))),
	Entry("with a dot", "a.b", MatchError(ContainSubstring("dot"))),
)
