package apply_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// predecessor is the field manager whose fields the applier takes over.
const predecessor = "old-operator"

var (
	ctx     = context.Background()
	cluster *kittest.Cluster
	applier apply.Applier
	// writes records the applier's writes, and not those of the specs.
	writes kittest.Writes
	// namespace is different for each spec.
	namespace string
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "apply")
}

var _ = BeforeSuite(func() {
	scheme, err := app.App{AddToScheme: v1alpha1.AddToScheme}.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme,
		"testdata",
		kittest.Tool("monitoring-crds"),
		"../../../deploy/mcrouter-controller/chart/generated/crds",
		"../../../deploy/memcached-controller/chart/generated/crds",
		"../../../deploy/openstack-controller/chart/generated/crds/rabbitmqs.yaml",
	)

	recorded, err := client.New(writes.Watch(cluster.Config), client.Options{Scheme: scheme})
	Expect(err).NotTo(HaveOccurred())
	applier = apply.Applier{
		Client:       recorded,
		Reader:       recorded,
		Predecessors: []string{predecessor},
		Memo:         &apply.Memo{},
	}
})

var _ = BeforeEach(func() {
	namespace = kittest.Namespace(ctx, cluster)
})
