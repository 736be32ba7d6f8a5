package controller_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/controller"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// startController runs the controller until the end of the spec. It dials routerAddress in place
// of the router's Service.
func startController(routerAddress string) {
	GinkgoHelper()
	application := controller.NewApp(kittest.AddressOf, func(string) string { return routerAddress })
	running = cluster.Run(ctx, application, namespace, roleFile)
}

// startControllerWithRouter installs the Mcrouter CRD from crdDir, and starts the controller. A plain
// memcached answers in place of the router.
func startControllerWithRouter(crdDir string) {
	GinkgoHelper()
	installRouterCRD(crdDir)
	startController(startServer())
}

// installRouterCRD installs the CRD until the end of the spec, and then waits for it to be gone.
func installRouterCRD(dir string) {
	GinkgoHelper()
	uninstall := cluster.InstallCRDs(dir)

	DeferCleanup(func() {
		uninstall()
		crd := &metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
			ObjectMeta: metav1.ObjectMeta{Name: "mcrouters." + v1alpha1.GroupVersion.Group},
		}
		kittest.AwaitGone(ctx, cluster, crd)
	})
}

// startServer runs a memcached until the end of the spec, and returns its address.
func startServer() string {
	GinkgoHelper()
	process := kittest.StartMemcached(kittest.FreeAddress())
	DeferCleanup(process.Kill)
	return process.Address
}

func create(object client.Object) {
	GinkgoHelper()
	Expect(cluster.Create(ctx, object)).To(Succeed())
}

func editCache(change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, cache, change)
}

// await waits until a condition of the cache has that reason, and returns its message.
func await(condition, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, cluster, cache, condition, reason).Message
}

// awaitResizing waits until the cache is being resized, with that text in its message.
func awaitResizing(text string) {
	GinkgoHelper()
	Eventually(await).WithArguments(common.Reconciling, "Resizing").Should(ContainSubstring(text))
}

func podName(position int) string {
	return fmt.Sprintf("%s-%d", childName, position)
}

func fetchPod(position int) *corev1.Pod {
	GinkgoHelper()
	return kittest.Fetch[corev1.Pod](ctx, cluster, namespace, podName(position))
}

func fetchStatefulSet() *appsv1.StatefulSet {
	GinkgoHelper()
	return kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, childName)
}

func statefulSetReplicas() int {
	GinkgoHelper()
	return int(*fetchStatefulSet().Spec.Replicas)
}

func shardImage() string {
	GinkgoHelper()
	return fetchStatefulSet().Spec.Template.Spec.Containers[0].Image
}

func fetchRouter() *v1alpha1.Mcrouter {
	GinkgoHelper()
	return kittest.Fetch[v1alpha1.Mcrouter](ctx, cluster, namespace, childName)
}

func routerPool() []string {
	GinkgoHelper()
	return fetchRouter().Spec.Pools["default"].Servers
}

// addShards starts that many servers, and gives them the next positions.
func addShards(count int) {
	GinkgoHelper()
	var addresses []string
	for range count {
		addresses = append(addresses, startServer())
	}
	addShardsAt(addresses...)
}

// addShardsAt creates a Ready pod for each address at the next position, and finishes the rollout.
func addShardsAt(addresses ...string) {
	GinkgoHelper()
	set := fetchStatefulSet()
	for _, address := range addresses {
		cluster.RunPod(ctx, namespace, podName(len(shardAddresses)), set.Spec.Template, address)
		shardAddresses = append(shardAddresses, address)
	}
	cluster.RollOut(ctx, set)
}

// routerStatus returns what mcrouter-controller reports for a router, apart from its conditions.
func routerStatus() v1alpha1.McrouterStatus {
	return v1alpha1.McrouterStatus{Features: []string{v1alpha1.FeatureReplicated, v1alpha1.FeatureTLS}}
}

// markRouterReady gives a router that status, and reports that it serves its current spec.
func markRouterReady(name string, status v1alpha1.McrouterStatus) {
	GinkgoHelper()
	writeRouterStatus(name, status)

	// A new cache asks for a hashing, and takes that back when its router turns out to know none.
	hasOnlyJump := !slices.Contains(status.Features, v1alpha1.FeatureHashing)
	if name == childName && hasOnlyJump && fetchRouter().Spec.Hashing != "" {
		Eventually(fetchRouter).Should(HaveField("Spec.Hashing", BeEmpty()))
		writeRouterStatus(name, status)
	}
}

func writeRouterStatus(name string, status v1alpha1.McrouterStatus) {
	GinkgoHelper()
	ready := metav1.Condition{
		Type:               common.Ready,
		Status:             metav1.ConditionTrue,
		Reason:             "Ready",
		LastTransitionTime: metav1.Now(),
	}

	Eventually(func() error {
		router := kittest.Fetch[v1alpha1.Mcrouter](ctx, cluster, namespace, name)
		router.Status = status
		router.Status.ObservedGeneration = router.Generation
		router.Status.Conditions = []metav1.Condition{ready}
		return cluster.Status().Update(ctx, router)
	}).Should(Succeed())
}

// createFilledCache creates the cache with two shards and a router that has that status. It waits
// until the cache is Ready, and then calls fillShards.
func createFilledCache(status v1alpha1.McrouterStatus) {
	GinkgoHelper()
	create(cache)
	addShards(2)
	markRouterReady(childName, status)
	await(common.Ready, "Ready")
	fillShards()
}

// storeKey retries, because memcached drops what is stored within a second of a flush.
func storeKey(address, key string) {
	GinkgoHelper()
	Eventually(func() ([]string, error) {
		Expect(memcached.Query(ctx, address, "set "+key+" 0 0 1\r\nx")).To(ConsistOf("STORED"))
		return memcached.Query(ctx, address, "mg "+key)
	}).Should(ConsistOf("HD"))
}

// fillShards stores a key on every shard.
func fillShards() {
	GinkgoHelper()
	for _, address := range shardAddresses {
		storeKey(address, "key")
	}
}

// What has become of a shard's contents since fillShards.
const (
	kept    = "kept"
	flushed = "flushed"
)

// shardContents returns kept or flushed for each shard.
func shardContents() []string {
	GinkgoHelper()
	var contents []string
	for _, address := range shardAddresses {
		reply, err := memcached.Query(ctx, address, "mg key")
		Expect(err).NotTo(HaveOccurred())

		// A meta get answers HD for a hit, and EN for a miss.
		Expect(reply).To(ConsistOf(BeElementOf("HD", "EN")))
		if reply[0] == "HD" {
			contents = append(contents, kept)
		} else {
			contents = append(contents, flushed)
		}
	}
	return contents
}
