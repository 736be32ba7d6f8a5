package sentinel

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

const generated = "../../../../deploy/redis-controller/chart/generated/"

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	namespace string
)

var _ = BeforeSuite(func() {
	scheme, err := App(&children.Images{}).Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generated+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

func submit(name, spec string) error {
	return cluster.Submit(ctx, v1beta1.GroupVersion.WithKind("RedisCluster"), namespace, name, spec)
}

// fixture is a resource named shop, and its controller.
type fixture struct {
	*v1beta1.RedisCluster
	controller *kittest.Controller
}

func newFixture() *fixture {
	GinkgoHelper()
	return &fixture{controller: cluster.Run(ctx, App(&children.Images{}), namespace, generated+"role.yaml")}
}

func (f *fixture) create(spec string) {
	GinkgoHelper()
	Expect(submit("shop", spec)).To(Succeed())
	f.RedisCluster = kittest.Fetch[v1beta1.RedisCluster](ctx, cluster, namespace, "shop")
}

func (f *fixture) edit(change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, f.RedisCluster, change)
}

func (f *fixture) await(condition, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, cluster, f.RedisCluster, condition, reason).Message
}

func (f *fixture) status() v1beta1.RedisClusterStatus {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, cluster, f.RedisCluster)).To(Succeed())
	return f.Status
}

func (f *fixture) members() *appsv1.StatefulSet {
	GinkgoHelper()
	return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "redis-cluster-shop")
}

func (f *fixture) sentinels() *appsv1.StatefulSet {
	GinkgoHelper()
	return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "redis-sentinel-shop")
}

func (f *fixture) secret() *corev1.Secret {
	GinkgoHelper()
	return kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "redis-settings-shop")
}

func (f *fixture) agentSettings() protocol.Settings {
	GinkgoHelper()
	settings, _, err := protocol.Decode(f.secret().Data[protocol.SettingsFile])
	Expect(err).NotTo(HaveOccurred())
	return settings
}

// claim makes a member's claim, as the StatefulSet would.
func (f *fixture) claim(member string, phase corev1.PersistentVolumeClaimPhase) *corev1.PersistentVolumeClaim {
	GinkgoHelper()
	claim := f.members().Spec.VolumeClaimTemplates[0].DeepCopy()
	claim.Namespace = namespace
	claim.Name += "-" + member
	Expect(cluster.Create(ctx, claim)).To(Succeed())
	before := claim.DeepCopy()
	claim.Status.Phase = phase
	Expect(cluster.Status().Patch(ctx, claim, client.MergeFrom(before))).To(Succeed())
	return claim
}

func ownersOf(object client.Object) ([]metav1.OwnerReference, error) {
	err := kittest.Reload(ctx, cluster, object)
	return object.GetOwnerReferences(), err
}

// useDefaultStorageClass adds one that cannot expand, and waits until admission knows of it.
func useDefaultStorageClass() {
	GinkgoHelper()
	class := &storagev1.StorageClass{Provisioner: "test", ObjectMeta: metav1.ObjectMeta{
		Name: namespace, Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
	}}
	given := func() (*string, error) {
		claim := children.DefaultClaim(labels.Identity{Parent: class}, resource.MustParse("1Gi"))
		claim.ObjectMeta = metav1.ObjectMeta{Namespace: "default", Name: "trial"}
		err := cluster.Create(ctx, claim, client.DryRunAll)
		return claim.Spec.StorageClassName, err
	}
	Expect(cluster.Create(ctx, class)).To(Succeed())
	DeferCleanup(func() {
		Expect(cluster.Delete(ctx, class)).To(Succeed())
		Eventually(given).Should(BeNil())
	})
	Eventually(given).ShouldNot(BeNil())
}
