package controller_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/controller"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// The specs run the controller against a real API server, with real memcached processes in place of
// the pods. They play the parts of the StatefulSet controller and of mcrouter-controller themselves.

const (
	generatedDir = "../../../../deploy/memcached-controller/chart/generated/"
	roleFile     = generatedDir + "role.yaml"
	routerCRDDir = "../../../../deploy/mcrouter-controller/chart/generated/crds"

	// childName is the name of the children of the cache under test.
	childName = "memcached-carts"
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster
)

// These are reset for each spec.
var (
	namespace string
	// cache is the resource under test. A spec fills in its spec, and then creates it.
	cache *v1alpha1.Memcached
	// running is the controller that startController started.
	running *kittest.Controller
	// shardAddresses are the addresses of the servers that addShards started, by position.
	shardAddresses []string
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "controller")
}

var _ = BeforeSuite(func() {
	scheme, err := controller.App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generatedDir+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() {
	namespace = kittest.Namespace(ctx, cluster)
	cache = &v1alpha1.Memcached{ObjectMeta: objectMeta("carts")}
	running = nil
	shardAddresses = nil
})

func objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}
