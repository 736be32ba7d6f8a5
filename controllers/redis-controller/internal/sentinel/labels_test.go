package sentinel

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

var _ = It("The user's labels reach a claim that exists, and leave it again, with its StatefulSet kept", func() {
	f := newFixture()
	f.create("{storage: {persistentVolumeClaim: {metadata: {labels: {tier: gold}}, " +
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}")
	f.await(common.Monitored, "Applied")
	set := f.members()
	claim := f.claim("redis-cluster-shop-0", corev1.ClaimBound)
	original := claim.DeepCopy()
	claimLabels := func() (map[string]string, error) {
		err := kittest.Reload(ctx, cluster, claim)
		return claim.Labels, err
	}

	f.edit(func() {
		f.Labels = map[string]string{"app": "shop", "helm.sh/chart": "shop"}
		f.Spec.CommonLabels = common.Labels{
			"team": "carts", "tier": "tin", "argocd.argoproj.io/instance": "shop",
			labels.Resource: "x", v1beta1.RoleLabel: "master",
		}
	})
	added := map[string]string{"app": "shop", "team": "carts", v1beta1.RoleLabel: "master"}
	Eventually(claimLabels).Should(Equal(labels.Merge(original.Labels, added)))

	onPods := And(
		HaveKeyWithValue("team", "carts"),
		HaveKeyWithValue(labels.Resource, "shop"),
		// With either of these, a Service could send clients to the wrong pods.
		Not(HaveKey("app")),
		Not(HaveKey(v1beta1.RoleLabel)),
	)
	Eventually(f.members).Should(HaveField("Spec.Template.Labels", onPods))
	Eventually(f.sentinels).Should(HaveField("Spec.Template.Labels", onPods))
	Expect(f.secret().Labels).To(HaveKeyWithValue("team", "carts"))
	f.controller.ExpectNoWrites()

	f.edit(func() {
		f.Labels = nil
		f.Spec.CommonLabels = nil
	})
	Eventually(claimLabels).Should(Equal(original.Labels))
	Expect(claim.Annotations).To(Equal(original.Annotations))
	Expect(f.members().UID).To(Equal(set.UID))
})

var _ = DescribeTable("commonLabels are refused by name with",
	func(given string) {
		Expect(submit("shop", "{commonLabels: "+given+"}")).To(MatchError(ContainSubstring("spec.commonLabels")))
	},
	Entry("a space in a key", "{cost centre: a}"),
	Entry("a space in a value", "{team: a b}"),
	Entry("two slashes", "{a/b/c: a}"),
)
