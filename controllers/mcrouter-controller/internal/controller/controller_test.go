package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var _ = Describe("An Mcrouter", func() {
	var f *fixture
	BeforeEach(func() { f = newFixture() })

	It("is Ready only when every router has loaded the current configuration", func() {
		kittest.StartMemcached(f.backendAddress)
		f.create()
		f.await(common.Reconciling, "RoutersNotReady")

		first := f.startPod("first")
		second := f.startPod("second")
		finishRollout()
		f.await(common.Ready, "Ready")
		f.controller.ExpectNoWrites()
		oldDigest := f.router.Status.ConfigDigest
		generation := getDeployment().Generation

		By("adding a server")
		added := kittest.StartMemcached(kittest.FreeAddress())
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Pools = poolOf(f.backendAddress, added.Address) })
		f.await(common.Reconciling, "LoadingConfiguration")
		Expect(getPod("first").Annotations).To(HaveKey("flotilla.dev/refresh"))

		By("giving the new files to one of the two routers")
		first.refreshFiles()
		f.await(v1alpha1.BackendsReachable, "Reachable")
		f.await(common.Reconciling, "LoadingConfiguration")
		Expect(f.router.Status.ConfigDigest).To(Equal(oldDigest))

		By("giving them to the other")
		second.refreshFiles()
		message := f.await(common.Ready, "Ready")
		Expect(message).To(Equal("2 of 2 routers serve configuration " + f.router.Status.ConfigDigest))
		Expect(f.router.Status.ConfigDigest).NotTo(Equal(oldDigest))
		Expect(getDeployment().Generation).To(Equal(generation), "a change of pools must restart nothing")
	})

	It("names the servers that are down, and notices without an event when they are back", func() {
		otherAddress := kittest.FreeAddress()
		f.router.Spec.Pools = poolOf(f.backendAddress, otherAddress)
		f.router.Spec.Replicas = new(int32(1))
		f.create()
		f.startPod("only")
		finishRollout()

		message := f.await(v1alpha1.BackendsReachable, "AllDown")
		Expect(message).To(ContainSubstring(f.backendAddress))
		Expect(message).To(ContainSubstring(otherAddress))
		f.controller.ExpectNoWrites()

		kittest.StartMemcached(f.backendAddress)
		Expect(f.await(v1alpha1.BackendsReachable, "SomeDown")).To(HaveSuffix(": " + otherAddress))

		kittest.StartMemcached(otherAddress)
		f.await(v1alpha1.BackendsReachable, "Reachable")
		f.await(common.Ready, "Ready")
	})

	DescribeTable("stalls on a bad route, and keeps the last good configuration",
		func(shorthand, reason, message string) {
			f.create()
			goodFiles := getFiles()

			f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Route = shorthand })
			Expect(f.await(common.Stalled, reason)).To(ContainSubstring(message))
			Expect(getFiles()).To(Equal(goodFiles))
		},
		Entry(nil, "LoggingRoute|Pool|a", "NotSupported", "cannot honour LoggingRoute"),
		Entry(nil, "ReplicatedRoute|a", "InvalidSpec", "only a Memcached in mode Replicated"),
		Entry(nil, "PolRoute|a", "InvalidSpec", `"PolRoute" is not a route type`),
	)

	It("serves spec.config, gives the line of an error in it, and says if memcached is too old for it", func() {
		f.router.Spec = v1alpha1.McrouterSpec{
			Config: `{"route": {"type": "WarmUpRoute", "cold": "NullRoute", "warm": "NullRoute"}, } // comment`,
		}
		f.router.Spec.Replicas = new(int32(1))
		f.create()
		process := f.startPod("only")
		finishRollout()
		f.await(common.Ready, "Ready")

		reply, err := memcached.Query(ctx, process.address, "version")
		Expect(err).NotTo(HaveOccurred())
		if engine.VersionOfReply(reply).IsExact() {
			f.await(v1alpha1.RouteExact, "Exact")
		} else {
			f.await(v1alpha1.RouteExact, "OldProxy")
		}

		By("making a mistake in the configuration")
		goodFiles := getFiles()
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Config = "{\n  \"route\": \"PoolRoute|b\"\n}" })
		message := f.await(common.Stalled, "InvalidSpec")
		Expect(message).To(Equal(`spec.config, line 2, column 12: route: pool "b" is not in pools`))
		Expect(getFiles()).To(Equal(goodFiles))

		By("changing to a route that works the same on every version")
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Config = `{"route": "NullRoute"}` })
		f.await(common.Reconciling, "LoadingConfiguration")
		process.refreshFiles()
		f.await(common.Ready, "Ready")
		Expect(f.router.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.RouteExact)))
	})

	It("is not Ready while a terminating router serves an earlier configuration", func() {
		kittest.StartMemcached(f.backendAddress)
		f.router.Spec.Replicas = new(int32(1))
		f.create()
		f.startPod("old")
		oldPod := getPod("old")
		kittest.Edit(ctx, cluster, oldPod, func() { oldPod.Finalizers = []string{"test.flotilla.dev/drain"} })
		Expect(cluster.Delete(ctx, oldPod)).To(Succeed())

		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Pools = poolOf(f.backendAddress, f.backendAddress) })
		f.await(common.Reconciling, "RoutersNotReady")
		f.startPod("new")
		finishRollout()
		Expect(f.await(common.Reconciling, "LoadingConfiguration")).To(HavePrefix("pod old"))

		kittest.Edit(ctx, cluster, oldPod, func() { oldPod.Finalizers = nil })
		f.await(common.Ready, "Ready")
	})

	It("has its own PodMonitor, beside another Mcrouter in the namespace", func() {
		second := f.router.DeepCopy()
		second.Name = "second"

		for _, router := range []*v1alpha1.Mcrouter{f.router, second} {
			Expect(cluster.Create(ctx, router)).To(Succeed())
			monitor := kittest.Fetch[monitoringv1.PodMonitor](ctx, cluster, namespace, "mcrouter-"+router.Name)
			Expect(monitor.Spec.Selector.MatchLabels).To(HaveKeyWithValue("app.kubernetes.io/instance", router.Name))
		}
	})
})
