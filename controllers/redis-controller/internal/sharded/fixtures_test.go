package sharded

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const generated = "../../../../deploy/redis-controller/chart/generated/"

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	namespace string
)

func newApp() app.App {
	var images children.Images
	return AddTo(sentinel.App(&images), &images)
}

var _ = BeforeSuite(func() {
	scheme, err := newApp().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generated+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

func submit(name, spec string) error {
	return cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("DistributedRedisCluster"), namespace, name, spec)
}

// fixture is a resource named shop, and its controller.
type fixture struct {
	*v1alpha1.DistributedRedisCluster
	controller *kittest.Controller
}

func newFixture() *fixture {
	GinkgoHelper()
	return &fixture{controller: cluster.Run(ctx, newApp(), namespace, generated+"role.yaml")}
}

func (f *fixture) create(spec string) {
	GinkgoHelper()
	Expect(submit("shop", spec)).To(Succeed())
	f.DistributedRedisCluster = kittest.Fetch[v1alpha1.DistributedRedisCluster](ctx, cluster, namespace, "shop")
}

func (f *fixture) edit(change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, f.DistributedRedisCluster, change)
}

func (f *fixture) await(condition, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, cluster, f.DistributedRedisCluster, condition, reason).Message
}

func (f *fixture) shard(number int) *appsv1.StatefulSet {
	GinkgoHelper()
	return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, fmt.Sprint("drc-shop-", number))
}

func (f *fixture) agentSettings() protocol.Settings {
	GinkgoHelper()
	secret := kittest.Fetch[corev1.Secret](ctx, cluster, namespace, "drc-settings-shop")
	settings, _, err := protocol.Decode(secret.Data[protocol.SettingsFile])
	Expect(err).NotTo(HaveOccurred())
	return settings
}
