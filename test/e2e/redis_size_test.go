package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/harness"
)

func startSingleRedis(r *harness.Redis) *harness.Redis {
	GinkgoHelper()
	r.Spec.Size = 1
	r.LoadOptions.ServiceOnly = true
	r.Start()
	r.Settle()
	return r
}

// expectReplacedWithoutLoss checks that change gives the only member a new pod, and loses no write.
func expectReplacedWithoutLoss(r *harness.Redis, change func()) {
	GinkgoHelper()
	old := r.Master()
	r.ExpectNoLostWrites(func() {
		change()
		harness.AwaitReplacement(old)
	})
	Expect(r.Box.PodsOf(redis)).To(HaveLen(1))
}

var _ = Describe("A Redis cluster of one", harness.Needs(redis), func() {
	It("keeps its data through an update, and grows to three and back behind the same Service", func() {
		r := startSingleRedis(harness.NewSandbox().Redis("single").WithVolumes())
		r.Await("Protected", "OneMember")
		service := harness.Fetch[corev1.Service](r.Namespace, "redis-master-single")

		expectReplacedWithoutLoss(r, r.Roll)
		Expect(r.Box.Claims()).To(HaveLen(1))

		r.ExpectNoLostWrites(func() {
			r.Edit(func() { r.Spec.Size = 3 })
			r.Settle()
			Expect(r.CountFencings()).To(BeZero())
			r.SwitchTo(r.MemberName(2))
			r.Edit(func() {
				r.Annotations = nil
				r.Spec.Size = 1
			})
		})
		Expect(r.CountFencings()).To(BeZero())
		Expect(harness.Fetch[corev1.Service](r.Namespace, service.Name).UID).To(Equal(service.UID))
	})

	It("keeps its data in an emptyDir through an update, and moves it onto a volume", harness.Slow, func() {
		r := startSingleRedis(harness.NewSandbox().Redis("single"))
		expectReplacedWithoutLoss(r, r.Roll)
		expectReplacedWithoutLoss(r, func() {
			r.Edit(func() { r.WithVolumes() })
		})
		Expect(r.Master().Spec.Volumes).To(ContainElement(HaveField("PersistentVolumeClaim", Not(BeNil()))))
	})
})

var _ = Describe("A Redis cluster of two", harness.Slow, harness.Needs(redis), func() {
	It("rolls without loss, and fails over", func() {
		r := harness.NewSandbox().Redis("pair")
		r.Spec.Size = 2
		r.Start()
		r.ExpectNoLostWrites(r.Roll)

		data := r.AwaitSameData()
		master := r.Master()
		restore := harness.ProcessOf(master, "redis").CutOff()
		defer restore()
		awaitFailover(r, master)
		Eventually(func() error { return r.Try(r.Master(), "", "DEL", "absent").Err() }).Should(Succeed())

		restore()
		r.Settle()
		Expect(r.AwaitSameData()).To(Equal(data))
	})
})

var _ = Describe("A Redis cluster on nodes in zones", Serial, harness.Slow, harness.Needs(redis), func() {
	It("uses both of two zones, and says which holds the majority", func() {
		zones := map[string]string{"flotilla-control-plane": "a", "flotilla-worker": "a", "flotilla-worker2": "b"}
		for node, zone := range zones {
			harness.Kubectl("label", "node", node, fmt.Sprint(corev1.LabelTopologyZone, "=", zone))
			DeferCleanup(func() { harness.Kubectl("label", "node", node, corev1.LabelTopologyZone+"-") })
		}

		r := harness.NewSandbox().Redis("zoned").WithVolumes()
		r.Spec.Size = 2
		r.Start()

		members := r.Members()
		Expect(zones[members[0].Spec.NodeName]).NotTo(Equal(zones[members[1].Spec.NodeName]))
		Expect(r.Await("Protected", "OneZone")).To(HavePrefix("zone a holds a majority of the Sentinels"))
	})
})
