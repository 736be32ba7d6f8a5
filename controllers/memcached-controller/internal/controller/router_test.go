package controller_test

import (
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// setRouterConditions replaces a router's conditions. The message of each is "about <type>".
func setRouterConditions(router *v1alpha1.Mcrouter, statusByType map[string]metav1.ConditionStatus) {
	GinkgoHelper()
	router.Status.ObservedGeneration = router.Generation
	router.Status.Features = currentRouterStatus().Features
	router.Status.Conditions = nil
	for conditionType, status := range statusByType {
		router.Status.Conditions = append(router.Status.Conditions, metav1.Condition{
			Type:               conditionType,
			Status:             status,
			Reason:             "Test",
			Message:            "about " + conditionType,
			LastTransitionTime: metav1.Now(),
		})
	}
	Expect(cluster.Status().Update(ctx, router)).To(Succeed())
}

// writeRouterCRDWithoutTLS returns a directory with an Mcrouter CRD in which spec.tls has another name.
func writeRouterCRDWithoutTLS() string {
	GinkgoHelper()
	crd, err := os.ReadFile(routerCRDDir + "/mcrouters.yaml")
	Expect(err).NotTo(HaveOccurred())

	rename := strings.NewReplacer(
		" tls:\n", " other:\n",
		"self.tls", "self.other",
		".tls\n", ".other\n",
	)
	dir := GinkgoT().TempDir()
	kittest.WriteFiles(dir, map[string]string{"old.yaml": rename.Replace(string(crd))})
	return dir
}

var _ = Describe("A cache with a router", func() {
	BeforeEach(func() {
		cache.Spec.ShardMegabytes = new(int32(16))
	})

	It("says what to install, continues once that is there, and passes on the router's state", func() {
		routerAddress := kittest.FreeAddress()
		startController(routerAddress)
		create(cache)
		addShards(2)
		Expect(await(common.Stalled, "RouterNotInstalled")).To(ContainSubstring("install mcrouter-controller"))

		installRouterCRD(routerCRDDir)
		Expect(await(common.Reconciling, "RouterNotReconciled")).To(ContainSubstring("install mcrouter-controller"))

		By("passing on the router's conditions")
		router := fetchRouter()
		setRouterConditions(router, map[string]metav1.ConditionStatus{common.Ready: "False", common.Stalled: "True"})
		Expect(await(common.Stalled, "RouterStalled")).To(Equal("Mcrouter memcached-carts: about Ready"))

		setRouterConditions(router, map[string]metav1.ConditionStatus{
			common.Ready:               "True",
			v1alpha1.BackendsReachable: "False",
		})
		Expect(await(common.Reconciling, "RouterNotReady")).To(HaveSuffix("about BackendsReachable"))

		By("waiting until the router answers, whatever its conditions say")
		setRouterConditions(router, map[string]metav1.ConditionStatus{
			common.Ready:               "True",
			v1alpha1.BackendsReachable: "True",
		})
		await(common.Reconciling, "RouterUnreachable")
		kittest.StartMemcached(routerAddress)
		await(common.Ready, "Ready")
		running.ExpectNoWrites()

		By("passing a node selector on to the router")
		editCache(func() { cache.Spec.NodeSelector = map[string]string{"disk": "fast"} })
		await(common.Reconciling, "ShardsNotReady")
		Expect(fetchRouter().Spec.NodeSelector).To(HaveKey("disk"))

		By("deleting the router on request")
		editCache(func() { cache.Spec.Router.Enabled = new(false) })
		kittest.AwaitGone(ctx, cluster, router)
	})

	It("says that the router's CRD is too old for TLS", func() {
		startControllerWithRouter(writeRouterCRDWithoutTLS())

		wildcard := "*." + childName + "." + namespace + ".svc"
		create(&corev1.Secret{ObjectMeta: objectMeta("tls"), Data: kittest.NewAuthority().Issue(time.Hour, wildcard)})
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: "tls"}
		create(cache)

		Expect(await(common.Stalled, "RouterTooOld")).To(ContainSubstring("spec.tls"))
	})

	It("flushes nothing to record its layout, and serves what it can with an older mcrouter-controller", func() {
		startControllerWithRouter(routerCRDDir)
		withoutFeatures := v1alpha1.McrouterStatus{}
		createFilledCache(withoutFeatures)

		By("writing nothing but status when that has no layout")
		running.Stop()
		cache.Status.Layout = nil
		cache.Status.Shards = 0
		cache.Status.Selector = ""
		Expect(cluster.Status().Update(ctx, cache)).To(Succeed())
		running.Take()
		running.Start()
		Eventually(func() *v1alpha1.MemcachedLayout {
			await(common.Ready, "Ready")
			return cache.Status.Layout
		}).ShouldNot(BeNil())
		Expect(running.Take()).To(HaveEach(HaveSuffix("/memcacheds/carts/status")))

		By("changing nothing for a mode that the router does not support")
		generation := fetchRouter().Generation
		editCache(func() { cache.Spec.Mode = v1alpha1.ModeReplicated })
		Expect(await(common.Stalled, "RouterTooOld")).To(ContainSubstring("upgrade it"))
		Expect(fetchRouter().Generation).To(Equal(generation))
		Expect(shardContents()).To(HaveExactElements(kept, kept))

		By("continuing once mcrouter-controller is upgraded")
		markRouterReady(childName, routerStatus())
		Eventually(fetchRouter).Should(HaveField("Spec.Route", build.ReplicatedRoute))
		Expect(shardContents()).To(HaveExactElements(flushed, flushed))
	})

	It("leaves an adopted router on mcrouter, and flushes for an engine that hashes in another way", func() {
		startControllerWithRouter(routerCRDDir)
		adopted := routerStatus()
		adopted.AdoptedEngine = v1alpha1.EngineMcrouter
		createFilledCache(adopted)

		By("refusing a mode that mcrouter cannot serve")
		editCache(func() { cache.Spec.Mode = v1alpha1.ModeReplicated })
		Expect(await(common.Stalled, "InvalidSpec")).To(ContainSubstring("set spec.router.engine to memcached-proxy"))
		Expect(shardContents()).To(HaveExactElements(kept, kept))
		editCache(func() { cache.Spec.Mode = v1alpha1.ModeSharded })
		await(common.Ready, "Ready")
		Expect(fetchRouter().Spec.Engine).To(BeEmpty())

		By("giving the same engine to a router that is created in its place")
		Expect(cluster.Delete(ctx, fetchRouter())).To(Succeed())
		Expect(fetchRouter().Spec.Engine).To(Equal(v1alpha1.EngineMcrouter))
		markRouterReady(childName, routerStatus())
		await(common.Ready, "Ready")
		Expect(shardContents()).To(HaveExactElements(kept, kept))

		By("flushing the shards when the spec names the other engine")
		editCache(func() { cache.Spec.Router.Engine = v1alpha1.EngineMemcachedProxy })
		Eventually(fetchRouter).Should(HaveField("Spec.Engine", v1alpha1.EngineMemcachedProxy))
		Expect(shardContents()).To(HaveExactElements(flushed, flushed))
	})
})
