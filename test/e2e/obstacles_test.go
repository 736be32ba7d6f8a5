package e2e

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// awaitStalled waits for a resource to be Stalled for that reason, and prints and returns the message.
func awaitStalled(stalled common.Resource, reason string) string {
	GinkgoHelper()
	message := harness.Await(stalled, common.Stalled, reason)
	GinkgoWriter.Println(message)
	return message
}

// limitPods gives the sandbox a ResourceQuota, and returns once that is in force.
func limitPods(box harness.Sandbox, pods int) *corev1.ResourceQuota {
	GinkgoHelper()
	quota := &corev1.ResourceQuota{ObjectMeta: box.Meta("few")}
	quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse(strconv.Itoa(pods))}
	harness.Create(quota)

	Eventually(func(g Gomega) {
		g.Expect(harness.Reload(quota)).To(Succeed())
		g.Expect(quota.Status.Used).NotTo(BeEmpty())
	}).Should(Succeed())
	return quota
}

var _ = Describe("Pods that do not run", harness.Slow, func() {
	It("stall a cache, for a quota and for a nodeSelector", harness.Needs(memcached, mcrouter), func() {
		box := harness.NewSandbox()
		// This leaves room for the client and four shards, and for no router.
		quota := limitPods(box, 5)

		misplaced := box.Cache("misplaced")
		misplaced.Spec.Router.Enabled = new(false)
		misplaced.Spec.NodeSelector = map[string]string{"disk": "sdd"}
		harness.Create(misplaced)

		crowded := box.Cache("crowded")
		crowded.Spec.Router.Enabled = new(false)
		harness.CreateReady(crowded)

		Expect(awaitStalled(misplaced, "PodCannotBeScheduled")).To(
			MatchRegexp(`^pod \S+ fits on no node \(Unschedulable\): .*didn't match Pod's node affinity/selector`))
		stalledVersion := misplaced.ResourceVersion

		harness.Edit(crowded, func() { crowded.Spec.Router.Enabled = nil })
		Expect(awaitStalled(crowded, "RouterStalled")).To(
			MatchRegexp(`Deployment \S+ cannot make a pod \(FailedCreate\): .*exceeded quota: few`))
		Expect(harness.Reload(misplaced)).To(Succeed())
		Expect(misplaced.ResourceVersion).To(Equal(stalledVersion), "a Stalled resource was written again")

		harness.Delete(quota)
		harness.AwaitReady(crowded)
	})

	It("stall a Redis cluster, for a quota and for a storage class", harness.Needs(redis), func() {
		typo := harness.NewSandbox().Redis("typo").WithVolumes()
		typo.Spec.Storage.PersistentVolumeClaim.Spec.StorageClassName = new("fsat")
		harness.Create(typo.RedisCluster)

		crowded := harness.NewSandbox().Redis("crowded")
		limitPods(crowded.Box, 4)
		harness.Create(crowded.RedisCluster)

		Expect(awaitStalled(typo.RedisCluster, "PodCannotBeScheduled")).To(
			MatchRegexp(`^claim \S+ of pod \S+ has no volume \(ProvisioningFailed\): .*"fsat" not found`))
		Expect(awaitStalled(crowded.RedisCluster, "PodCannotBeMade")).To(
			MatchRegexp(`^StatefulSet \S+ cannot make a pod \(FailedCreate\): .*exceeded quota: few`))

		stalledVersion := crowded.ResourceVersion
		Consistently(func(g Gomega) {
			g.Expect(harness.Reload(crowded.RedisCluster)).To(Succeed())
			g.Expect(crowded.ResourceVersion).To(Equal(stalledVersion))
		}, 20*time.Second, time.Second).Should(Succeed(), "a Stalled resource was written again")
	})
})

var _ = It("Pods run under their namespace's IDs", harness.Slow, harness.Needs(memcached, mcrouter, redis), func() {
	const user = 1000680000
	box := harness.NewSandbox()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: box.Namespace}}
	harness.Edit(namespace, func() {
		metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, "openshift.io/sa.scc.uid-range", strconv.Itoa(user)+"/10000")
	})

	cache := box.Cache("carts")
	harness.Create(cache)
	box.Redis("sessions").WithVolumes().Start()
	harness.AwaitReady(cache)

	runsAsUser := HaveField("Spec.SecurityContext.RunAsUser", HaveValue(BeEquivalentTo(user)))
	for _, controller := range []harness.Controller{memcached, mcrouter, redis} {
		Expect(box.PodsOf(controller)).To(HaveEach(runsAsUser))
	}
})
