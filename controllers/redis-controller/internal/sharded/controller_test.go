package sharded

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

var _ = DescribeTable("The API server refuses",
	func(name, spec, message string) {
		Expect(submit(name, spec)).To(MatchError(ContainSubstring(message)))
	},
	Entry("two shards", "shop", "{masterSize: 2}", "spec.masterSize"),
	Entry("a claim without a size", "shop", "{storage: {type: persistent-claim}}", "spec.storage.size"),
	Entry("an unknown storage type", "shop", "{storage: {type: disk}}", "spec.storage.type"),
	Entry("a long name", strings.Repeat("a", 46), "{}", "at most 45 characters"),
	Entry("a name that no Service can have", "1shop", "{}", "must begin with a letter"),
	Entry("metrics on Redis's port", "shop", "{monitor: {prometheus: {port: 6379}}}", "one of Redis's ports"),
	Entry("an archive of writes", "shop", "{backup: {url: 's3://a', continuous: true}}", "spec.backup.continuous"),
	Entry("two sources of data", "shop", "{restore: {backupName: a}, init: {backupSource: {name: a}}}", "at most one"),
)

var _ = DescribeTable("An image is refused by its tag",
	func(image string, refused bool) {
		Expect(checkImage(image) != nil).To(Equal(refused))
	},
	Entry(nil, "redis:5.0.4-alpine", true),
	Entry(nil, "mirror.test:5000/library/redis:6.0", true),
	Entry(nil, "redis:5", true),
	Entry(nil, "redis:6", false),
	Entry(nil, "redis:6.2.6", false),
	Entry(nil, "redis:10.0", false),
	Entry(nil, "company/redis:2024.1", false),
	Entry(nil, "company/redis:3fa9c1e", false),
	Entry(nil, "company/our-redis:1.0", false),
	Entry(nil, "", false),
)

var _ = Describe("A sharded cluster", func() {
	const withClaims = "{storage: {size: 1Gi}}"
	var f *fixture
	BeforeEach(func() { f = newFixture() })

	imageOf := func(number int) string { return f.shard(number).Spec.Template.Spec.Containers[0].Image }
	addClaim := func(set *appsv1.StatefulSet) *corev1.PersistentVolumeClaim {
		GinkgoHelper()
		claim := set.Spec.VolumeClaimTemplates[0].DeepCopy()
		claim.Namespace = namespace
		claim.Name += "-" + set.Name + "-0"
		Expect(cluster.Create(ctx, claim)).To(Succeed())
		before := claim.DeepCopy()
		claim.Status.Phase = corev1.ClaimBound
		Expect(cluster.Status().Patch(ctx, claim, client.MergeFrom(before))).To(Succeed())
		return claim
	}
	ownersOf := func(object client.Object) func() ([]metav1.OwnerReference, error) {
		return func() ([]metav1.OwnerReference, error) {
			err := kittest.Reload(ctx, cluster, object)
			return object.GetOwnerReferences(), err
		}
	}

	It("gets its shards and a connection Secret, and is quiet while it waits for the pods", func() {
		f.create("{masterSize: 4, clusterReplicas: 2, monitor: {}}")
		f.await(common.Reconciling, v1alpha1.ReasonForming)
		f.await(v1alpha1.SlotsServed, v1alpha1.ReasonSlotsUnserved)
		Expect(f.Status.Summary).To(Equal(v1alpha1.SummaryCreating))
		Expect(f.shard(3).Spec.Replicas).To(HaveValue(BeEquivalentTo(3)))
		Expect(f.agentSettings().Sharding).To(Equal(protocol.Sharding{SecureBus: true, Replicas: 2}))
		Expect(kittest.Fetch[corev1.Secret](ctx, cluster, namespace, f.Status.Binding.Name).Data).To(And(
			HaveKeyWithValue("uri", BeEquivalentTo("redis://shop."+namespace+".svc:6379")),
			HaveKeyWithValue("cluster-mode", BeEquivalentTo("true"))))
		f.controller.ExpectNoWrites()
	})

	It("does not start without its password", func() {
		f.create("{passwordSecret: {name: auth}}")
		Expect(f.await(common.Stalled, v1beta1.ReasonPasswordMissing)).To(ContainSubstring("spec.passwordSecret"))
		var sets appsv1.StatefulSetList
		Expect(cluster.List(ctx, &sets, client.InNamespace(namespace))).To(Succeed())
		Expect(sets.Items).To(BeEmpty())
	})

	It("refuses Redis 5 by name, and keeps the image that it runs", func() {
		f.create("{image: 'redis:5.0.4-alpine'}")
		Expect(f.await(common.Stalled, v1beta1.ReasonServerTooOld)).To(ContainSubstring("redis:5.0.4-alpine"))

		f.edit(func() { f.Spec.Image = "redis:7.4" })
		f.await(common.Reconciling, v1alpha1.ReasonForming)
		f.edit(func() { f.Spec.Image = "redis:6.0" })
		f.await(common.Stalled, v1beta1.ReasonServerTooOld)
		Expect(imageOf(2)).To(Equal("redis:7.4"))
	})

	It("keeps its last good settings beside a mistake", func() {
		f.create("{config: {hz: '12'}}")
		f.await(common.Reconciling, v1alpha1.ReasonForming)
		f.edit(func() { f.Spec.Config = map[string]string{"cluster-port": "1"} })
		Expect(f.await(common.Stalled, common.ReasonInvalidSpec)).To(ContainSubstring("cluster-port"))
		Expect(f.agentSettings().Redis).To(HaveKeyWithValue("hz", "12"))
	})

	It("keeps a surplus shard whose servers it cannot ask", func() {
		f.create("{masterSize: 4}")
		f.await(common.Reconciling, v1alpha1.ReasonForming)
		f.controller.Stop()
		f.Status.Formed = true
		Expect(cluster.Status().Update(ctx, f.DistributedRedisCluster)).To(Succeed())
		f.edit(func() { f.Spec.MasterSize = 3 })

		f.controller.Start()
		f.await(common.Reconciling, v1alpha1.ReasonSlotsUnserved)
		Expect(f.shard(3).Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
	})

	It("refuses smaller claims, and stays on them when spec.storage is removed", func() {
		f.create(withClaims)
		for number := range 3 {
			addClaim(f.shard(number))
		}
		f.edit(func() { f.Spec.Storage.Size = new(resource.MustParse("512Mi")) })
		f.await(common.Stalled, v1beta1.ReasonVolumeCannotShrink)

		f.edit(func() { f.Spec.Storage = nil })
		Eventually(func() *v1beta1.DefaultStorage {
			Expect(kittest.Reload(ctx, cluster, f.DistributedRedisCluster)).To(Succeed())
			return f.Status.DefaultStorage
		}).ShouldNot(BeNil())
		Expect(f.Status.DefaultStorage.ClaimSize).To(HaveValue(Equal(resource.MustParse("1Gi"))))
	})

	It("stays on its emptyDirs when the spec asks for claims", func() {
		f.create("{storage: {type: ephemeral, size: 1Gi}}")
		f.await(common.Reconciling, v1alpha1.ReasonForming)
		f.edit(func() { f.Spec.Storage.Type = v1alpha1.StoragePersistentClaim })
		Expect(f.await(common.Stalled, common.ReasonInvalidSpec)).To(ContainSubstring("spec.storage"))
		Expect(f.shard(0).DeletionTimestamp).To(BeNil())
		Expect(f.agentSettings().Volatile).To(BeTrue())
	})

	It("is not Protected while its clients' certificates open the gossip", func() {
		f.create("{storage: {size: 1Gi}, tls: {clientCertificates: true}}")
		f.await(v1beta1.Protected, v1alpha1.ReasonGossipOpenToClients)
	})

	It("owns its claims only with deleteClaim, beside a RedisCluster of the same name", func() {
		f.create("{storage: {size: 1Gi, deleteClaim: true}}")
		other := "{storage: {keepAfterDeletion: false, persistentVolumeClaim: " +
			"{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}"
		Expect(cluster.Submit(ctx, v1beta1.GroupVersion.WithKind("RedisCluster"), namespace, "shop", other)).To(Succeed())
		ours := addClaim(f.shard(1))
		theirs := addClaim(kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "redis-cluster-shop"))

		Eventually(ownersOf(theirs)).Should(ConsistOf(HaveField("Kind", "RedisCluster")))
		Eventually(ownersOf(ours)).Should(ConsistOf(HaveField("Kind", "DistributedRedisCluster")))
		f.edit(func() { f.Spec.Storage.DeleteClaim = false })
		Eventually(ownersOf(ours)).Should(BeEmpty())
	})

	It("leaves the predecessor's shards alone until it is asked, and has a recent image", func() {
		f.controller.Stop()
		f.create("{image: 'redis:5.0.4-alpine'}")
		for number := range 4 {
			Expect(cluster.Create(ctx, predecessorShard(f.DistributedRedisCluster, number))).To(Succeed())
		}
		f.controller.Start()
		f.await(common.Stalled, v1beta1.ReasonServerTooOld)
		f.edit(func() { f.Spec.Image = "redis:7.4" })
		f.await(common.Stalled, v1beta1.ReasonTakeoverNotRequested)
		Expect(imageOf(0)).To(Equal("redis:5.0.4-alpine"))

		f.edit(func() { f.Annotations = map[string]string{v1beta1.TakeoverAnnotation: "true"} })
		f.await(v1beta1.Protected, v1beta1.ReasonTakingOver)
		Expect(f.agentSettings()).To(And(HaveField("Isolated", false), HaveField("Sharding.SecureBus", false)))
		// That shard is beyond masterSize, and may have slots.
		Expect(f.shard(3).Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		Expect(children.HasAgent(f.shard(3).Spec.Template.Spec)).To(BeTrue())
		Expect(imageOf(3)).To(Equal("redis:7.4"))
	})
})

// predecessorShard returns a StatefulSet with the predecessor's labels. Its immutable fields are like ours, because
// replacing it would need a garbage collector.
func predecessorShard(parent *v1alpha1.DistributedRedisCluster, number int) *appsv1.StatefulSet {
	name := fmt.Sprint("drc-shop-", number)
	labels := map[string]string{"managed-by": "redis-cluster-operator", "redis.kun/name": "shop", "statefulSet": name}
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels},
		Spec: appsv1.StatefulSetSpec{
			Replicas:            new(int32(2)),
			ServiceName:         fmt.Sprint("shop-", number),
			Selector:            &metav1.LabelSelector{MatchLabels: labels},
			PodManagementPolicy: appsv1.ParallelPodManagement,
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "redis", Image: parent.Spec.Image}}},
			},
		},
	}
	owner.Set(parent, v1alpha1.GroupVersion.WithKind("DistributedRedisCluster"), set)
	return set
}

var _ = It("Installs over redis-cluster-operator's CRD, and runs what that stored", func() {
	const stored = `{metadata: {namespace: default, name: shop, annotations: {redis.kun/scope: cluster-scoped}},
  spec: {masterSize: 3, clusterReplicas: 1, image: "redis:7.4", serviceName: shop, storage: {type: ephemeral, size: "0",
    class: ""}, monitor: {image: exporter, resources: {}, prometheus: {port: 9100}}},
  status: {status: Healthy, reason: OK, numberOfMaster: 3, nodesPlacementInfo: Optimal, restore: {backup: null},
    nodes: [{id: a, role: Master, ip: 10.0.0.1, port: "6379", slots: [0-5460], podName: drc-shop-0-0}]}}`

	old := kittest.Start(cluster.Scheme(), generated+"crds/redisclusterbackups.yaml", generated+"crds/redisclusters.yaml")
	old.InstallOverLegacyCRD(ctx, generated+"crds/distributedredisclusters.yaml", stored)
	running := old.Run(ctx, newApp(), "default", generated+"role.yaml")

	redis := kittest.Fetch[v1alpha1.DistributedRedisCluster](ctx, old, "default", "shop")
	kittest.Await(ctx, old, redis, common.Reconciling, v1alpha1.ReasonForming)
	Expect(redis.Status.NumberOfMaster).To(BeZero())
	running.ExpectNoWrites()
})
