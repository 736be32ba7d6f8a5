package sentinel

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
)

var _ = Describe("A cluster's children", func() {
	var f *fixture
	BeforeEach(func() { f = newFixture() })

	It("include default claims that follow the memory limit, and go with the resource unless it keeps them", func() {
		useDefaultStorageClass()
		f.create("{resources: {limits: {memory: 1Gi}}}")
		f.await(v1beta1.Protected, "AllPromises")
		claim := f.claim("redis-cluster-shop-0", corev1.ClaimBound)
		Expect(claim.Spec.Resources.Requests.Storage().String()).To(Equal("4Gi"))
		Eventually(ownersOf).WithArguments(claim).Should(ConsistOf(HaveField("UID", f.UID)))
		f.controller.ExpectNoWrites()

		f.edit(func() { f.Spec.Storage.KeepAfterDeletion = new(true) })
		Eventually(ownersOf).WithArguments(claim).Should(BeEmpty())

		By("raising the limit in a class that cannot expand")
		f.edit(func() { f.Spec.Resources.Limits[corev1.ResourceMemory] = resource.MustParse("2Gi") })
		f.await(v1beta1.Protected, "VolumeTooSmall")
		Expect(f.members().Spec.Template.Spec.Containers[0].Resources.Limits.Memory().String()).To(Equal("2Gi"))

		By("losing the StatefulSet, and then the status")
		Expect(cluster.Delete(ctx, f.members())).To(Succeed())
		Expect(f.members().Spec.VolumeClaimTemplates).To(HaveLen(1))
		f.controller.Stop()
		f.status()
		f.Status = v1beta1.RedisClusterStatus{}
		Expect(cluster.Status().Update(ctx, f.RedisCluster)).To(Succeed())
		f.controller.Start()
		Eventually(f.status).Should(HaveField("DefaultStorage", And(Not(BeNil()), HaveField("ClaimSize.String()", "4Gi"))))
	})

	DescribeTable("include no claims, and Protected says why,",
		func(spec, reason string) {
			useDefaultStorageClass()
			f.create(spec)
			f.await(v1beta1.Protected, reason)
			Expect(f.members().Spec.VolumeClaimTemplates).To(BeEmpty())
		},
		Entry(nil, "{storage: {emptyDir: {}}}", v1beta1.ReasonNoVolumes),
		Entry(nil, "{disablePersistence: true}", "NoPersistence"),
	)

	It("stay on emptyDirs when there was no default storage class", func() {
		f.create("{}")
		f.await(v1beta1.Protected, v1beta1.ReasonNoDefaultStorageClass)
		useDefaultStorageClass()
		f.controller.ExpectNoWrites()
		Expect(f.members().Spec.VolumeClaimTemplates).To(BeEmpty())
	})

	It("stay on emptyDirs where the namespace allows no claim", func() {
		useDefaultStorageClass()
		Expect(cluster.Create(ctx, &corev1.LimitRange{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "small"},
			Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
				Type: corev1.LimitTypePersistentVolumeClaim,
				Max:  corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Mi")},
			}}},
		})).To(Succeed())
		f.create("{}")
		Expect(f.await(v1beta1.Protected, v1beta1.ReasonClaimRefused)).To(ContainSubstring("maximum storage usage"))
	})

	It("keep the selector and emptyDirs of an earlier release, but not its withdrawn images", func() {
		useDefaultStorageClass()
		f.controller.Stop()
		f.create("{exporter: {enabled: true}}")
		earlier := build.Cluster{RedisCluster: f.RedisCluster, LegacySelector: true}
		set := earlier.Members(build.Images{
			Redis: "redis:8.0.3", Exporter: "quay.io/oliver006/redis_exporter:v1.74.0", Agent: "agent",
		}, 3)
		owner.Set(f.RedisCluster, v1beta1.GroupVersion.WithKind("RedisCluster"), set)
		Expect(cluster.Create(ctx, set)).To(Succeed())
		f.controller.Start()
		f.await(v1beta1.Protected, v1beta1.ReasonNoVolumes)
		Expect(f.members().Spec.Template.Spec.Containers).To(HaveExactElements(
			HaveField("Image", children.RedisImage), HaveField("Image", children.ExporterImage)))

		By("losing both StatefulSets")
		f.controller.Stop()
		Expect(cluster.DeleteAllOf(ctx, set, client.InNamespace(namespace))).To(Succeed())
		f.controller.Start()
		Expect(f.members().Spec.VolumeClaimTemplates).To(BeEmpty())
		Expect(f.members().Spec.Selector).To(Equal(set.Spec.Selector))
		Expect(f.sentinels().Spec.Template.Labels).To(HaveKeyWithValue(labels.Name, "shop"))
		Expect(kittest.Fetch[corev1.Service](ctx, cluster, namespace, "redis-master-shop").Spec.Selector).To(
			HaveKeyWithValue(labels.Name, "shop"))
	})

	It("lose a claim that never bound, when a new resource corrects its class and size", func() {
		const spec = "{storage: {persistentVolumeClaim: {spec: {accessModes: [ReadWriteOnce], "
		f.create(spec + "storageClassName: fsat, resources: {requests: {storage: 1Pi}}}}}}")
		pending := f.claim("redis-cluster-shop-0", corev1.ClaimPending)
		bound := f.claim("redis-cluster-shop-1", corev1.ClaimBound)
		old := f.members()
		Expect(cluster.Delete(ctx, f.RedisCluster)).To(Succeed())
		f.create(spec + "storageClassName: fast, resources: {requests: {storage: 1Gi}}}}}}")
		// The garbage collector's part.
		for _, child := range []client.Object{&corev1.Secret{}, &corev1.Service{}, &appsv1.StatefulSet{}} {
			Expect(cluster.DeleteAllOf(ctx, child, client.InNamespace(namespace))).To(Succeed())
		}
		Expect(f.members().UID).NotTo(Equal(old.UID))

		deleted := func(claim *corev1.PersistentVolumeClaim) (bool, error) {
			err := kittest.Reload(ctx, cluster, claim)
			return claim.DeletionTimestamp != nil, err
		}
		Eventually(deleted).WithArguments(pending).Should(BeTrue())
		Consistently(deleted, time.Second).WithArguments(bound).Should(BeFalse())
	})

	It("follow the rest of a spec whose shutdown script is missing", func() {
		f.create("{}")
		f.members()
		f.edit(func() {
			f.Spec.ShutdownConfigMap = "misspelt"
			f.Spec.PodAnnotations = map[string]string{"team": "shop"}
		})
		f.await(common.Stalled, "ShutdownScriptMissing")
		template := f.members().Spec.Template
		Expect(template.Annotations).To(HaveKey("team"))
		Expect(build.ShutdownConfigMap(template.Spec)).To(BeEmpty())
	})

	It("include alerts, but no PodMonitor, without an exporter", func() {
		f.create("{}")
		f.await(common.Monitored, "Applied")
		rules := kittest.Fetch[monitoringv1.PrometheusRule](ctx, cluster, namespace, "redis-cluster-shop")
		Expect(rules.Spec.Groups[0].Rules).To(ContainElement(HaveField("Alert", "RedisNoMaster")))
		var monitors monitoringv1.PodMonitorList
		Expect(cluster.List(ctx, &monitors, client.InNamespace(namespace))).To(Succeed())
		Expect(monitors.Items).To(BeEmpty())
	})

	It("include pods that outlast their StatefulSet, and pass to the next one if they are terminating", func() {
		f.create("{}")
		set := f.members()
		template := set.Spec.Template.DeepCopy()
		template.OwnerReferences = []metav1.OwnerReference{
			*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet")),
		}
		template.Finalizers = []string{"test.flotilla.dev/still-running"}
		pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		pod.Namespace = namespace
		pod.Name = set.Name + "-0"
		Expect(cluster.Create(ctx, pod)).To(Succeed())
		owners := Eventually(ownersOf).WithArguments(pod)
		owners.Should(ConsistOf(HaveField("UID", set.UID), HaveField("UID", f.UID)))

		Expect(cluster.Delete(ctx, pod)).To(Succeed())
		Expect(cluster.Delete(ctx, set, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		owners.Should(ConsistOf(HaveField("UID", f.UID)))

		// The garbage collector's part, once nothing blocks it.
		kittest.Edit(ctx, cluster, set, func() { set.Finalizers = nil })
		owners.Should(ConsistOf(HaveField("UID", f.members().UID), HaveField("UID", f.UID)))
	})
})

var _ = Describe("A member of a new cluster that has not started", func() {
	DescribeTable("is known to hold nothing",
		func(want bool, change func(*corev1.PersistentVolumeClaim)) {
			p := &clusterPass{cluster: build.Cluster{RedisCluster: &v1beta1.RedisCluster{}}}
			p.cluster.CreationTimestamp = metav1.Now()
			claim := &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound}}
			claim.CreationTimestamp = p.cluster.CreationTimestamp
			claim.Annotations = map[string]string{provisionerAnnotation: "test"}
			change(claim)
			Expect(p.isKnownEmpty(claim)).To(Equal(want))
		},
		Entry("with a new volume", true, func(*corev1.PersistentVolumeClaim) {}),
		Entry("with an old claim that never bound", true, func(claim *corev1.PersistentVolumeClaim) {
			claim.CreationTimestamp.Time = time.Now().Add(-time.Hour)
			claim.Status.Phase = corev1.ClaimPending
		}),
		Entry("not with a claim that was kept", false, func(claim *corev1.PersistentVolumeClaim) {
			claim.CreationTimestamp.Time = time.Now().Add(-time.Hour)
		}),
		Entry("not with a volume that existed", false, func(claim *corev1.PersistentVolumeClaim) {
			claim.Annotations = nil
		}),
		Entry("not with a snapshot to restore", false, func(claim *corev1.PersistentVolumeClaim) {
			claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "VolumeSnapshot", Name: "monday"}
		}),
	)
})
