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
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

func awaitStalled(stalled common.Resource, reason string) string {
	GinkgoHelper()
	message := kittest.Await(ctx, harness.Cluster, stalled, common.Stalled, reason).Message
	GinkgoWriter.Println(message)
	return message
}

// limitPods gives the sandbox a quota, and returns once that is in force.
func limitPods(box harness.Sandbox, pods int) *corev1.ResourceQuota {
	GinkgoHelper()
	quota := &corev1.ResourceQuota{ObjectMeta: box.Meta("few")}
	quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse(strconv.Itoa(pods))}
	Expect(harness.Cluster.Create(ctx, quota)).To(Succeed())
	Eventually(func() (corev1.ResourceList, error) {
		err := kittest.Reload(ctx, harness.Cluster, quota)
		return quota.Status.Used, err
	}).ShouldNot(BeEmpty())
	return quota
}

var _ = Describe("Pods that do not run", harness.Slow, func() {
	It("stall a cache, for a quota and for a nodeSelector", harness.Needs(memcached, mcrouter), func() {
		box := harness.NewSandbox()
		// Room for the client and the four shards, and for no router.
		misplaced, crowded := box.Cache("misplaced"), box.Cache("crowded")
		misplaced.Spec.Router.Enabled, misplaced.Spec.NodeSelector = new(false), map[string]string{"disk": "sdd"}
		crowded.Spec.Router.Enabled = new(false)
		quota := limitPods(box, 5)
		Expect(harness.Cluster.Create(ctx, misplaced)).To(Succeed())
		harness.Create(crowded)
		Expect(awaitStalled(misplaced, "PodCannotBeScheduled")).To(
			MatchRegexp(`^pod \S+ fits on no node \(Unschedulable\): .*didn't match Pod's node affinity/selector`))
		settled := misplaced.ResourceVersion

		kittest.Edit(ctx, harness.Cluster, crowded, func() { crowded.Spec.Router.Enabled = nil })
		Expect(awaitStalled(crowded, "RouterStalled")).To(
			MatchRegexp(`Deployment \S+ cannot make a pod \(FailedCreate\): .*exceeded quota: few`))
		Expect(kittest.Reload(ctx, harness.Cluster, misplaced)).To(Succeed())
		Expect(misplaced.ResourceVersion).To(Equal(settled), "a Stalled resource is quiet")

		Expect(harness.Cluster.Delete(ctx, quota)).To(Succeed())
		harness.AwaitReady(crowded)
	})

	It("stall a Redis cluster, for a quota and for a storage class", harness.Needs(redis), func() {
		typo := harness.NewSandbox().Redis("typo").WithVolumes()
		typo.Spec.Storage.PersistentVolumeClaim.Spec.StorageClassName = new("fsat")
		Expect(harness.Cluster.Create(ctx, typo.RedisCluster)).To(Succeed())
		crowded := harness.NewSandbox().Redis("crowded")
		limitPods(crowded.Box, 4)
		Expect(harness.Cluster.Create(ctx, crowded.RedisCluster)).To(Succeed())

		Expect(awaitStalled(typo.RedisCluster, "PodCannotBeScheduled")).To(
			MatchRegexp(`^claim \S+ of pod \S+ has no volume \(ProvisioningFailed\): .*"fsat" not found`))
		Expect(awaitStalled(crowded.RedisCluster, "PodCannotBeMade")).To(
			MatchRegexp(`^StatefulSet \S+ cannot make a pod \(FailedCreate\): .*exceeded quota: few`))
		Consistently(func() (string, error) {
			err := kittest.Reload(ctx, harness.Cluster, crowded.RedisCluster)
			return crowded.ResourceVersion, err
		}, 20*time.Second, time.Second).Should(Equal(crowded.ResourceVersion), "a Stalled resource is quiet")
	})
})

var _ = It("Pods run under their namespace's IDs", harness.Needs(memcached, mcrouter, redis), harness.Slow, func() {
	const user = 1000680000
	box := harness.NewSandbox()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: box.Namespace}}
	kittest.Edit(ctx, harness.Cluster, namespace, func() {
		metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, "openshift.io/sa.scc.uid-range", strconv.Itoa(user)+"/10000")
	})

	cache := box.Cache("carts")
	Expect(harness.Cluster.Create(ctx, cache)).To(Succeed())
	box.Redis("sessions").WithVolumes().Start()
	harness.AwaitReady(cache)
	for _, controller := range []harness.Controller{memcached, mcrouter, redis} {
		Expect(box.PodsOf(controller)).To(
			HaveEach(HaveField("Spec.SecurityContext.RunAsUser", HaveValue(BeEquivalentTo(user)))))
	}
})
