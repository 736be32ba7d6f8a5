package build

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

var _ = Describe("The pods of a new cluster", func() {
	It("are not named after it, so that an application's Service leaves them out", func() {
		c := cluster("{}")
		for _, set := range []*appsv1.StatefulSet{c.Members(Images{}, 3), c.Sentinels(Images{}, 3)} {
			Expect(set.Spec.Template.Labels).To(And(
				HaveKeyWithValue(labels.Name, "redis"), HaveKeyWithValue(labels.Instance, "shop")))
		}
	})

	It("are not selected by a legacy cluster that is called redis", func() {
		legacy := cluster("{}")
		legacy.Name = "redis"
		legacy.LegacySelector = true
		pod := k8slabels.Set(cluster("{}").Members(Images{}, 3).Spec.Template.Labels)
		Expect(k8slabels.SelectorFromSet(legacy.Identity(Redis).Selector).Matches(pod)).To(BeFalse())
	})

	DescribeTable("avoid each other's nodes and zones",
		func(spec string, want bool) {
			affinity := cluster(spec).Members(Images{}, 3).Spec.Template.Spec.Affinity
			avoids := affinity != nil &&
				len(affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution) == 2
			Expect(avoids).To(Equal(want))
		},
		Entry("by default", "{}", true),
		Entry("beside the user's node affinity", "{affinity: {nodeAffinity: {}}}", true),
		Entry("not with the user's anti-affinity", "{affinity: {podAntiAffinity: {}}}", false),
		Entry("not with the user's spreading", "{topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone}]}", false),
	)
})

func requestsOf(c Cluster) map[corev1.ResourceName]string {
	printed := map[corev1.ResourceName]string{}
	for name, request := range c.Members(Images{}, 3).Spec.Template.Spec.Containers[0].Resources.Requests {
		printed[name] = request.String()
	}
	return printed
}

var _ = Describe("The members' requests", func() {
	type requests = map[corev1.ResourceName]string

	DescribeTable("are small ones, unless the spec gives others",
		func(spec string, want requests) { Expect(requestsOf(cluster(spec))).To(Equal(want)) },
		Entry(nil, "{}", requests{"cpu": "50m", "memory": "64Mi"}),
		Entry(nil, "{resources: {requests: {cpu: 1}}}", requests{"cpu": "1", "memory": "64Mi"}),
		Entry("or a limit, which Kubernetes copies", "{resources: {limits: {memory: 1Gi}}}", requests{"cpu": "50m"}),
	)

	DescribeTable("of a cluster that ran without",
		func(podMemory string, want requests) {
			c := cluster("{}")
			set := c.Members(Images{}, 3)
			set.Spec.Template.Spec.Containers[0].Resources.Requests = nil
			pod := corev1.Pod{Spec: *set.Spec.Template.Spec.DeepCopy()}
			pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"memory": resource.MustParse(podMemory)}
			c.NamespaceRequests = children.NamespaceRequests(set, []corev1.Pod{pod})
			Expect(requestsOf(c)).To(Equal(want))

			By("staying so in the next pass, also while the StatefulSet is gone")
			for _, set := range []*appsv1.StatefulSet{c.Members(Images{}, 3), {}} {
				c.NamespaceRequests = children.NamespaceRequests(set, []corev1.Pod{pod})
				Expect(requestsOf(c)).To(Equal(want))
			}
		},
		Entry("are added", "0", requests{"cpu": "50m", "memory": "64Mi"}),
		Entry("stay a LimitRange's", "256Mi", requests{"cpu": "50m"}),
	)
})

var _ = DescribeTable("A default claim is four times the memory limit",
	func(spec, want string) {
		size, _ := children.DefaultClaimSize(cluster(spec).Spec.Resources)
		Expect(size.String()).To(Equal(want))
	},
	Entry(nil, "{resources: {limits: {memory: 64Mi}}}", "1Gi"),
	Entry(nil, "{resources: {limits: {memory: 256Mi}}}", "1Gi"),
	Entry(nil, "{resources: {limits: {memory: 300Mi}}}", "2Gi"),
	Entry(nil, "{resources: {limits: {memory: 16Gi}}}", "64Gi"),
	Entry(nil, "{}", "8Gi"),
)
