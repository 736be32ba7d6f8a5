package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// removeController removes a cache controller and its CRD from the cluster until the end of the spec.
func removeController(controller harness.Controller) {
	GinkgoHelper()
	DeferCleanup(func() {
		controller.Install()
		example := harness.Root + "deploy/" + controller.Release() + "/examples/basic.yaml"
		harness.KubectlIn("default", "apply", "--filename", example)
	})

	controller.Uninstall()
	harness.Kubectl("delete", "crd", string(controller)+"s.infrastructure.vexxhost.cloud")
}

// removeMonitoringCRDs removes those CRDs from the cluster, until install is called or the spec ends.
func removeMonitoringCRDs() (install func()) {
	GinkgoHelper()
	crds := kittest.Tool("monitoring-crds") + "/"
	install = func() { harness.Kubectl("apply", "--server-side", "--force-conflicts", "--filename", crds) }

	DeferCleanup(func() {
		install()
		harness.Kubectl("wait", "--for=condition=Established", "--filename", crds)

		// The charts' monitors were deleted with the CRDs, and only Helm brings those back.
		releases := harness.MustRun("helm", "list", "--namespace", harness.System, "--short")
		for release := range strings.FieldsSeq(releases) {
			harness.Controller(strings.TrimSuffix(release, "-controller")).Install()
		}
	})

	harness.Kubectl("delete", "--filename", crds)
	return install
}

// expectSharedObjectsRestored checks, after the spec's own cleanup, that the charts' monitors and the examples
// are back. Deleting a CRD deletes them, and other specs read them.
func expectSharedObjectsRestored() {
	GinkgoHelper()
	sharedObjects := func() []string {
		monitors := harness.KubectlIn(harness.System, "get", "podmonitors,prometheusrules", "--output", "name")
		return append(cacheChildren("default"), strings.Fields(monitors)...)
	}

	before := sharedObjects()
	DeferCleanup(func() {
		Eventually(sharedObjects).Should(ContainElements(before))
		harness.KubectlIn("default", "wait", "--for=condition=Ready", "--timeout=3m", "--all", "mcrouters,memcacheds")
	})
}

// Serial, because it removes controllers and CRDs.
var _ = Describe("Each cache controller", Serial, harness.Needs(memcached, mcrouter), func() {
	var box harness.Sandbox
	BeforeEach(func() {
		expectSharedObjectsRestored()
		box = harness.NewSandbox()
	})

	It("runs shards without mcrouter-controller, and adds the router when it arrives", func() {
		removeController(mcrouter)
		memcached.Restart()

		routed := box.Cache("routed")
		harness.Create(routed)
		plain := box.Cache("plain")
		plain.Spec.Router.Enabled = new(false)
		harness.CreateReady(plain)

		Expect(box.Memcached(plain.Status.Servers[0]).Set("key")).To(Equal("STORED"))
		message := harness.Await(routed, common.Stalled, "RouterNotInstalled")
		Expect(message).To(ContainSubstring("install mcrouter-controller"))

		mcrouter.Install()
		harness.AwaitReady(routed)
		Expect(box.Memcached(routed.Status.Endpoint).Set("key")).To(Equal("STORED"))
	})

	It("routes without memcached-controller, and reaches its shards when it arrives", harness.Slow, func() {
		removeController(memcached)
		mcrouter.Restart()

		box.RunMemcached("own")
		own := box.Router("own", "own:11211")
		harness.CreateReady(own)
		early := box.Router("early", "memcached-late-0.memcached-late:11211")
		harness.CreateReady(early)
		Eventually(box.Memcached(own.Status.Endpoint).Set).WithArguments("key").Should(Equal("STORED"))

		memcached.Install()
		harness.CreateReady(box.Cache("late"))
		Eventually(box.Memcached(early.Status.Endpoint).Set).WithArguments("key").Should(Equal("STORED"))
	})

	It("works without the monitoring CRDs, and adds monitors when they arrive", harness.Slow, func() {
		installCRDs := removeMonitoringCRDs()
		// One controller sees them go, and the other starts without them.
		mcrouter.Restart()

		cache := box.Cache("carts")
		harness.CreateReady(cache)
		harness.Await(cache, common.Monitored, "CRDsMissing")
		Expect(box.Memcached(cache.Status.Endpoint).Set("key")).To(Equal("STORED"))

		installCRDs()
		harness.Await(cache, common.Monitored, "Applied")
		Eventually(cacheChildren).WithArguments(box.Namespace).Should(ContainElements(
			"podmonitor.monitoring.coreos.com/memcached-carts",
			"prometheusrule.monitoring.coreos.com/memcached-carts",
			"podmonitor.monitoring.coreos.com/mcrouter-memcached-carts",
			"prometheusrule.monitoring.coreos.com/mcrouter-memcached-carts",
		))
	})
})
