package build

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

func cluster(spec string) Cluster {
	GinkgoHelper()
	c := Cluster{RedisCluster: &v1beta1.RedisCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop"}}}
	Expect(yaml.UnmarshalStrict([]byte(spec), &c.Spec)).To(Succeed())
	return c
}

var _ = Describe("The children", func() {
	It("have the predecessor's names", func() {
		c := cluster("{}")
		master, replicas := c.RoleServices()
		Expect(append(c.Services(), master, replicas)).To(ConsistOf(
			HaveField("Name", "redis-sentinel-shop"),
			HaveField("Name", "redis-sentinel-headless-shop"),
			HaveField("Name", "redis-cluster-shop"),
			HaveField("Name", "redis-master-shop"),
			HaveField("Name", "redis-replicas-shop")))
		Expect(c.Members(Images{}, 3)).To(And(
			HaveField("Name", "redis-cluster-shop"),
			HaveField("Spec.ServiceName", "redis-cluster-shop")))
		Expect(c.Sentinels(Images{}, 3)).To(And(
			HaveField("Name", "redis-sentinel-shop"),
			HaveField("Spec.ServiceName", "redis-sentinel-headless-shop")))
	})

	DescribeTable("give the members",
		func(spec, field string, want OmegaMatcher) {
			Expect(cluster(spec).Members(Images{}, 3).Spec.Template).To(HaveField(field, want))
		},
		Entry("both spellings of tolerations", "{toleRations: [{key: a}], tolerations: [{key: b}]}",
			"Spec.Tolerations", ConsistOf(corev1.Toleration{Key: "a"}, corev1.Toleration{Key: "b"})),
		Entry("both names of annotations", "{annotations: {a: x}, podAnnotations: {b: x}}",
			"Annotations", And(HaveKey("a"), HaveKey("b"))),
		Entry("the predecessor's labels", "{}",
			"Labels", HaveKeyWithValue("redis.kun/v1beta1", "ns_shop")),
		Entry("no role of the user's", "{podLabels: {flotilla.dev/role: master}}",
			"Labels", Not(HaveKey(v1beta1.RoleLabel))),
		Entry("no exporter unless asked", "{exporter: {image: x}}",
			"Spec.Containers", HaveLen(1)),
		Entry("a command, under the agent", "{command: [redis-server, /conf]}",
			"Spec.Containers", ConsistOf(HaveField("Args", ConsistOf("redis-server", "/conf")))),
		Entry("a shutdown script", "{shutdownConfigMap: mine}",
			"Spec.Containers",
			ConsistOf(HaveField("Lifecycle.PreStop.Exec.Command", ContainElement("/redis-shutdown/shutdown.sh")))),
		Entry("a claim in place of the emptyDir",
			"{storage: {emptyDir: {}, persistentVolumeClaim: {metadata: {name: disk}}}}",
			"Spec", And(
				HaveField("Volumes", Not(ContainElement(HaveField("Name", "redis-data")))),
				HaveField("Containers", ConsistOf(
					HaveField("VolumeMounts", ContainElement(corev1.VolumeMount{Name: "disk", MountPath: "/data"})))))),
	)

	DescribeTable("restart nothing for", func(spec string) {
		before := cluster("{}")
		after := cluster(spec)
		Expect(after.Members(Images{}, 3)).To(Equal(before.Members(Images{}, 3)))
		Expect(after.Sentinels(Images{}, 3)).To(Equal(before.Sentinels(Images{}, 3)))
	},
		Entry(nil, "{tls: {secretName: a, clientCertificates: true}, users: [{name: a, rules: +get}]}"),
		Entry(nil, "{password: x, config: {hz: '12'}, disablePersistence: true}"),
		Entry(nil, "{passwordSecretRef: {name: a}, sentinel: {passwordSecretRef: {name: a}, customConfig: [quorum 3]}}"),
	)
})
