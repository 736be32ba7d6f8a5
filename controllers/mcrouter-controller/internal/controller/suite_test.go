package controller

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	generatedDir = "../../../../deploy/mcrouter-controller/chart/generated/"
	// childName is the name of the children of the fixture's Mcrouter.
	childName = "mcrouter-edge"
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster
	// namespace is new for each spec.
	namespace string
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "controller")
}

var _ = BeforeSuite(func() {
	scheme, err := App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, generatedDir+"crds", kittest.Tool("monitoring-crds"))
})

var _ = BeforeEach(func() {
	namespace = kittest.Namespace(ctx, cluster)
})

// fixture is a running controller, and an Mcrouter that a spec can change before it creates it.
type fixture struct {
	controller *kittest.Controller
	router     *v1alpha1.Mcrouter
	// backendAddress is the only server of the router's pool. Nothing listens there until a spec starts a server.
	backendAddress string
}

func newFixture() *fixture {
	f := &fixture{
		controller:     cluster.Run(ctx, newApp(kittest.AddressOf), namespace, generatedDir+"role.yaml"),
		backendAddress: kittest.FreeAddress(),
		router: &v1alpha1.Mcrouter{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "edge"},
			Spec:       v1alpha1.McrouterSpec{Route: "PoolRoute|a"},
		},
	}
	f.router.Spec.Pools = poolOf(f.backendAddress)
	return f
}

// poolOf returns spec.pools with servers as pool a.
func poolOf(servers ...string) map[string]v1alpha1.Pool {
	return map[string]v1alpha1.Pool{"a": {Servers: servers}}
}

func (f *fixture) create() {
	GinkgoHelper()
	Expect(cluster.Create(ctx, f.router)).To(Succeed())
}

func (f *fixture) editSpec(change func(*v1alpha1.McrouterSpec)) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, f.router, func() { change(&f.router.Spec) })
}

// await waits until a condition has that reason, reloads f.router, and returns the condition's message.
func (f *fixture) await(conditionType, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, cluster, f.router, conditionType, reason).Message
}

// routerProcess is a real proxy that stands in for the container of a pod.
type routerProcess struct {
	address string
	dir     string
}

// startProcess runs a proxy on the files that the ConfigMap has at the moment.
func (f *fixture) startProcess() routerProcess {
	GinkgoHelper()
	process := routerProcess{address: kittest.FreeAddress(), dir: GinkgoT().TempDir()}
	process.refreshFiles()

	args := engine.For(v1alpha1.EngineMemcachedProxy, &f.router.Spec).Process(process.dir).Args
	server := kittest.StartMemcached(process.address, args...)
	DeferCleanup(server.Kill)
	return process
}

// refreshFiles copies the ConfigMap to the process's directory, as the kubelet would.
func (p routerProcess) refreshFiles() {
	GinkgoHelper()
	kittest.WriteFiles(p.dir, getFiles())
}

// startPod runs a proxy, and creates a Ready pod for it.
func (f *fixture) startPod(name string) routerProcess {
	GinkgoHelper()
	process := f.startProcess()
	createPod(name, process.address)
	return process
}

// createPod creates a Ready pod from the Deployment's template. The controller connects to it at address.
func createPod(name, address string) *corev1.Pod {
	GinkgoHelper()
	return cluster.RunPod(ctx, namespace, name, getDeployment().Spec.Template, address)
}

// finishRollout sets the Deployment's status as if all its pods were updated and available.
func finishRollout() {
	GinkgoHelper()
	cluster.RollOut(ctx, getDeployment())
}

func getDeployment() *appsv1.Deployment {
	GinkgoHelper()
	return kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, childName)
}

func getRouterImage() string {
	GinkgoHelper()
	return getDeployment().Spec.Template.Spec.Containers[0].Image
}

// getFiles returns the content of the ConfigMap.
func getFiles() map[string]string {
	GinkgoHelper()
	return kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, childName).Data
}

func getPod(name string) *corev1.Pod {
	GinkgoHelper()
	return kittest.Fetch[corev1.Pod](ctx, cluster, namespace, name)
}
