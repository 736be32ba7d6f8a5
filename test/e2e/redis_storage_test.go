package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

func membersSet(r *harness.Redis) *appsv1.StatefulSet {
	GinkgoHelper()
	return kittest.Fetch[appsv1.StatefulSet](ctx, harness.Cluster, r.Namespace, "redis-cluster-"+r.Name)
}

// awaitNewSet waits until a successor of the old StatefulSet has all its members.
func awaitNewSet(r *harness.Redis, old *appsv1.StatefulSet) {
	GinkgoHelper()
	Eventually(membersSet).WithArguments(r).Should(And(
		HaveField("UID", Not(Equal(old.UID))), HaveField("Status.ReadyReplicas", r.Spec.Size)))
}

// deleteStatefulSets deletes both, and waits for the members' to be back.
func deleteStatefulSets(r *harness.Redis, cascade string) {
	GinkgoHelper()
	old := membersSet(r)
	harness.Do("kubectl", "delete", "statefulsets", "--namespace", r.Namespace,
		"--all", "--cascade="+cascade, "--wait=false")
	awaitNewSet(r, old)
}

// crashMembers kills every server at one instant.
func crashMembers(r *harness.Redis) {
	GinkgoHelper()
	var processes []harness.Process
	for _, pod := range r.Pods("redis") {
		processes = append(processes, harness.ProcessOf(&pod, "redis"))
	}
	for _, process := range processes {
		process.Child().Signal("STOP")
	}
	for _, process := range processes {
		process.Signal("KILL")
	}
}

var _ = Describe("Redis cluster on emptyDirs", Ordered, ContinueOnFailure, harness.Needs(redis), harness.Slow, func() {
	var r *harness.Redis
	lossless := func(action func()) {
		GinkgoHelper()
		result := r.UnderLoad(func() {
			action()
			r.Settle()
		})
		AddReportEntry("writes", result)
		Expect(result.Lost).To(BeZero(), "acknowledged writes were lost")
		Expect(meta.IsStatusConditionFalse(r.Status.Conditions, v1beta1.DataLost)).To(BeTrue())
	}
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("volatile")
		fillRedis(r.Start(), "key", 100)
	})
	BeforeEach(func() { r.Settle() })

	It("keeps its pods while its StatefulSet is gone and the controller is down", func() {
		old, lives := membersSet(r), harness.Lives(r.Pods("redis"))
		lossless(func() {
			redis.Scale(0)
			defer redis.Scale(1)
			harness.Do("kubectl", "delete", "--namespace", r.Namespace, "statefulset/"+old.Name, "--cascade=foreground")
			Expect(r.Pods("redis")).To(HaveEach(HaveField("DeletionTimestamp", BeNil())))
		})
		awaitNewSet(r, old)
		Expect(harness.Lives(r.Pods("redis"))).To(Equal(lives))
	})

	DescribeTable("loses no write when the members are deleted along with their StatefulSet",
		func(cascade string, master int) {
			r.SwitchTo(r.Member(master))
			old, pods := membersSet(r), r.Pods("redis")
			lossless(func() {
				// Suspended, so that every pod is terminating by the time that the controller looks.
				r.Edit(func() { r.Spec.Suspend = true })
				r.Await(common.Ready, "Suspended")
				harness.Do("kubectl", "delete", "pods,statefulsets", "--namespace", r.Namespace,
					"--selector", labels.Component+"=redis", "--cascade="+cascade, "--wait=false")
				r.Edit(func() { r.Spec.Suspend = false })
				for i := range pods {
					harness.AwaitSuccessor(&pods[i])
				}
				awaitNewSet(r, old)
			})
		},
		Entry(nil, "background", 0),
		Entry(nil, "foreground", 0),
		Entry(nil, "foreground", 2),
	)

	It("says so when it comes back without its keys", func() {
		crashMembers(r)
		r.Await(v1beta1.DataLost, "CameBackEmpty")
		r.Settle()
		Expect(r.Status.DataLostAt.Time).To(BeTemporally("~", time.Now(), 10*time.Minute))
		Expect(harness.Do("kubectl", "get", "events", "--namespace", r.Namespace, "--field-selector", "reason=DataLost")).To(
			ContainSubstring("came back with none"))
	})
})

var _ = Describe("A Redis cluster that names no storage", Ordered, harness.Needs(redis), harness.Slow, func() {
	var r *harness.Redis
	claims := func() []corev1.PersistentVolumeClaim {
		var list corev1.PersistentVolumeClaimList
		Expect(harness.Cluster.List(ctx, &list, client.InNamespace(r.Namespace))).To(Succeed())
		return list.Items
	}
	BeforeAll(func() {
		r = harness.NewSandbox().Redis("plain")
		r.Spec.Storage = v1beta1.Storage{}
		fillRedis(r.Start(), "key", 100)
	})

	It("has a claim and a node for each member, and a node for each Sentinel", func() {
		r.Await(v1beta1.Protected, "AllPromises")
		Expect(claims()).To(HaveLen(3))
		for _, component := range []string{"redis", "sentinel"} {
			nodes := map[string]bool{}
			for _, pod := range r.Pods(component) {
				nodes[pod.Spec.NodeName] = true
				Expect(pod.Status.QOSClass).To(Equal(corev1.PodQOSBurstable))
			}
			Expect(nodes).To(HaveLen(3))
		}
	})

	It("keeps its keys through a crash of all members", func() {
		data, pods := r.Data(), r.Pods("redis")
		crashMembers(r)
		for i := range pods {
			harness.AwaitRestart(&pods[i])
		}
		r.Settle()
		Expect(r.Data()).To(Equal(data))
		r.Await(v1beta1.DataLost, "NoRecentLoss")
	})

	It("takes its claims with it", func() {
		Expect(harness.Cluster.Delete(ctx, r.RedisCluster)).To(Succeed())
		Eventually(r.Box.PodsOf).WithArguments(redis).Should(BeEmpty())
		Eventually(claims).Should(BeEmpty())
	})
})

var _ = It("A Redis cluster starts on one node, once its storage class is corrected, with one claim still Pending",
	harness.Needs(redis), harness.Slow, func() {
		r := harness.NewSandbox().Redis("typo").WithVolumes()
		r.Spec.Storage.PersistentVolumeClaim.Spec.StorageClassName = new("stnadard")
		r.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "flotilla-worker"}
		// Made by the user, so the controller leaves it alone.
		stuck := r.Spec.Storage.PersistentVolumeClaim.DeepCopy()
		stuck.ObjectMeta = r.Box.Meta("data-" + r.Member(0))
		Expect(harness.Cluster.Create(ctx, stuck)).To(Succeed())
		Expect(harness.Cluster.Create(ctx, r.RedisCluster)).To(Succeed())
		r.Box.Pod(r.Member(1))
		r.Box.Pod(r.Member(2))

		r.Edit(func() { r.Spec.Storage.PersistentVolumeClaim.Spec.StorageClassName = new("standard") })
		r.Await(v1beta1.MasterAvailable, "Answering")
		Eventually(r.Await).WithArguments(v1beta1.ReplicasInSync, "OutOfSync").Should(Equal("not in sync: " + r.Member(0)))
		Expect(r.Await(v1beta1.Protected, "OneNode")).To(ContainSubstring("flotilla-worker"))
	})
