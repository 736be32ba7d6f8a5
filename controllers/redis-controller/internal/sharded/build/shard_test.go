package build

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
)

func withSpec(spec string) Cluster {
	GinkgoHelper()
	resource := &v1alpha1.DistributedRedisCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop"}}
	Expect(yaml.UnmarshalStrict([]byte(spec), &resource.Spec)).To(Succeed())
	return Cluster{DistributedRedisCluster: resource}
}

var _ = Describe("A shard", func() {
	const apart = "Spec.Affinity.PodAntiAffinity."
	ofShard := HaveField("LabelSelector.MatchLabels", HaveKeyWithValue("statefulSet", "drc-shop-2"))

	It("has the predecessor's names and labels", func() {
		c := withSpec("{serviceName: store}")
		Expect(c.ClientService().Name).To(Equal("store"))
		Expect(c.ShardService(2).Name).To(Equal("store-2"))
		Expect(c.DisruptionBudget(2).Name).To(Equal("drc-shop-2"))
		Expect(c.Shard(2, children.Images{}, 2)).To(And(
			HaveField("Name", "drc-shop-2"),
			HaveField("Spec.ServiceName", "store-2"),
			HaveField("Spec.Selector.MatchLabels", Equal(map[string]string{
				"managed-by": "redis-cluster-operator", "redis.kun/name": "shop", "statefulSet": "drc-shop-2",
			}))))
		Expect(withSpec("{}").Endpoint()).To(Equal("shop.ns.svc:6379"))
	})

	DescribeTable("gives its pods",
		func(spec, field string, want OmegaMatcher) {
			Expect(withSpec(spec).Shard(2, children.Images{}, 2).Spec.Template).To(HaveField(field, want))
		},
		Entry("their shard's number", "{}",
			"Spec.Containers", ConsistOf(HaveField("Env", ContainElement(corev1.EnvVar{Name: "FLOTILLA_SHARD", Value: "2"})))),
		Entry("both spellings of tolerations", "{toleRations: [{key: a}], tolerations: [{key: b}]}",
			"Spec.Tolerations", ConsistOf(corev1.Toleration{Key: "a"}, corev1.Toleration{Key: "b"})),
		Entry("both names of annotations", "{annotations: {a: x}, podAnnotations: {b: x}}",
			"Annotations", And(HaveKey("a"), HaveKey("b"))),
		Entry("no other shard's label", "{podLabels: {statefulSet: drc-shop-0}}",
			"Labels", HaveKeyWithValue("statefulSet", "drc-shop-2")),
		Entry("a preference for separate zones", "{}",
			apart+"PreferredDuringSchedulingIgnoredDuringExecution", ContainElement(
				HaveField("PodAffinityTerm", And(ofShard, HaveField("TopologyKey", corev1.LabelTopologyZone))))),
		Entry("no hard rule by default", "{}",
			apart+"RequiredDuringSchedulingIgnoredDuringExecution", BeEmpty()),
		Entry("separate nodes on request", "{requiredAntiAffinity: true}",
			apart+"RequiredDuringSchedulingIgnoredDuringExecution", ConsistOf(ofShard)),
		Entry("only the user's own anti-affinity", "{requiredAntiAffinity: true, affinity: {podAntiAffinity: {}}}",
			"Spec.Affinity.PodAntiAffinity", Equal(&corev1.PodAntiAffinity{})),
		Entry("an exporter on the spec's port", "{monitor: {prometheus: {port: 9121}, args: [--debug]}}",
			"Spec.Containers", ContainElement(And(
				HaveField("Args", Equal([]string{"--web.listen-address=:9121", "--debug"})),
				HaveField("Ports", ConsistOf(HaveField("ContainerPort", int32(9121))))))),
		Entry("an exporter that no caller can aim", "{monitor: {env: [{name: REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT}]}}",
			"Spec.Containers", ContainElement(HaveField("Env", And(
				HaveLen(3), ContainElement(corev1.EnvVar{Name: "REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT", Value: "true"}))))),
		Entry("an emptyDir for ephemeral storage", "{storage: {type: ephemeral, size: 1Gi}}",
			"Spec.Volumes", ContainElement(HaveField("Name", "redis-data"))),
	)

	DescribeTable("asks for the storage class",
		func(class string, want OmegaMatcher) {
			claim := withSpec("{storage: {type: persistent-claim, size: 1Gi, class: '" + class + "'}}").ClaimTemplate(0)
			Expect(claim.Name).To(Equal("redis-data"))
			Expect(claim.Spec.StorageClassName).To(want)
		},
		Entry("that the spec names", "fast", HaveValue(Equal("fast"))),
		Entry("of the Kubernetes cluster otherwise", "", BeNil()),
	)

	DescribeTable("restarts nothing for",
		func(spec string) {
			before := withSpec("{}").Shard(0, children.Images{}, 2)
			Expect(withSpec(spec).Shard(0, children.Images{}, 2)).To(Equal(before))
		},
		Entry(nil, "{masterSize: 5, clusterReplicas: 2}"),
		Entry(nil, "{tls: {}, users: [{name: a, rules: +get}], passwordSecret: {name: a}}"),
		Entry(nil, "{config: {hz: '12'}, command: [--timeout 5]}"),
	)
})
