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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// versionFaker relays the controller's queries to a real proxy, and can answer with another version.
type versionFaker struct {
	// version is nil to pass on the real one.
	version atomic.Pointer[string]
}

func (v *versionFaker) setVersion(version string) {
	v.version.Store(&version)
}

// relayTo starts relaying, and returns the address to use in place of the proxy's.
func (v *versionFaker) relayTo(proxyAddress string) string {
	GinkgoHelper()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)

	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go v.answer(conn, proxyAddress)
		}
	}()
	return listener.Addr().String()
}

func (v *versionFaker) answer(conn net.Conn, proxyAddress string) {
	defer conn.Close()
	commands := bufio.NewScanner(conn)
	for commands.Scan() {
		reply, _ := memcached.Query(ctx, proxyAddress, commands.Text())
		if version := v.version.Load(); version != nil && commands.Text() == "version" {
			reply = []string{"VERSION " + *version}
		}
		if strings.HasPrefix(commands.Text(), "stats") {
			reply = append(reply, "END")
		}
		_, _ = io.WriteString(conn, strings.Join(reply, "\r\n")+"\r\n")
	}
}

var _ = Describe("A memcached that is too old", func() {
	const oldImage = "memcached:1.6.38"

	var (
		f     *fixture
		faker *versionFaker
	)
	BeforeEach(func() {
		f = newFixture()
		f.router.Spec = v1alpha1.McrouterSpec{Route: "NullRoute"}
		f.router.Spec.Replicas = new(int32(1))
		faker = &versionFaker{}
	})

	startRouter := func() {
		GinkgoHelper()
		process := f.startProcess()
		createPod("only", faker.relayTo(process.address))
		finishRollout()
	}

	It("is refused by its tag, while existing routers keep their image and follow the rest of the spec", func() {
		f.router.Spec.Image = oldImage
		f.create()
		message := f.await(common.Stalled, "FaultyProxy")
		Expect(message).To(And(ContainSubstring("1.6.38"), ContainSubstring("1.6.40 or later")))
		key := client.ObjectKey{Namespace: namespace, Name: childName}
		Expect(cluster.Get(ctx, key, &appsv1.Deployment{})).NotTo(Succeed())

		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Image = "memcached:1.6.44" })
		f.await(common.Reconciling, "RoutersNotReady")

		f.editSpec(func(spec *v1alpha1.McrouterSpec) {
			spec.Image = oldImage
			spec.Route = "ErrorRoute"
		})
		f.await(common.Stalled, "FaultyProxy")
		Expect(getRouterImage()).To(Equal("memcached:1.6.44"))
		Expect(getFiles()["routes.lua"]).To(ContainSubstring("ErrorRoute"))
	})

	It("is refused by the version that it reports, if its tag does not show that", func() {
		faker.setVersion("1.6.38")
		f.create()
		startRouter()
		Expect(f.await(common.Stalled, "FaultyProxy")).To(ContainSubstring("1.6.38"))
		f.controller.ExpectNoWrites()
		f.await(common.Stalled, "FaultyProxy")

		faker.setVersion("1.6.40")
		f.await(common.Ready, "Ready")
		Expect(f.router.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.VersionSupported)))
	})

	It("stays Ready, with a condition, in routers that served with it under an earlier release", func() {
		f.create()
		startRouter()
		f.await(common.Ready, "Ready")

		By("leaving the objects as a release that did not check the version would")
		f.controller.Stop()
		faker.setVersion("1.6.38")
		deployment := getDeployment()
		kittest.Edit(ctx, cluster, deployment, func() { deployment.Spec.Template.Spec.Containers[0].Image = oldImage })
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Image = oldImage })
		f.router.Status.ProxyVersion = ""
		Expect(cluster.Status().Update(ctx, f.router)).To(Succeed())

		f.controller.Start()
		Expect(f.await(v1alpha1.VersionSupported, "FaultyProxy")).To(ContainSubstring("1.6.38"))
		finishRollout()
		f.await(common.Ready, "Ready")
		Expect(getRouterImage()).To(Equal(oldImage))
	})
})
