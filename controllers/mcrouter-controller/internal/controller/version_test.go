package controller

import (
	"bufio"
	"io"
	"net"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// posing returns an address that answers as the proxy at address does, but for its version.
func posing(address string, version *atomic.Value) string {
	GinkgoHelper()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	answer := func(conn net.Conn) {
		defer conn.Close()
		command, _ := bufio.NewReader(conn).ReadString('\n')
		reply, _ := memcached.Query(ctx, address, strings.TrimSpace(command))
		if claimed, ok := version.Load().(string); ok && command == "version\r\n" {
			reply = []string{"VERSION " + claimed}
		}
		_, _ = io.WriteString(conn, strings.Join(append(reply, "END\r\n"), "\r\n"))
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go answer(conn)
		}
	}()
	return listener.Addr().String()
}

var _ = Describe("A memcached with a known fault", func() {
	var (
		running *kittest.Controller
		router  *v1alpha1.Mcrouter
		version *atomic.Value
	)
	routers := func() *appsv1.Deployment { return kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, child) }
	image := func() string { return routers().Spec.Template.Spec.Containers[0].Image }
	files := func() map[string]string { return kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, child).Data }
	await := func(condition, reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, router, condition, reason).Message
	}
	runRouter := func() {
		GinkgoHelper()
		dir := GinkgoT().TempDir()
		kittest.WriteFiles(dir, files())
		server := kittest.StartMemcached(kittest.FreeAddress(), engine.For("", &router.Spec).Process(dir).Args...)
		DeferCleanup(server.Kill)
		cluster.RunPod(ctx, namespace, "only", routers().Spec.Template, posing(server.Address, version))
		cluster.RollOut(ctx, routers())
	}

	BeforeEach(func() {
		running = cluster.Run(ctx, newApp(kittest.AddressOf), namespace, generated+"role.yaml")
		version = &atomic.Value{}
		router = &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "edge"}}
		router.Spec.Route, router.Spec.Replicas = "NullRoute", new(int32(1))
	})

	It("is refused by its tag, and routers that run keep their image and follow the rest of the spec", func() {
		router.Spec.Image = "memcached:1.6.38"
		Expect(cluster.Create(ctx, router)).To(Succeed())
		Expect(await(common.Stalled, faultyProxy)).To(And(ContainSubstring("1.6.38"), ContainSubstring("1.6.40 or later")))
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: child}, &appsv1.Deployment{})).NotTo(Succeed())

		kittest.Edit(ctx, cluster, router, func() { router.Spec.Image = "memcached:1.6.44" })
		await(common.Reconciling, "RoutersNotReady")
		kittest.Edit(ctx, cluster, router, func() { router.Spec.Image, router.Spec.Route = "memcached:1.6.38", "ErrorRoute" })
		await(common.Stalled, faultyProxy)
		Expect(image()).To(Equal("memcached:1.6.44"))
		Expect(files()["routes.lua"]).To(ContainSubstring("ErrorRoute"))
	})

	It("is refused by its own word where the tag says nothing", func() {
		version.Store("1.6.38")
		Expect(cluster.Create(ctx, router)).To(Succeed())
		runRouter()
		Expect(await(common.Stalled, faultyProxy)).To(ContainSubstring("1.6.38"))
		running.ExpectNoWrites()
		await(common.Stalled, faultyProxy)

		version.Store("1.6.40")
		await(common.Ready, "Ready")
		Expect(router.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.VersionSupported)))
	})

	It("stays Ready, and says so, in routers that served with it under an earlier release", func() {
		Expect(cluster.Create(ctx, router)).To(Succeed())
		runRouter()
		await(common.Ready, "Ready")
		running.Stop()
		version.Store("1.6.38")
		deployment := routers()
		kittest.Edit(ctx, cluster, deployment, func() { deployment.Spec.Template.Spec.Containers[0].Image = "memcached:1.6.38" })
		kittest.Edit(ctx, cluster, router, func() { router.Spec.Image = "memcached:1.6.38" })
		router.Status.ProxyVersion = ""
		Expect(cluster.Status().Update(ctx, router)).To(Succeed())

		running.Start()
		Expect(await(v1alpha1.VersionSupported, faultyProxy)).To(ContainSubstring("1.6.38"))
		cluster.RollOut(ctx, routers())
		await(common.Ready, "Ready")
		Expect(image()).To(Equal("memcached:1.6.38"))
	})
})
