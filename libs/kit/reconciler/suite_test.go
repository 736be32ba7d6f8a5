package reconciler_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reconciler")
}

var _ = BeforeSuite(func() {
	scheme, err := testApp.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, "../../../deploy/mcrouter-controller/chart/generated/crds")
})

// startController runs the controller of testapp_test.go until the end of the spec.
func startController(namespace string) *kittest.Controller {
	GinkgoHelper()
	return cluster.Run(ctx, testApp, namespace, "testdata/role.yaml")
}

// newResource returns a resource for that controller.
func newResource(namespace, name, route string, pools ...string) *v1alpha1.Mcrouter {
	resource := &v1alpha1.Mcrouter{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.McrouterSpec{Route: route, Pools: map[string]v1alpha1.Pool{}},
	}
	for _, pool := range pools {
		resource.Spec.Pools[pool] = v1alpha1.Pool{Servers: []string{"host:1"}}
	}
	return resource
}

func createResource(namespace, name, route string, pools ...string) *v1alpha1.Mcrouter {
	GinkgoHelper()
	resource := newResource(namespace, name, route, pools...)
	Expect(cluster.Create(ctx, resource)).To(Succeed())
	return resource
}

// replaceDuringPass deletes resource and creates replacement while a pass over resource is running.
// No pass therefore finds that the name is unused.
func replaceDuringPass(resource, replacement *v1alpha1.Mcrouter) {
	GinkgoHelper()
	before := passesAwaitingReplacement.Load()
	kittest.Edit(ctx, cluster, resource, func() { resource.Spec.Route = routeAwaitReplacement })
	Eventually(passesAwaitingReplacement.Load).Should(BeNumerically(">", before))

	kittest.Edit(ctx, cluster, resource, func() { resource.Finalizers = nil })
	Expect(cluster.Delete(ctx, resource)).To(Succeed())
	Expect(cluster.Create(ctx, replacement)).To(Succeed())
}
