package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

func startRedisOnEmptyDirs() *harness.Redis {
	GinkgoHelper()
	r := harness.NewSandbox().Redis("volatile").Start()
	fillRedis(r, "key", 100)
	return r
}

// expectNoDataLost is ExpectNoLostWrites, and also checks that the cluster reports no loss.
func expectNoDataLost(r *harness.Redis, action func()) {
	GinkgoHelper()
	r.ExpectNoLostWrites(action)
	Expect(meta.IsStatusConditionFalse(r.Status.Conditions, "DataLost")).To(BeTrue())
}

var _ = Describe("Redis cluster on emptyDirs", Serial, harness.Slow, harness.Needs(redis), func() {
	It("keeps its pods while its StatefulSet is gone and the controller is down", func() {
		r := startRedisOnEmptyDirs()
		r.Settle()
		old := membersStatefulSet(r)
		containers := harness.ContainerIDs(r.Members())

		expectNoDataLost(r, func() {
			redis.WhileStopped(func() {
				r.Box.Kubectl("delete", "statefulset/"+old.Name, "--cascade=foreground")
				Expect(r.Members()).To(HaveEach(HaveField("DeletionTimestamp", BeNil())))
			})
		})

		awaitNewStatefulSet(r, old)
		Expect(harness.ContainerIDs(r.Members())).To(Equal(containers))
	})
})

var _ = Describe("Redis cluster on emptyDirs", Ordered, ContinueOnFailure, harness.Slow, harness.Needs(redis), func() {
	var r *harness.Redis
	BeforeAll(func() { r = startRedisOnEmptyDirs() })
	BeforeEach(func() { r.Settle() })

	DescribeTable("loses no write when the members are deleted along with their StatefulSet",
		func(cascade string, masterOrdinal int) {
			r.SwitchTo(r.MemberName(masterOrdinal))
			old := membersStatefulSet(r)
			members := r.Members()

			expectNoDataLost(r, func() {
				// Every pod is then terminating by the time that the controller looks.
				r.Suspend()
				r.Box.Kubectl("delete", "pods,statefulsets",
					"--selector", labels.Component+"=redis", "--cascade="+cascade, "--wait=false")
				r.Resume()

				harness.AwaitReplacements(members)
				awaitNewStatefulSet(r, old)
			})
		},
		Entry(nil, "background", 0),
		Entry(nil, "foreground", 0),
		Entry(nil, "foreground", 2),
	)

	It("says so when it comes back without its keys", func() {
		// The controller learns that there are keys at its next poll.
		Eventually(func() bool {
			harness.AwaitReady(r.RedisCluster)
			return r.Status.HadKeys
		}).Should(BeTrue())

		// An emptyDir outlasts its container, so the pods have to go, with no chance to hand over.
		for _, agent := range agentsOf(r.Members()) {
			agent.Child().Signal("STOP")
		}
		r.Box.Kubectl("delete", "pods", "--selector", labels.Component+"=redis", "--force", "--wait=false")
		r.Await("DataLost", "CameBackEmpty")
		r.Settle()

		Expect(r.Status.DataLostAt.Time).To(BeTemporally("~", time.Now(), 10*time.Minute))
		events := r.Box.Kubectl("get", "events", "--field-selector", "reason=DataLost")
		Expect(events).To(ContainSubstring("came back with none"))
	})
})

var _ = Describe("A Redis cluster that names no storage", Ordered, harness.Slow, harness.Needs(redis), func() {
	var r *harness.Redis
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("plain")
		r.Spec.Storage = v1beta1.Storage{}
		r.Start()
		fillRedis(r, "key", 100)
	})

	It("has a claim and a node for each member, and a node for each Sentinel", func() {
		r.Await("Protected", "AllPromises")
		Expect(r.Box.Claims()).To(HaveLen(3))

		for _, pods := range [][]corev1.Pod{r.Members(), r.Sentinels()} {
			nodes := map[string]bool{}
			for _, pod := range pods {
				nodes[pod.Spec.NodeName] = true
				Expect(pod.Status.QOSClass).To(Equal(corev1.PodQOSBurstable))
			}
			Expect(nodes).To(HaveLen(3))
		}
	})

	It("keeps its keys through a crash of all members", func() {
		data := r.AwaitSameData()
		members := r.Members()

		crashMembers(r)
		for _, pod := range members {
			harness.AwaitRestart(&pod)
		}

		r.Settle()
		Expect(r.AwaitSameData()).To(Equal(data))
		r.Await("DataLost", "NoRecentLoss")
	})

	It("takes its claims with it", func() {
		harness.Delete(r.RedisCluster)
		Eventually(r.Box.PodsOf).WithArguments(redis).Should(BeEmpty())
		Eventually(r.Box.Claims).Should(BeEmpty())
	})
})

var _ = Describe("A Redis cluster", harness.Slow, harness.Needs(redis), func() {
	It("starts on one node, once its storage class is corrected, with one claim still Pending", func() {
		r := harness.NewSandbox().Redis("typo").WithVolumes()
		r.Spec.Storage.PersistentVolumeClaim.Spec.StorageClassName = new("stnadard")
		r.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "flotilla-worker"}

		// The user created this claim, so the controller leaves it alone.
		pendingClaim := r.Spec.Storage.PersistentVolumeClaim.DeepCopy()
		pendingClaim.ObjectMeta = r.Box.Meta("data-" + r.MemberName(0))
		harness.Create(pendingClaim)

		harness.Create(r.RedisCluster)
		r.Box.Pod(r.MemberName(1))
		r.Box.Pod(r.MemberName(2))

		r.Edit(func() { r.Spec.Storage.PersistentVolumeClaim.Spec.StorageClassName = new("standard") })
		r.Await("MasterAvailable", "Answering")
		Eventually(r.Await).WithArguments("ReplicasInSync", "OutOfSync").Should(Equal("not in sync: " + r.MemberName(0)))
		Expect(r.Await("Protected", "OneNode")).To(ContainSubstring("flotilla-worker"))
	})
})
