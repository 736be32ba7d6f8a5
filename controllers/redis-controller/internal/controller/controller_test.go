package controller

import (
	"context"
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// These specs cover the API. What needs servers is tested on kind.

const generated = "../../../../deploy/redis-controller/chart/generated/"

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	namespace string
)

var _ = BeforeSuite(func() {
	scheme, err := App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generated+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

func submit(name, spec string) error {
	return cluster.Submit(ctx, v1beta1.GroupVersion.WithKind("RedisCluster"), namespace, name, spec)
}

var _ = Describe("The RedisCluster CRD", func() {
	It("accepts every field of the predecessor's, and fills in the defaults", func() {
		const pods = `image: a, imagePullPolicy: Always, imagePullSecrets: [{name: a}], resources: {limits: {cpu: 1}}, command: [a],
  affinity: {}, securityContext: {sysctls: [{name: a, value: b}]}, nodeSelector: {a: b}, annotations: {a: b}`
		Expect(submit(strings.Repeat("a", 37), `{`+pods+`, password: a, config: {hz: "1"}, disablePersistence: true, shutdownConfigMap: a,
  toleRations: [{key: a}], exporter: {enabled: true, image: a, imagePullPolicy: Never},
  storage: {keepAfterDeletion: true, emptyDir: {}, persistentVolumeClaim: {metadata: {name: a}, spec: {storageClassName: a}}},
  sentinel: {`+pods+`, tolerations: [{key: a}], customConfig: [quorum 2]}}`)).To(Succeed())
		Expect(submit("bare", "null")).To(Succeed())
		Expect(kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "bare").Spec).To(And(
			HaveField("Size", BeEquivalentTo(3)), HaveField("Sentinel.Replicas", BeEquivalentTo(3))))
	})

	DescribeTable("refuses, naming the field",
		func(name, spec, field string) { Expect(submit(name, spec)).To(MatchError(ContainSubstring(field))) },
		Entry(nil, "a", "{size: 2}", "spec.size"),
		Entry(nil, "a", "{size: 11}", "spec.size"),
		Entry(nil, "a", "{sentinel: {replicas: 2}}", "spec.sentinel.replicas"),
		Entry(nil, "a", "{sentinel: {customConfig: [quorum]}}", "spec.sentinel.customConfig[0]"),
		Entry(nil, "a", "{password: a, passwordSecretRef: {name: a}}", "at most one of spec.password"),
		Entry("a long name", strings.Repeat("a", 38), "{}", "metadata.name must have at most 37"),
	)
})

var _ = Describe("redis-controller", func() {
	var (
		running *kittest.Controller
		redis   *v1beta1.RedisCluster
	)
	create := func(spec string) {
		GinkgoHelper()
		Expect(submit("shop", spec)).To(Succeed())
		redis = kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "shop")
	}
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, redis, condition, reason).Message
	}
	members := func() *appsv1.StatefulSet {
		return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "redis-cluster-shop")
	}
	secret := func() *corev1.Secret {
		return kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "redis-settings-shop")
	}
	told := func() (s settings.Settings) {
		Expect(json.Unmarshal(secret().Data[settings.File], &s)).To(Succeed())
		return s
	}
	BeforeEach(func() { running = cluster.Run(ctx, App(), namespace, generated+"role.yaml") })

	It("makes restricted pods that show no password, and waits for them quietly", func() {
		create("{password: hunter2, exporter: {enabled: true}}")
		await(common.Reconciling, "MembersNotReady")
		await(common.Monitored, "Applied")
		running.ExpectNoWrites("--redis-image=next", "--agent-image=next")
		running.Stop()
		for _, set := range []*appsv1.StatefulSet{members(), kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "redis-sentinel-shop")} {
			Expect(set.String()).NotTo(ContainSubstring("hunter2"))
			cluster.RunPod(ctx, namespace, set.Name+"-0", set.Spec.Template, "")
		}
	})

	DescribeTable("tells the agents whether the data goes with their pods",
		func(spec string, volatile bool) {
			create(spec)
			Expect(told()).To(And(HaveField("Volatile", volatile), HaveField("Host", "redis-sentinel-shop."+namespace+".svc")))
		},
		Entry(nil, "{}", true),
		Entry(nil, "{storage: {persistentVolumeClaim: {spec: {resources: {requests: {storage: 1Gi}}}}}}", false),
		Entry(nil, "{storage: {persistentVolumeClaim: {spec: {resources: {requests: {storage: 1Gi}}}}}, disablePersistence: true}", true),
	)

	It("takes an override that comes with the manifest as spent", func() {
		running.Stop()
		create("{}")
		kittest.Edit(ctx, cluster, redis, func() { redis.Annotations = map[string]string{v1beta1.PromoteAnnotation: "redis-cluster-shop-1"} })
		running.Start()
		await(common.Reconciling, "MembersNotReady")
		Expect(redis.Status.Promote).To(Equal("redis-cluster-shop-1"))
	})

	It("starts nothing without the password, and everything once its Secret is there", func() {
		create("{passwordSecretRef: {name: auth}}")
		Expect(await(common.Stalled, "PasswordMissing")).To(ContainSubstring(`Secret "auth" does not exist`))
		Expect(redis.Status.Endpoint).To(BeEmpty())
		Expect(cluster.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "auth"}, StringData: map[string]string{"password": "hunter2"},
		})).To(Succeed())
		Expect(told().Password).To(Equal("hunter2"))
	})

	It("keeps the last good settings, and its own password through the loss of its Secret", func() {
		create("{config: {hz: '12'}}")
		before := told()
		kittest.Edit(ctx, cluster, redis, func() { redis.Spec.Config = map[string]string{"port": "1"} })
		Expect(await(common.Stalled, "InvalidSpec")).To(ContainSubstring("port"))
		Expect(cluster.Delete(ctx, secret())).To(Succeed())
		Expect(told()).To(Equal(before))
	})

	DescribeTable("grows claims if it can, and never shrinks them", func(expandable bool) {
		Expect(cluster.Create(ctx, &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: namespace}, Provisioner: "test", AllowVolumeExpansion: &expandable,
		})).To(Succeed())
		create("{storage: {persistentVolumeClaim: {spec: {storageClassName: " + namespace + ", accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}}}")
		claim := members().Spec.VolumeClaimTemplates[0].DeepCopy()
		claim.Namespace, claim.Name = namespace, "redis-data-redis-cluster-shop-0"
		Expect(cluster.Create(ctx, claim)).To(Succeed())
		claim.Status.Phase = corev1.ClaimBound
		Expect(cluster.Status().Update(ctx, claim)).To(Succeed())
		resize := func(size string) {
			kittest.Edit(ctx, cluster, redis, func() {
				redis.Spec.Storage.PersistentVolumeClaim.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse(size)
			})
		}

		By("going on with the rest of the spec")
		resize("1Gi")
		kittest.Edit(ctx, cluster, redis, func() { redis.Spec.Size = 5 })
		Eventually(members).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(5))))
		Expect(await(common.Stalled, "VolumeCannotShrink")).To(ContainSubstring("2Gi or more"))
		resize("3Gi")
		if expandable {
			await(common.Reconciling, "ReplacingChild")
			Expect(kittest.Reload(ctx, cluster, claim)).To(Succeed())
			Expect(claim.Spec.Resources.Requests.Storage().String()).To(Equal("3Gi"))
		} else {
			await(common.Stalled, "VolumeCannotGrow")
			kittest.Edit(ctx, cluster, redis, func() { redis.Spec.Size = 6 })
			Eventually(members).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(6))))
			resize("2Gi")
			await(common.Reconciling, "MembersNotReady")
			running.ExpectNoWrites()
		}
	}, Entry("in a class that expands", true), Entry("in one that does not", false))
})
